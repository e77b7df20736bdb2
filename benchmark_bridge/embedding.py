"""Sentences to unit vectors, with MiniLM on onnxruntime."""

import json
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from benchmark_bridge.release import sha256_of
from coach.errors import CoachError

Vectors = NDArray[np.float32]

MODEL = "Xenova/all-MiniLM-L6-v2"  # Apache-2.0
REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
# Full precision: the quantised copy gives a sentence other values in another batch.
_SHA256 = {
    "onnx/model.onnx": "759c3cd2b7fe7e93933ad23c4c9181b7396442a2ed746ec7c1d46192c469c46e",
    "tokenizer.json": "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
}
WIDTH = 384  # of the model's vectors
_PROBE_S = 30  # heuristic: long enough for a slow network
_MAX_TOKENS = 128  # heuristic: a claim is a sentence or two
_BATCH = 32  # heuristic: bounds the memory


class Embedder:
    def __init__(self, model: str, tokenizer: str) -> None:
        import onnxruntime
        from tokenizers import Tokenizer

        self._session = onnxruntime.InferenceSession(model, providers=["CPUExecutionProvider"])
        # transformers holds tokenizers below 1.0, which renamed these settings and split off a
        # compiled tokenizer. Both read the file's format.
        settings = json.loads(Path(tokenizer).read_bytes())
        settings["truncation"]["max_length"] = _MAX_TOKENS
        settings["padding"]["strategy"] = "BatchLongest"
        loaded: Any = Tokenizer.from_str(json.dumps(settings))
        self._tokenizer = loaded.compile() if hasattr(loaded, "compile") else loaded

    def __call__(self, texts: Sequence[str]) -> Vectors:
        vectors = np.zeros((len(texts), WIDTH), np.float32)
        order = np.argsort([len(text) for text in texts])  # like lengths need little padding
        for first in range(0, len(texts), _BATCH):
            rows = order[first : first + _BATCH]
            tokens = self._tokenizer.encode_batch([texts[row] for row in rows])
            mask = np.array([each.attention_mask for each in tokens], np.int64)
            ids = np.array([each.ids for each in tokens], np.int64)
            inputs = {"input_ids": ids, "attention_mask": mask, "token_type_ids": 0 * ids}
            vectors[rows] = (self._session.run(None, inputs)[0] * mask[..., None]).sum(axis=1)
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
        return vectors


_loaded: list[Embedder] = []
_loading = threading.Lock()


def local_embedder() -> Embedder | None:
    """Never touches the network."""
    from huggingface_hub import try_to_load_from_cache

    with _loading:
        if not _loaded:
            paths = [try_to_load_from_cache(MODEL, name, revision=REVISION) for name in _SHA256]
            whole = [
                path
                for path, sha256 in zip(paths, _SHA256.values(), strict=True)
                if isinstance(path, str) and sha256_of(Path(path)) == sha256
            ]
            if len(whole) == len(_SHA256):
                _loaded.append(Embedder(*whole))
        return _loaded[0] if _loaded else None


def get_embedder() -> Embedder:
    """Downloads the model if it is not here."""
    import requests
    from huggingface_hub import constants, hf_hub_download, hf_hub_url

    if embedder := local_embedder():
        return embedder
    try:
        if not constants.HF_HUB_OFFLINE:  # with no network, the hub would retry for half a minute
            requests.head(hf_hub_url(MODEL, "tokenizer.json", revision=REVISION), timeout=_PROBE_S)
        for name, sha256 in _SHA256.items():
            if sha256_of(Path(hf_hub_download(MODEL, name, revision=REVISION))) != sha256:
                hf_hub_download(MODEL, name, revision=REVISION, force_download=True)
    except Exception:  # the hub raises too many kinds to list
        raise CoachError(f"{MODEL} could not be downloaded. Check the network.") from None
    if embedder := local_embedder():
        return embedder
    raise CoachError(f"{MODEL} does not match its pinned hash, so it is not used.")
