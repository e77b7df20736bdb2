"""A review as the plain data, script and style that draw it, in the app and in the report."""

import base64
from functools import cache
from importlib.resources import files
from typing import Any

import numpy as np

from coach.drills import HEALTH_CAUTIONS
from coach.listening.analysis import Analysis
from coach.listening.arrays import HOP_S
from coach.listening.frames import TAKE_HOP
from coach.schema import N_SLOTS, Review, heading
from coach.take import Take

View = dict[str, Any]

_SCRIPTS = ("dom.js", "player.js", "chart.js", "timeline.js", "cards.js", "review.js")


def script() -> str:
    """Defines `mountReview`. The files share one scope, so no bundler is needed."""
    return "\n".join(asset(name) for name in _SCRIPTS)


def style() -> str:
    return asset("review.css")


@cache
def asset(name: str) -> str:
    return (files(__package__) / "web" / name).read_text(encoding="utf-8")


def build_view(take: Take, analysis: Analysis, review: Review) -> View:
    exercises = {correction.diagnosis_id: correction.text for correction in review.corrections}
    cards = [
        {
            **diagnosis.model_dump(mode="json"),
            "heading": heading(diagnosis),
            "exercise": exercises.get(diagnosis.id),
        }
        for diagnosis in review.diagnoses
    ]
    return {
        **review.model_dump(mode="json", exclude={"diagnoses", "corrections"}),
        "cards": cards,
        "slots": N_SLOTS,
        "cautions": HEALTH_CAUTIONS,
        "tracks": _tracks(take, analysis),
    }


def _tracks(take: Take, analysis: Analysis) -> View:
    """One byte of waveform and two of pitch for each frame: an hour is under a megabyte."""
    blocks = take.samples[: len(take.samples) // TAKE_HOP * TAKE_HOP].reshape(-1, TAKE_HOP)
    heights = blocks.max(axis=1) - blocks.min(axis=1)
    tuning_cents = analysis.tuning.offset_cents if analysis.tuning else 0.0
    cents = np.nan_to_num(100 * analysis.midi - tuning_cents)
    return {
        "start_s": take.start_s,
        "end_s": take.end_s,
        "hop_s": HOP_S,
        "waveform": _packed(255 * heights / heights.max(), "u1"),
        "pitch_start_s": analysis.frames.origin_s,
        "pitch": _packed(cents, "<u2"),
        "tuning_cents": round(tuning_cents) if analysis.tuning else None,
    }


def _packed(values: np.ndarray, dtype: str) -> str:
    return base64.b64encode(np.rint(values).astype(dtype).tobytes()).decode("ascii")
