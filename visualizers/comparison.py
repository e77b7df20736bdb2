"""Several models' reviews of one take: as a view, blind or not, and as a file."""

import base64
import random
import re
from datetime import date
from typing import Literal

from pydantic import BaseModel, Field, ValidationError

from coach import CoachError, Review, TakeInfo
from coach.schema import N_SLOTS
from coach.taxonomy import Category
from coach.wording.warnings import HEALTH_CAUTIONS
from visualizers.view import Tracks, View, describe, scorecard_view

MAX_FILE_MB = 80  # an hour of the MP3 inside, in base64, with room to spare
_MAX_VALUES = 100_000  # heuristic: each takes up to 4 KB to check, and a real file has thousands
_MAX_TEXT_MB = 16  # heuristic: all but the sound is sent to the browser
MIN_MODELS = 2  # one is no comparison
MAX_MODELS = 4  # heuristic: the columns that fit side by side

_TOO_MUCH = "This file is not a saved comparison: it holds far more than any reviews do."
_MAKERS = (
    r"OpenAI|ChatGPT|GPT|Google|Gemini|Alibaba|Qwen|NVIDIA|Flamingo|Kimi|"
    r"Moonshot|MiMo|Xiaomi|Tencent|Covo"
)


class Entry(BaseModel):
    """One model's column. With neither a review nor an error, it is still at work."""

    name: str
    review: Review | None = None
    error: str | None = None
    raw_replies: list[str] = []
    stage: str = ""
    scored_as: str | None = None  # whose scorecard it has; None in files that did not record it
    picked: bool = False  # as the most useful, while the names were hidden

    @property
    def pending(self) -> bool:
        return self.review is None and self.error is None


class Comparison(BaseModel):
    kind: Literal["vocal-coach-comparison"] = "vocal-coach-comparison"
    format: Literal[1] = 1
    saved_on: date | None = None
    take: TakeInfo
    tracks: Tracks
    entries: list[Entry] = Field(min_length=MIN_MODELS, max_length=MAX_MODELS)
    sound_mp3: str = ""  # base64, of the compared span alone

    def with_pick(self, name: str | None) -> "Comparison":
        entries = [each.model_copy(update={"picked": each.name == name}) for each in self.entries]
        return self.model_copy(update={"entries": entries})

    def save(self, mp3: bytes) -> str:
        saved = {"saved_on": date.today(), "sound_mp3": base64.b64encode(mp3).decode()}
        return self.model_copy(update=saved).model_dump_json()


def open_comparison(data: bytes) -> tuple[Comparison, bytes]:
    """A saved comparison, and its sound."""
    if len(data) > MAX_FILE_MB * 2**20:
        raise CoachError(
            f"A saved comparison is at most {MAX_FILE_MB} MB, and this file is larger."
        )
    if sum(map(data.count, (b",", b"{", b"["))) > _MAX_VALUES:
        raise CoachError(_TOO_MUCH)
    try:
        comparison = Comparison.model_validate_json(data.removeprefix(b"\xef\xbb\xbf"))
        mp3 = base64.b64decode(comparison.sound_mp3, validate=True)
    except ValueError as error:
        newer = isinstance(error, ValidationError) and error.errors()[0]["loc"] == ("format",)
        cause = (
            "was saved by a newer Vocal Coach"
            if newer
            else "is damaged, or is not a saved comparison"
        )
        raise CoachError(f"This file {cause}.") from None
    if not mp3 or comparison.saved_on is None:
        raise CoachError("This file is not a saved comparison: it has no sound or no date.")
    if len(data) - len(comparison.sound_mp3) > _MAX_TEXT_MB * 2**20:
        raise CoachError(_TOO_MUCH)
    return comparison.model_copy(update={"sound_mp3": ""}), mp3


def in_columns(comparison: Comparison, shuffle: str | None) -> list[Entry]:
    entries = list(comparison.entries)
    if shuffle is not None:
        random.Random(shuffle).shuffle(entries)
    return entries


def is_blind(comparison: Comparison, shuffle: str | None, picked: str | None) -> bool:
    """With no review to pick there is nothing to hide, and the causes are needed."""
    return shuffle is not None and picked is None and not all(e.error for e in comparison.entries)


def build_comparison_view(comparison: Comparison, shuffle: str | None, picked: str | None) -> View:
    """With a `shuffle` seed the order is random, and names are hidden until one is `picked`."""
    blind = is_blind(comparison, shuffle, picked)
    entries = in_columns(comparison.with_pick(picked) if blind or picked else comparison, shuffle)
    # Who finishes first would give a model away.
    hold = blind and any(entry.pending for entry in entries)
    columns = []
    for index, entry in enumerate(entries):
        letter = f"Model {chr(ord('A') + index)}"
        if hold:
            column: View = {"stage": "Hidden until every model has finished"}
        elif entry.review:
            column = _disguise(describe(entry.review), entries) if blind else describe(entry.review)
            if not blind and entry.scored_as is not None:
                column["scorecard"] = scorecard_view(entry.scored_as)
        elif blind:
            column = {"error": "This model gave no review."}
        else:
            column = {"error": entry.error, "raw_replies": entry.raw_replies, "stage": entry.stage}
        name = letter if blind else entry.name if shuffle is None else f"{letter}: {entry.name}"
        columns.append({"cards": [], **column, "name": name, "picked": entry.picked})
    return {
        "kind": "comparison",
        "take": comparison.take.model_dump(mode="json"),
        "tracks": comparison.tracks.model_dump(mode="json"),
        "saved_on": comparison.saved_on and comparison.saved_on.isoformat(),
        "columns": columns,
        "blind": blind,
        "slots": N_SLOTS,
        "cautions": HEALTH_CAUTIONS,
    }


def _unmeasured(item: View) -> str:
    return f"{item.get('heading') or Category(item['category']).area}."


def _disguise(described: View, entries: list[Entry]) -> View:
    """Only what every model has: no measurements, marks, notes, score, costs or raw reply."""
    names = "|".join(re.escape(entry.name) for entry in entries)
    telling = re.compile(rf"\b(?:{names})(?!\w)|\b(?:{_MAKERS})[\w.-]*", re.IGNORECASE)

    def plain(item: View) -> View:
        kept = {key: item.get(key) for key in ("category", "severity", "heading", "regions")}
        # An old file has no plain words for what was measured.
        text = item.get("plain") or (_unmeasured(item) if item["evidence"] else item["text"])
        words = {"text": text, "exercise": item.get("exercise") or ""}
        return kept | {k: telling.sub("[name]", v) for k, v in words.items()} | {"evidence": []}

    return {
        "cards": [plain(card) for card in described["cards"]],
        "strengths": [plain(strength) | {"regions": []} for strength in described["strengths"]],
    }
