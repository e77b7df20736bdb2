"""What the journal plots. Measures are stored by id, so rewording a label breaks no plot."""

import re
import tomllib
from importlib.resources import files

from coach.issues import ISSUES
from coach.issues.finding import measure_faults
from coach.issues.habits import measure_id
from coach.reference.performance import Performance
from coach.schema import Review

_ENGLISH_KEYS = tomllib.loads((files("coach.practice") / "english_keys.toml").read_text("utf-8"))


def measures_of(review: Review, heard: Performance) -> dict[str, float]:
    """Everything that was measured, whether or not it made the five."""
    found = {} if review.score is None else {f"score.{review.model}": round(review.score, 2)}
    if review.melody and review.melody.same_song:
        found["notes_hit"] = round(100 * review.melody.notes_hit, 1)
    return found | {
        measure_id(f.issue, f.detector): f.evidence[0].value for f in measure_faults(heard)
    }


def stored_id(key: str) -> str:
    """The first journals used English labels as keys."""
    return _ENGLISH_KEYS.get(key) or re.sub(r"^Score by (.*) \(0 to 5\)$", r"score.\1", key)


def measure_label(key: str) -> str:
    """With its unit. An id from a newer version stands for itself."""
    name, _, model = key.partition(".")
    labels = {"notes_hit": "Notes hit (%)", f"score.{model}": f"Score by {model} (0 to 5)"}
    for each in ISSUES[name].detectors if name in ISSUES else ():
        labels[measure_id(name, each)] = (
            f"{ISSUES[name].heading}: {each.scale.measure} ({each.scale.unit})"
        )
    return labels.get(key, key)
