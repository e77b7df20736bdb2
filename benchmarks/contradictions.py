"""What no review may say, looked for in every real take.

python -m benchmarks.contradictions
"""

import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from benchmarks.clips import load_clips
from benchmarks.panels import BIRTHDAY, in_parallel, load_panels
from benchmarks.songs import load_exercises, load_karaoke
from coach import NoSingingError, Review
from coach.audio.decoding import load_take
from coach.pipeline import Request, run
from coach.reference.reading import tunes
from coach.reference.song import Song

_NOTE = r"([A-G][♯♭]?\d)"
_NONSENSE = {
    "one note for itself": rf"{_NOTE} (?:for|and then|to) \1\b|Hum {_NOTE} .* the same on \2,",
    "too small to hear": r"\b(?:0\.[01] seconds|(?:\d|1\d) cents|\d\d? ms to arrive)\b",
    "an unfilled field": r"[{}]|\bnan\b|\bNone\b",
}
_OPPOSITES = ({"rushing", "dragging"}, {"off_the_music", "off_centre_notes"})
_NEAR_TOP = 4.8


def contradictions(review: Review) -> list[str]:
    return [*_found(review)]


def _found(review: Review) -> Iterator[str]:
    cards = review.diagnoses
    for text in [each.text for each in cards] + [each.text for each in review.corrections]:
        yield from (f"{name}: {text}" for name, form in _NONSENSE.items() if re.search(form, text))
    faults = [each for each in cards if each.severity != "polish"]
    yield from (f"both {pair}" for pair in _OPPOSITES if pair <= {each.issue for each in faults})
    rated = [area.rating for area in review.areas.values() if area.rating is not None]
    if review.score is not None and not min(rated) <= round(review.score, 1) <= max(rated):
        yield f"a score of {review.score:.1f} beside {rated}"
    for card in faults:
        assert card.category and card.plain
        if (review.areas[card.category].rating or _NEAR_TOP) >= _NEAR_TOP:
            yield f"{card.issue} in an area that is unrated, or near the top"
        small = re.search(r"slightly|a little", card.plain)
        if small if card.severity == "major" else re.search(r"\bfar too|a lot\b", card.plain):
            yield f"{card.severity}: {card.plain}"
    if faults and "no clear fault" in (review.verdict or ""):
        yield "faults, under a verdict of none"
    for card in (each for each in cards if each.severity == "polish"):
        if not re.search(r"next step|allows this", card.text):
            yield f"not worded as a next step: {card.text}"


def _of_take(source: tuple[Path, Path | None, bool]) -> list[tuple[str, list[str]]]:
    path, backing, is_birthday = source
    found, take = [], load_take(path)
    with suppress(NoSingingError):
        results = [alone := run(Request(take))]
        if is_birthday:
            song = Song(tunes()["happy-birthday"])
            results.append(run(Request(take, song=song, analysis=alone.performance)))
        if backing:
            results.append(run(Request(replace(take, backing=load_take(backing).samples))))
        found = [(path.name, contradictions(each.review)) for each in results]
    return found


def main() -> None:
    solos = [each.path for each in load_clips() if each.kind == "solo"]
    solos += [each.path for each in load_karaoke()] + [each.path for each in load_exercises()]
    sources = [(each.path, each.backing, each.panel == BIRTHDAY) for each in load_panels()]
    sources += [(path, None, False) for path in solos]
    reviews = [each for own in in_parallel(_of_take, sources) for each in own]
    wrong = [f"{name}: {each}" for name, own in reviews for each in own]
    print(*wrong, f"{len(wrong)} in {len(reviews)} reviews", sep="\n")
    sys.exit(bool(wrong))


if __name__ == "__main__":
    main()
