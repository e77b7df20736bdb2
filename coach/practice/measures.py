"""What the journal plots. Measures are stored by id, so rewording a label breaks no plot."""

import re
import tomllib
from collections.abc import Mapping
from importlib.resources import files

from coach.audio.decoding import decode_take
from coach.coaches.built_in import BuiltInCoach
from coach.coaches.catalogue import DEFAULT_MODEL
from coach.errors import NoSingingError
from coach.issues import ISSUES
from coach.issues.finding import measure_faults
from coach.issues.habits import measure_id
from coach.issues.preferences import Preferences
from coach.pipeline import Request, run
from coach.reference.performance import Performance
from coach.schema import Review

_ENGLISH_KEYS = tomllib.loads((files("coach.practice") / "english_keys.toml").read_text("utf-8"))
_EDITION_KEY = "edition"
_EDITION = 2  # raise it when a score or a measure changes its meaning
_EARLIER = "earlier."
_LABELS = {
    "notes_hit": "Notes hit (%)",
    "breathy_tone": "Breathy tone: breathiness index (dB)",  # only older takes have it
}


def measures_of(review: Review, heard: Performance) -> dict[str, float]:
    """Everything that was measured, whether or not it made the five."""
    found = {} if review.score is None else {f"score.{review.model}": round(review.score, 2)}
    if review.melody and review.melody.same_song:
        found["notes_hit"] = round(100 * review.melody.notes_hit, 1)
    found |= {measure_id(f.issue, f.detector): f.evidence[0].value for f in measure_faults(heard)}
    return found | {_EDITION_KEY: _EDITION}


def is_current(measures: Mapping[str, float]) -> bool:
    return measures.get(_EDITION_KEY, 0) >= _EDITION


def comparable(measures: Mapping[str, float]) -> dict[str, float]:
    """Under ids that mean one thing in every take: an earlier method's are set apart."""
    prefix = "" if is_current(measures) else _EARLIER
    return {
        prefix * _is_measured(key) + key: value
        for key, value in measures.items()
        if key != _EDITION_KEY
    }


def measured_again(measures: Mapping[str, float], review: Review, flac: bytes) -> dict[str, float]:
    """Today's beside the old. The journal holds no melody, so the sound is measured alone."""
    preferences = Preferences.of(review)
    try:
        result = run(Request(decode_take(flac, review.take.name), BuiltInCoach(preferences)))
    except NoSingingError:
        return comparable(measures) | {_EDITION_KEY: _EDITION}
    return measures_of(result.review, result.performance) | comparable(measures)


def _is_measured(key: str) -> bool:
    """By our detectors, unlike a language model's score or a count of notes."""
    return key == f"score.{DEFAULT_MODEL}" or key.partition(".")[0] in ISSUES


def stored_id(key: str) -> str:
    """The first journals used English labels as keys."""
    return _ENGLISH_KEYS.get(key) or re.sub(r"^Score by (.*) \(0 to 5\)$", r"score.\1", key)


def measure_label(key: str) -> str:
    """With its unit. An id from a newer version stands for itself."""
    if key.startswith(_EARLIER):
        return f"{measure_label(key.removeprefix(_EARLIER))}, by an earlier method"
    name, _, model = key.partition(".")
    labels = _LABELS | {f"score.{model}": f"Score by {model} (0 to 5)"}
    for each in ISSUES[name].detectors if name in ISSUES else ():
        labels[measure_id(name, each)] = (
            f"{ISSUES[name].heading}: {each.scale.measure} ({each.scale.unit})"
        )
    return labels.get(key, key)
