"""A review as the plain data that the scripts draw, in the app and in the report."""

import base64
from dataclasses import asdict
from typing import Any, Self

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, model_validator

from benchmark_bridge.scorecard import scorecard
from coach.arrays import HOP_S
from coach.audio.decoding import MAX_DURATION_S
from coach.audio.take import Take
from coach.coaches.windows import spent
from coach.listening.analysis import Analysis
from coach.listening.frames import TAKE_HOP
from coach.reference.grading import HIDDEN_VOICE, OTHER_SONG
from coach.schema import N_SLOTS, Grade, Review
from coach.wording.cards import heading, preferences_label
from coach.wording.grades import grade_lines, note_label
from coach.wording.second_opinion import CAVEAT
from coach.wording.warnings import HEALTH_CAUTIONS

View = dict[str, Any]


class Tracks(BaseModel):
    """One byte of waveform and two of pitch, in cents, for each frame; both in base64."""

    model_config = ConfigDict(allow_inf_nan=False)

    start_s: float = Field(ge=0)
    end_s: float = Field(le=2 * MAX_DURATION_S)
    hop_s: float = Field(gt=0)
    waveform: str
    pitch_start_s: float
    pitch: str
    tuning_cents: int | None

    @model_validator(mode="after")
    def _can_be_drawn(self) -> Self:
        base64.b64decode(self.waveform, validate=True)
        cents = np.frombuffer(base64.b64decode(self.pitch, validate=True), "<u2")
        if self.end_s <= self.start_s or not cents.any():
            raise ValueError("the tracks are empty")
        return self


def build_view(tracks: Tracks, review: Review, scored_as: str = "") -> View:
    return {
        **describe(review),
        "scorecard": scorecard_view(scored_as),
        "slots": N_SLOTS,
        "cautions": HEALTH_CAUTIONS,
        "tracks": tracks.model_dump(mode="json"),
    }


def scorecard_view(model_id: str) -> list[View]:
    return [asdict(section) for section in scorecard(model_id)]


def describe(review: Review) -> View:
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
        "melody": _melody(review.melody) if review.melody and review.melody.same_song else None,
        "other_song": next(
            (each for each in review.warnings if each.startswith((OTHER_SONG, HIDDEN_VOICE))), None
        ),
        "preferences": preferences_label(review),
        "made_by": "Versions: " + ", ".join(map(" ".join, review.versions.items()))
        if review.versions
        else None,
        "spent": review.usage and spent(review.usage),
        "caveat": CAVEAT if any(diagnosis.check for diagnosis in review.diagnoses) else None,
    }


def _melody(grade: Grade) -> View:
    headline, detail = grade_lines(grade)
    return {
        "title": " · ".join(filter(None, [grade.reference, grade.part])),
        "headline": headline,
        "detail": detail,
        "notes": [note.model_dump() | {"label": note_label(note)} for note in grade.notes],
    }


def build_tracks(take: Take, analysis: Analysis) -> Tracks:
    take = analysis.backing.voice_of(take) if analysis.backing else take
    blocks = take.samples[: len(take.samples) // TAKE_HOP * TAKE_HOP].reshape(-1, TAKE_HOP)
    heights = blocks.max(axis=1) - blocks.min(axis=1)
    tuning_cents = analysis.tuning.offset_cents if analysis.tuning else 0.0
    cents = np.nan_to_num(100 * analysis.midi - tuning_cents)
    return Tracks(
        start_s=take.start_s,
        end_s=take.end_s,
        hop_s=HOP_S,
        waveform=_packed(255 * heights / heights.max(), "u1"),
        pitch_start_s=analysis.frames.origin_s,
        pitch=_packed(cents, "<u2"),
        tuning_cents=round(tuning_cents) if analysis.tuning else None,
    )


def _packed(values: np.ndarray, dtype: str) -> str:
    return base64.b64encode(np.rint(values).astype(dtype).tobytes()).decode("ascii")
