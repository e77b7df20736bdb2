"""Tiny random models of each supported class, saved as a hub would hold them."""

import json

import torch
import transformers as tf
from tokenizers.pre_tokenizers import ByteLevel

from coach.coaches.transformers_backend import processor_class

OMNI_TOKENS = {
    "audio_token": "<|AUDIO|>",
    "image_token": "<|IMAGE|>",
    "video_token": "<|VIDEO|>",
    "audio_bos_token": "<|audio_bos|>",
    "audio_eos_token": "<|audio_eos|>",
    "vision_bos_token": "<|vision_bos|>",
    "vision_eos_token": "<|vision_eos|>",
}
OTHER_TOKENS = ["<|im_start|>", "<|im_end|>", "<sound>", "<|sound_bos|>", "<|sound_eos|>"]
ENCODER = {
    "d_model": 16,
    "encoder_layers": 1,
    "encoder_attention_heads": 2,
    "encoder_ffn_dim": 16,
    "num_mel_bins": 128,
}


def _template(marker):
    return (
        "{% for m in messages %}<|im_start|>{% for c in m['content'] %}"
        "{% if c['type'] == 'audio' %}" + marker + "{% else %}{{ c['text'] }}{% endif %}"
        "{% endfor %}<|im_end|>{% endfor %}<|im_start|>"
    )


def _omni(kind, tokenizer, text):
    ids = tokenizer.convert_tokens_to_ids
    vision = {
        "depth": 1,
        "hidden_size": 16,
        "num_heads": 2,
        "out_hidden_size": 32,
        "intermediate_size": 16,
    }
    rope = {"rope_type": "default", "rope_theta": 1e4, "mrope_section": [2, 3, 3]}
    config = {
        "audio_config": ENCODER | {"output_dim": 32},
        "text_config": text | {"rope_parameters": rope},
        "audio_token_id": ids("<|AUDIO|>"),
        "image_token_id": ids("<|IMAGE|>"),
        "video_token_id": ids("<|VIDEO|>"),
        "audio_start_token_id": ids("<|audio_bos|>"),
        "audio_end_token_id": ids("<|audio_eos|>"),
        "vision_start_token_id": ids("<|vision_bos|>"),
    }
    if kind == "Qwen2_5Omni":
        config["vision_config"] = vision | {"fullatt_block_indexes": [0]}
        extractor = tf.WhisperFeatureExtractor(feature_size=128, chunk_length=300)
    else:
        config["vision_config"] = vision | {"deepstack_visual_indexes": [0]}
        config["audio_config"] |= {"downsample_hidden_size": 8, "n_window": 50}
        config["text_config"] |= {
            "num_experts": 2,
            "num_experts_per_tok": 1,
            "moe_intermediate_size": 16,
        }
        extractor = tf.WhisperFeatureExtractor(feature_size=128)
    processor = processor_class(f"{kind}Thinker")(
        feature_extractor=extractor,
        tokenizer=tokenizer,
        chat_template=_template("<|audio_bos|><|AUDIO|><|audio_eos|>"),
    )
    # The published checkpoints have the full layout, with the Thinker inside.
    return getattr(tf, f"{kind}Config")(thinker_config=config, enable_audio_output=False), processor


def save_tiny(kind, folder):
    vocab = {char: index for index, char in enumerate(sorted(ByteLevel.alphabet()))}
    tokenizer = tf.Qwen2Tokenizer(vocab=vocab, merges=[], extra_special_tokens=OMNI_TOKENS)
    tokenizer.add_tokens(OTHER_TOKENS, special_tokens=True)
    ids, extractor = tokenizer.convert_tokens_to_ids, tf.WhisperFeatureExtractor(feature_size=128)
    text = {
        "num_hidden_layers": 1,
        "hidden_size": 32,
        "intermediate_size": 32,
        "num_attention_heads": 2,
        "num_key_value_heads": 2,
        "vocab_size": len(tokenizer),
    }
    if "Omni" in kind:
        config, processor = _omni(kind, tokenizer, text)
    elif kind == "Qwen2Audio":
        config = tf.Qwen2AudioConfig(
            audio_config=ENCODER | {"model_type": "qwen2_audio_encoder"},
            text_config=text | {"model_type": "qwen2"},
            audio_token_index=ids("<|AUDIO|>"),
        )
        processor = tf.Qwen2AudioProcessor(extractor, tokenizer)
    else:
        audio = {
            "hidden_size": 32,
            "num_hidden_layers": 1,
            "num_attention_heads": 2,
            "intermediate_size": 32,
        }
        marks = {f"audio_{end}_token_id": ids(f"<|sound_{end}|>") for end in ("bos", "eos")}
        config = getattr(tf, f"{kind}Config")(
            audio_config=audio | {"model_type": "audioflamingo3_encoder", "num_mel_bins": 128},
            text_config=text | {"model_type": "qwen2"},
            audio_token_id=ids("<sound>"),
            **(marks if kind == "MusicFlamingo" else {}),
        )
        processor = getattr(tf, f"{kind}Processor")(extractor, tokenizer, _template("<sound>"))
    torch.manual_seed(0)
    getattr(tf, f"{kind}ForConditionalGeneration")(config).to(torch.bfloat16).save_pretrained(
        folder
    )
    processor.save_pretrained(folder)
    if "Omni" in kind:
        # The published checkpoints name picture processors, which the loader must leave unbuilt.
        file = folder / "processor_config.json"
        named = {
            "processor_class": f"{kind}Processor",
            "image_processor": {"image_processor_type": "Qwen2VLImageProcessor"},
            "video_processor": {"video_processor_type": "Qwen2VLVideoProcessor"},
        }
        file.write_text(json.dumps(json.loads(file.read_text()) | named))
    return folder
