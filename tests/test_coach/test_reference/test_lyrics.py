"""Lyrics through the smallest real Whisper."""

import numpy as np
import pytest

import coach
from coach.audio.decoding import load_take
from coach.audio.effects import low_pass
from coach.audio.take import RATE_HZ
from tests.support import write_wav

MODEL = "openai/whisper-tiny"


@pytest.fixture
def whisper(fetched, monkeypatch):
    fetched(
        f"from huggingface_hub import snapshot_download as get; get({MODEL!r}, "
        "allow_patterns=['*.json', '*.txt', '*.safetensors'])"
    )
    monkeypatch.setenv("VOCAL_COACH_WHISPER", MODEL)


def test_words_that_are_smothered_are_found_and_placed(whisper, singing, tmp_path):
    path = singing / "csd" / "headshoulder_en_4d.flac"
    lyrics, samples = path.with_suffix(".lyrics.txt"), load_take(path).samples
    clear = coach.review(path, lyrics=lyrics)
    assert np.mean([word.heard for word in clear.words]) > 0.6
    assert clear.versions["whisper"] == MODEL
    first, stop = 9 * RATE_HZ, 14 * RATE_HZ
    samples = np.r_[samples[:first], low_pass(samples[first:stop], 600, 6), samples[stop:]]
    smothered = coach.review(write_wav(tmp_path / "a.wav", samples), lyrics=lyrics)
    faults = [
        {d.issue: d for d in r.diagnoses if d.severity != "polish"} for r in (clear, smothered)
    ]
    assert "unclear_words" not in faults[0]
    assert any(r.start_s < 13 and r.end_s > 10 for r in faults[1]["unclear_words"].regions)


@pytest.mark.parametrize(
    ("clip", "installed", "why"),
    [
        ("vocalset/f2_vibrato_e", True, "vowel exercise"),
        ("vocadito/vocadito_14", False, "local extra"),
    ],
)
def test_no_claim_is_made_and_the_reason_is_given(singing, monkeypatch, clip, installed, why):
    monkeypatch.setattr("coach.checkpoints.is_installed", lambda: installed)
    review = coach.review(
        singing / f"{clip}.flac", lyrics=singing / "csd/headshoulder_en_0u.lyrics.txt"
    )
    assert review.words == []
    assert why in " ".join(review.warnings)
