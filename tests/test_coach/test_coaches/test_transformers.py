"""The real loader on tiny random models. This proves the wiring, and nothing about any reply."""

import json
import threading

import numpy as np
import pytest

from coach import ModelError
from coach.coaches import get_coach, transformers_backend
from coach.coaches.catalogue import find_model
from coach.coaches.readiness import check_ready
from coach.coaches.transformers_backend import TransformersBackend

KINDS = {
    "qwen2.5-omni": "Qwen2_5Omni",
    "qwen3-omni": "Qwen3OmniMoe",
    "r1-aqa": "Qwen2Audio",
    "audio-flamingo-3": "AudioFlamingo3",
    "music-flamingo": "MusicFlamingo",
}


@pytest.fixture
def install(add_to_catalogue, tmp_path):
    # Imported here, so that only the process that runs these tests pays for torch.
    from tests.test_coach.test_coaches.tiny import save_tiny

    def make(model):
        folder = save_tiny(KINDS[model], tmp_path / model)
        add_to_catalogue(
            f'[models."{model}"]\nmodel = {json.dumps(str(folder))}\nmax_output_tokens = 6'
        )
        return folder

    return make


def listen(model, duration_s, cancel=None):
    samples = np.random.default_rng(0).normal(0, 0.1, 16_000 * duration_s).astype(np.float32)
    return TransformersBackend(find_model(model)).ask(samples, "Hi", cancel or threading.Event())


@pytest.mark.parametrize("model", KINDS)
def test_each_class_loads_and_hears_the_audio(install, ask, model):
    install(model)
    assert check_ready(find_model(model), None).ready
    short = listen(model, 2)
    (loaded,) = transformers_backend._loaded
    long = listen(model, 8)
    assert type(loaded.model).__name__.startswith(KINDS[model])
    assert transformers_backend._loaded[0] is loaded
    assert long.input_tokens - short.input_tokens == pytest.approx(
        6 * (13 if "3-omni" in model else 25), abs=3
    )
    assert 0 < short.output_tokens <= 6
    with pytest.raises(ModelError, match=r"cut off|no diagnosis|empty") as failure:
        ask(model)
    assert len(failure.value.raw_replies) == 1


def test_a_folder_outside_the_catalogue_keeps_its_classs_limit(install):
    assert get_coach(str(install("r1-aqa"))).spec.max_audio_s == 30


def test_generation_can_be_cancelled(install):
    install("r1-aqa")
    cancel = threading.Event()
    cancel.set()
    with pytest.raises(ModelError, match="cancelled"):
        listen("r1-aqa", 2, cancel)


def test_missing_weights_are_refused(install):
    from safetensors.torch import load_file, save_file

    file = install("r1-aqa") / "model.safetensors"
    weights = {name: w.clone() for name, w in load_file(file).items() if "projector" not in name}
    save_file(weights, file, {"format": "pt"})
    with pytest.raises(ModelError, match="would answer at random"):
        listen("r1-aqa", 2)


def test_an_empty_folder_and_a_missing_extra_are_explained(tmp_path, monkeypatch):
    with pytest.raises(ModelError, match="could not be opened"):
        get_coach(f"transformers:{tmp_path}")
    monkeypatch.setattr("coach.checkpoints.is_installed", lambda: False)
    with pytest.raises(ModelError, match="local extra"):
        get_coach("r1-aqa")
