"""Raw replies to answers, by the benchmark's own rules, lenient and strict alike."""

import math
import re
from collections.abc import Iterable

from benchmark_bridge.labels import CLASSES
from benchmark_bridge.tables import Row, parse_object

# The first of these found wins, wherever it stands in the text.
_WORDS = {
    **{name: name for name in CLASSES},
    **dict.fromkeys(("INTONATION", "TUNING"), "PITCH"),
    **dict.fromkeys(("TIMING", "TEMPO"), "RHYTHM"),
    **dict.fromkeys(("ARTICULATION", "PRONUNCIATION"), "DICTION"),
    **dict.fromkeys(("BREATHING", "SUPPORT"), "BREATH"),
    **dict.fromkeys(("PHONATION", "VOCALISATION", "TONE"), "VOCALIZATION"),
    "PLACEMENT": "TECHNIQUE",
    **dict.fromkeys(("STYLE", "MUSICALITY"), "EXPRESSION"),
}
_TOP3_KEYS = ("top3_issues", "issues", "categories", "prediction", "labels")
_SEGMENT_KEYS = ("category", "prediction", "main_problem", "issue")
_SCORE_KEYS = ("quality_score_0_5", "qualityScore_0_5", "qualityScore")
_PIECES = re.compile(r"[,;/\n]|\s\d{1,9}[.)]")
_SCORE = re.compile(r"([+-]?(?:\d+(?:\.\d*)?|\.\d+))(?:\s*(?:/|out of)\s*5(?:\.0+)?)?", re.I | re.A)
_SIDE = re.compile(r"(?:audio\s+)?([ab])", re.I)
_CHOICE = re.compile(
    r"\b(?:winner|better|choose|selected)\b[^ab]{0,2000}(?:audio\s*)?([ab])\b", re.I
)
_NAMED_WINNER = re.compile(r"""winner['"]?\s*[=:]\s*['"]?([ab])""", re.I)


def the_json(text: str) -> Row | None:
    """From the first opening brace to the last closing one, which also drops a code fence."""
    return parse_object(text[text.find("{") : text.rfind("}") + 1]) if "{" in text else None


def _labels_in(text: str) -> list[str]:
    words = set(re.findall(r"[A-Z_]+", text.upper()))
    return [label for word, label in _WORDS.items() if word in words]


def _fragments(value: object) -> Iterable[object]:
    if isinstance(value, dict):
        return value.values()
    return (
        value if isinstance(value, list) else _PIECES.split(value) if isinstance(value, str) else []
    )


def parse_top3(text: str) -> list[str]:
    body = the_json(text) or {}
    given = next((body[key] for key in _TOP3_KEYS if key in body), None)
    fragments = list(_fragments(given)) or _PIECES.split(text)
    firsts = [label for fragment in fragments for label in _labels_in(str(fragment))[:1]]
    return list(dict.fromkeys(firsts + _labels_in(text)))[:3]


def unread_labels(text: str) -> list[str]:
    """What a JSON reply offers as a label, and neither `parse_top3` nor `parse_segment` can use."""
    body = the_json(text) or {}
    given = next((body[key] for key in (*_TOP3_KEYS, *_SEGMENT_KEYS) if key in body), None)
    offered = (str(fragment).strip() for fragment in _fragments(given))
    return [each for each in offered if each and not _labels_in(each)]


def parse_segment(text: str) -> str | None:
    body = the_json(text) or {}
    named = [label for key in _SEGMENT_KEYS for label in _labels_in(str(body.get(key, "")))]
    return next(iter(named or parse_top3(text)), None)


def usable_score(value: object) -> float | None:
    """As the scorer reads a prediction: nothing is clipped."""
    if isinstance(value, bool) or not isinstance(value, int | float | str):
        return None
    try:
        score = float(value)
    except (ValueError, OverflowError):
        return None
    return score if math.isfinite(score) and 0 <= score <= 5 else None


def _written_score(text: str) -> float | None:
    match = _SCORE.fullmatch(text.strip())
    return usable_score(match[1]) if match else None


def parse_score(text: str, protocol: str) -> float | None:
    if protocol == "simple" and (score := _written_score(text)) is not None:
        return score
    body = the_json(text) or the_json(text.replace('\\"', '"').replace("\\n", "\n")) or {}
    value = next((body[key] for key in _SCORE_KEYS if body.get(key) is not None), None)
    return _written_score(value) if isinstance(value, str) else usable_score(value)


def side(value: object) -> str | None:
    """ "A" or "B", from either letter with or without the word Audio."""
    match = _SIDE.fullmatch(value.strip()) if isinstance(value, str) else None
    return match[1].upper() if match else None


def _stated_winner(text: str) -> str | None:
    return side((the_json(text) or {}).get("winner")) or side(text.strip().partition("\n")[0])


def parse_winner(text: str) -> str | None:
    choice = _CHOICE.search(text)
    return _stated_winner(text) or (choice[1].upper() if choice else None)


def scorers_winner(text: str) -> str | None:
    """The scorer's own rule, for a row that the toolkit's reply parser has not been over."""
    named = _NAMED_WINNER.search(text)
    # As there, "winner: Audio B" in the midst of prose reads as A, by its first letter.
    return _stated_winner(text) or (side(named[1]) if named else None)
