"""Open weights on this machine, through transformers. One model is kept loaded."""

import gc
import threading
import time
from dataclasses import dataclass
from typing import Any

from coach import checkpoints
from coach.checkpoints import INSTALL, gist, local_source
from coach.coaches.backend import CANCELLED, Reply, Sound, in_order
from coach.coaches.catalogue import ModelSpec
from coach.errors import FailedCallError, ModelError, UnreachedError

# By `model_type`: the class, and the seconds past which its processor cuts the sound unasked.
# The Omni models' full classes insist on making speech, so their Thinker halves are used.
_CLASSES = {
    "qwen2_5_omni": ("Qwen2_5OmniThinkerForConditionalGeneration", 300),
    "qwen3_omni_moe": ("Qwen3OmniMoeThinkerForConditionalGeneration", 600),
    "qwen2_audio": ("Qwen2AudioForConditionalGeneration", 30),
    "audioflamingo3": ("AudioFlamingo3ForConditionalGeneration", 600),
    "musicflamingo": ("MusicFlamingoForConditionalGeneration", 1200),
}


@dataclass
class _Loaded:
    key: tuple[str, str]
    model: Any
    processor: Any


_turn = threading.Lock()
_loaded: list[_Loaded] = []


class TransformersBackend:
    def __init__(self, spec: ModelSpec) -> None:
        if not checkpoints.is_installed():
            raise UnreachedError(f"{spec.name} runs on this machine. {INSTALL}")
        self._spec = spec

    def limits(self) -> dict[str, object]:
        """A model outside the catalogue is known only by its configuration."""
        name, max_audio_s = self._kind()
        return {
            "max_audio_s": min(self._spec.max_audio_s, max_audio_s),
            "two_clips": "Flamingo" not in name,
        }

    def _kind(self) -> tuple[str, int]:
        from transformers import AutoConfig

        try:
            kind = AutoConfig.from_pretrained(
                local_source(self._spec.model), trust_remote_code=False
            ).model_type
        except Exception as error:
            raise UnreachedError(f"{self._spec.model} could not be opened: {gist(error)}") from None
        if kind.removesuffix("_thinker") not in _CLASSES:
            raise UnreachedError(
                f"{self._spec.model} is a {kind} model. Those that run here are "
                f"{', '.join(_CLASSES)}; serve others with vLLM."
            )
        return _CLASSES[kind.removesuffix("_thinker")]

    def ask(self, sound: Sound, prompt: str, cancel: threading.Event) -> Reply:
        with _turn:
            loaded = None
            try:
                loaded = self._load()
                return self._generate(loaded, sound, prompt, cancel)
            except ModelError:
                raise
            except Exception as error:  # torch and the hub raise too many kinds to list
                kind = FailedCallError if loaded else UnreachedError
                raise kind(f"{self._spec.name} could not run: {gist(error)}") from None

    def _load(self) -> _Loaded:
        import torch
        import transformers

        source, key = local_source(self._spec.model), (self._spec.model, self._spec.dtype)
        if _loaded and _loaded[0].key == key:
            return _loaded[0]
        _loaded.clear()
        gc.collect()
        device = "cpu"
        if torch.cuda.is_available():
            device = "auto"  # spreads a large model over several cards
            torch.cuda.empty_cache()
        elif torch.backends.mps.is_available():
            device = "mps"
            torch.mps.empty_cache()
        name = self._kind()[0]
        processor = processor_class(name).from_pretrained(source, trust_remote_code=False)
        model, info = getattr(transformers, name).from_pretrained(
            source, dtype=self._spec.dtype, device_map=device, output_loading_info=True
        )
        if missing := sorted(info["missing_keys"]):
            raise UnreachedError(
                f"{self._spec.model} lacks {len(missing)} weights, such as {missing[0]}, so it "
                "would answer at random. Download it again."
            )
        _loaded.append(_Loaded(key, model, processor))
        return _loaded[0]

    def _generate(
        self, loaded: _Loaded, sound: Sound, prompt: str, cancel: threading.Event
    ) -> Reply:
        import torch

        spec, model, processor = self._spec, loaded.model, loaded.processor
        parts = [
            {"type": "text", "text": each}
            if isinstance(each, str)
            else {"type": "audio", "audio": each}
            for each in in_order(sound, prompt)
        ]
        inputs = processor.apply_chat_template(
            [{"role": "user", "content": parts}],
            add_generation_prompt=True,
            tokenize=True,
            return_dict=True,
            return_tensors="pt",
        ).to(model.device, dtype=model.dtype)
        deadline_s = time.monotonic() + spec.timeout_s

        def stop(tokens: Any, *_: object, **__: object) -> Any:
            over = cancel.is_set() or time.monotonic() > deadline_s
            return torch.full((len(tokens),), over, device=tokens.device)

        # A Thinker half can come without the checkpoint's end-of-reply token.
        own = model.generation_config.eos_token_id
        ends = {*(own if isinstance(own, list) else [own]), processor.tokenizer.eos_token_id} - {
            None
        }
        n_input = inputs["input_ids"].shape[1]
        with torch.inference_mode():
            new = model.generate(
                **inputs,
                max_new_tokens=spec.max_output_tokens,
                do_sample=False,
                eos_token_id=sorted(ends),
                stopping_criteria=[stop],
            )[0, n_input:].tolist()
        text = processor.tokenizer.decode(new, skip_special_tokens=True)
        complete = new[-1] in ends
        if cancel.is_set():
            raise UnreachedError(CANCELLED, (text,))
        if not complete and time.monotonic() > deadline_s:
            raise FailedCallError(
                f"{spec.name} did not finish within {spec.timeout_s:g} seconds.", (text,)
            )
        return Reply(text, complete, n_input, len(new))


def processor_class(model_class: str) -> Any:
    """An Omni model's is built without its image and video parts, which need torchvision."""
    import transformers

    family, thinker, _ = model_class.partition("Thinker")
    if not thinker:
        return transformers.AutoProcessor

    class SoundOnly(getattr(transformers, f"{family}Processor")):  # type: ignore[misc]
        # transformers loads the parts that this signature names, and stores them in its order.
        def __init__(self, feature_extractor: Any, tokenizer: Any, chat_template: Any = None):
            super().__init__(feature_extractor, tokenizer, chat_template=chat_template)

    return SoundOnly
