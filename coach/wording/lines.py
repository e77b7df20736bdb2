"""The take cut into the lines of its song, and a place in it as a singer would name it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby

import numpy as np

from coach.issues.finding import region
from coach.listening.notes import Note
from coach.reference.matching import Match, Outcome
from coach.reference.melody import Melody, Target
from coach.reference.performance import Performance
from coach.reference.phrasing import phrases
from coach.schema import Phrase, Region

_SHORT_S = 2.5  # heuristic: less is part of a line
_LONG_S = 9.0  # heuristic: four slow bars
_BREATH_S = 1.2  # heuristic: no line has a longer pause in it
_EDGE_S = 0.2  # heuristic: a region may begin this much before its line
_ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth")
_PARTS = (
    "near the start",
    "fairly early in the take",
    "about halfway through",
    "fairly late in the take",
    "near the end",
)


def lines_of(heard: Performance) -> list[Phrase]:
    """In order of time. They follow the melody's lines if there is one, or else the breaths."""
    found = _of_melody(heard, heard.match) if heard.match else _of_breaths(heard)
    return [
        Phrase(**span.model_dump(), words=words or _lyrics_in(heard, span))
        for span, words in sorted(found, key=lambda each: each[0].start_s)
    ]


def worded(melody: Melody) -> Melody:
    """Our own tunes carry their words as prompts."""
    if not any(note.prompt for note in melody.notes):
        return melody
    notes = (replace(n, syllable=n.syllable or n.prompt.replace("- ", "")) for n in melody.notes)
    return replace(melody, notes=tuple(notes))


def _of_melody(heard: Performance, match: Match) -> Iterator[tuple[Region, str]]:
    melody = worded(match.melody)
    lines = phrases(melody)
    number = {index: n for n, own in enumerate(lines) for index in own}
    for outcomes in match.passes:
        for at, group in groupby(outcomes, key=lambda each: number[each.index or 0]):
            own = list(group)
            if any(each.error_cents is not None for each in own):
                frames = heard.frames_between(own[0].start_s, own[-1].end_s)
                # A lifted line's words are not placed note by note.
                rows = lines[at] if melody.lifted else [each.index or 0 for each in own]
                words = "".join(melody.notes[row].syllable for row in rows)
                yield region(heard, *frames), " ".join(words.split())


def _of_breaths(heard: Performance) -> Iterator[tuple[Region, str]]:
    def seconds(first: int, stop: int) -> float:
        return heard.frames.time_s(stop) - heard.frames.time_s(first)

    groups: list[list[Note]] = []
    for phrase in heard.phrases:
        if (
            groups
            and seconds(groups[-1][-1].stop, phrase.first) < _BREATH_S
            and seconds(groups[-1][0].first, phrase.stop) < _LONG_S
            and min(seconds(groups[-1][0].first, groups[-1][-1].stop), phrase.duration_s) < _SHORT_S
        ):
            groups[-1] += phrase.notes
        else:
            groups.append(list(phrase.notes))
    for notes in groups:
        timed = tuple(Target(seconds(0, n.first), seconds(0, n.stop), n.midi) for n in notes)
        for own in phrases(Melody("", timed)) if len(notes) > 1 else [range(1)]:
            yield region(heard, notes[own[0]].first, notes[own[-1]].stop), ""


def _lyrics_in(heard: Performance, span: Region) -> str:
    words = heard.words_sung
    return " ".join(w.text for w in words if span.start_s <= (w.start_s + w.end_s) / 2 < span.end_s)


def targets_in(heard: Performance, span: Region) -> list[Outcome]:
    return [t for t in heard.targets if span.start_s <= (t.start_s + t.end_s) / 2 <= span.end_s]


def word_at(heard: Performance, span: Region) -> str:
    """The melody's word there, or else one that was recognised there. Empty if none is known."""
    timed = [(w.start_s, w.end_s, w.text.strip(",.;:!?")) for w in heard.words_sung if w.heard]
    placed = heard.match and not heard.match.melody.lifted
    if heard.match and placed and any(words := worded(heard.match.melody).words):
        timed = [(each.start_s, each.end_s, words[each.index or 0]) for each in heard.targets]
    shares = ((min(to_s, span.end_s) - max(at_s, span.start_s), word) for at_s, to_s, word in timed)
    shared_s, word = max(shares, default=(0.0, ""))
    return word if shared_s > 0 and not word.startswith("(") else ""  # that stands for any name


def line_name(lines: Sequence[Phrase], span: Region) -> str | None:
    """Of the line in which the span begins, or which it leads into, as a breath does."""
    begun_s = min(span.start_s + _EDGE_S, (span.start_s + span.end_s) / 2)
    for index, line in enumerate(lines if len(lines) > 1 else ()):
        if line.end_s > begun_s and line.start_s < span.end_s + _BREATH_S:
            return (
                f"your {_ORDINALS[index]} line" if index < len(_ORDINALS) else f"line {index + 1}"
            )
    return None


def places(heard: Performance, lines: Sequence[Phrase], span: Region) -> dict[str, str]:
    """Fields for a sentence: `on` a note, `in`, `from` or `around` a line, also with capitals."""
    # Lines that go by breaths are not counted, since the song's own may be more or fewer.
    # Nor are those of a take that starts midway.
    counted = heard.match and heard.targets[0].index in phrases(worded(heard.match.melody))[0]
    line, word = counted and line_name(lines, span), word_at(heard, span)
    fifths = np.linspace(heard.times_s[0], heard.times_s[-1], len(_PARTS) + 1)[1:-1]
    part = _PARTS[np.searchsorted(fifths, span.start_s)]
    inside = f"in {line}" if line else part
    named = {
        "on": f"on the word “{word}” {inside}" if word else inside,
        "in": inside,
        "from": f"from {line or part}",
        "around": f"around {line}" if line else part,
    }
    return named | {key.title(): text[0].upper() + text[1:] for key, text in named.items()}
