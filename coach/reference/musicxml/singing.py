"""A written line as it is sung: in order, in seconds, with its ties, grace notes and verses."""

import re
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from enum import IntEnum
from itertools import accumulate, groupby, pairwise

from coach.errors import CoachError
from coach.reference.melody import Part, Target, Way
from coach.reference.musicxml.form import Form
from coach.reference.musicxml.voices import Voice
from coach.reference.musicxml.written import Note, Staves, Swing
from coach.reference.parts import in_turn

_USUAL_TEMPO = 100.0  # heuristic: quarter notes a minute, where a score names no tempo
_QUICK_GRACE_S = 0.1  # heuristic: about the shortest note that a voice can pitch
_MAX_VERSES = 12  # heuristic
_TOUCHING_S = 0.01  # heuristic: rounding in a score's divisions
_VERSE_NUMBER = re.compile(r"^\d{1,2}[.)]\s*")
_EVEN = Swing(1.0, 0.5)


class _Graces(IntEnum):
    OUT = 0
    QUICK = 1
    PRINTED = 2
    LONG = 3


_STRAIGHT = Way("swing", 0, "The sheet music is marked swing, and you sing it in even notes.")
_SHARED = Way("shared", 0, "You rest where your voice has no notes of its own.")
_CRUSHED = Way("crushed", _Graces.QUICK, "You sing the short grace notes.")
_SMALL = (
    Way("small", 1, "You sing the small notes."),
    Way("small", 0, "You leave out the small notes."),
)
_LEANING = (
    Way("leaning", _Graces.PRINTED, "You give the appoggiaturas their printed length."),
    Way("leaning", _Graces.QUICK, "You sing the appoggiaturas short."),
    Way("leaning", _Graces.OUT, "You leave out the appoggiaturas."),
)


@dataclass(frozen=True)
class Timing:
    """Places are quarter notes from the start of the score, as it is printed."""

    starts: list[float]  # of each bar, and the end of the last
    swings: list[Swing]
    changes: list[float]  # the places where the tempo changes
    changes_s: list[float]
    quarters_s: list[float]

    @classmethod
    def of(cls, parts: list[Staves], n_bars: int) -> "Timing":
        filled, metres = [0.0] * n_bars, [0.0] * n_bars
        tempos, marked = {0.0: _USUAL_TEMPO}, dict[int, Swing]()
        for part in parts:
            sounding = {chord.notes[0].bar for chord in part.chords if chord.notes[0].midi}
            for bar, (length, metre) in enumerate(zip(part.lengths, part.metres, strict=True)):
                # A whole bar's rest is often written whole in any metre, even in a pick-up.
                lengths = filled if bar in sounding else metres
                lengths[bar] = max(lengths[bar], length if bar in sounding else length or metre)
            marked |= part.swings
        starts = [0.0, *accumulate(a or b for a, b in zip(filled, metres, strict=True))]
        for part in reversed(parts):
            tempos |= {starts[bar] + at: tempo for (bar, at), tempo in part.tempos.items()}
        changes = sorted(tempos)
        quarters_s = [60 / tempos[place] for place in changes]
        spans_s = ((b - a) * s for (a, b), s in zip(pairwise(changes), quarters_s, strict=False))
        swings = accumulate(range(n_bars), lambda old, bar: marked.get(bar, old), initial=_EVEN)
        return cls(starts, [*swings][1:], changes, [0.0, *accumulate(spans_s)], quarters_s)

    def seconds(self, bar: int, at: float) -> float:
        """From the start of that bar."""

        def since_start(place: float) -> float:
            last = max(bisect_right(self.changes, place) - 1, 0)
            return self.changes_s[last] + (place - self.changes[last]) * self.quarters_s[last]

        return since_start(self.starts[bar] + at) - since_start(self.starts[bar])

    def beat(self, bar: int, at: float) -> tuple[float, float]:
        """Which swung beat a place is in, and how far. The first bar may be a pick-up."""
        beats = (self.starts[bar] + at - self.starts[1]) / self.swings[bar].beat
        return divmod(round(beats, 4), 1)


class Singer:
    def __init__(self, voice: Voice, form: Form, timing: Timing) -> None:
        self._voice, self._form, self._timing = voice, form, timing
        self._bars: dict[int, list[Note]] = defaultdict(list)
        self._verses_in: dict[int, set[str]] = defaultdict(set)
        for note in sorted(voice.notes, key=lambda each: each.at):
            self._bars[note.bar].append(note)
            self._verses_in[note.bar].update(note.words)
        verses = {verse for each in self._verses_in.values() for verse in each}
        self._verses = sorted(verses, key=lambda each: (len(each), each))[:_MAX_VERSES] or [""]
        # Triplets and sixteenths are sung as they are written.
        self._unswung = {
            beat
            for note in voice.notes
            if timing.swings[note.bar] != _EVEN
            for beat, share in [timing.beat(note.bar, note.at)]
            if share not in (0, 0.5)
        }

    def part(self) -> Part:
        notes, voice = self.sing({}), self._voice
        own = [note for note in voice.notes if note.midi is not None]
        graces = [note.grace for note in own if note.grace]
        ways = [
            *self._form.ways({bar: len(verses) for bar, verses in self._verses_in.items()}),
            *[_STRAIGHT] * any(swing != _EVEN for swing in self._timing.swings),
            *[_SHARED] * any(note.shared for note in own),
            *_SMALL * any(note.small for note in own),
            *_LEANING * any(not grace.slashed for grace in graces),
            *[_CRUSHED] * bool(graces),
        ]
        # Half of the notes of a song may have no syllable of their own.
        worded = min(2 * sum(bool(note.words) for note in own) / max(len(own), 1), 1)
        return Part(
            "", notes, self._lyrics(), worded, voice.polyphony, voice.rare, tuple(ways), self.sing
        )

    def _with_verses(self, order: list[int]) -> Iterator[tuple[int, str]]:
        """Each time through a bar has the next verse. A refrain has only one."""
        visits, visit = Counter[int](), 0
        for bar in order:
            visit = visit if bar in self._form.in_ending else visits[bar]
            visits[bar] += 1
            verse, here = self._verses[visit % len(self._verses)], self._verses_in[bar]
            # A verse with no syllable in one bar alone is holding a note.
            held = all(verse in self._verses_in[n] for n in (bar - 1, bar + 1))
            held &= bar not in self._form.in_ending
            yield bar, verse if verse in here or held or len(here) != 1 else min(here)

    def _lyrics(self) -> str:
        """With the verses that are sung by going through the song again."""
        order, unsung, lines = self._form.order({}), set(self._verses) - {""}, [""]
        for step, (bar, verse) in enumerate(self._with_verses(order * len(unsung))):
            if step % len(order) == 0 and not unsung:
                break
            if step and bar <= order[(step - 1) % len(order)] and lines[-1].endswith(" "):
                lines.append("")
            for _, notes in groupby(self._bars[bar], lambda note: (note.at, id(note.words))):
                lines[-1] += _syllable(next(notes), verse)
            unsung -= {verse} & self._verses_in[bar]
        return "\n".join(line.strip() for line in lines).strip()

    def sing(self, how: Mapping[str, int]) -> list[Target]:
        try:
            order = self._form.order(how)
        except CoachError:  # this way is past the limit, though the written one is not
            return []
        sung, last, bar_s, timing = list[Target](), None, 0.0, self._timing
        for bar, verse in self._with_verses(order):
            for _, together in groupby(self._bars[bar], lambda note: note.at):
                graces, main = _at_one_place(list(together), verse, how)
                if main is None or main.midi is None:
                    continue
                start_s, end_s = (
                    bar_s + timing.seconds(bar, self._swung(bar, at, how))
                    for at in (main.at, main.at + main.length)
                )
                syllable = "".join(_syllable(note, verse) for note in (*graces, main))
                note = Target(start_s, end_s, main.midi, syllable=syllable)
                if last and not graces and _is_tied(last, sung[-1], main, note):
                    sung[-1] = replace(sung[-1], end_s=end_s)
                else:
                    sung += _graced(graces, main, note, how)
                last = main
            bar_s += timing.seconds(bar, timing.starts[bar + 1] - timing.starts[bar])
        return in_turn(sorted(sung, key=lambda each: each.start_s))

    def _swung(self, bar: int, at: float, how: Mapping[str, int]) -> float:
        swing = self._timing.swings[bar]
        if swing == _EVEN or not how.get("swing", 1):
            return at
        beat, share = self._timing.beat(bar, at)
        return at + (swing.share - 0.5) * swing.beat * (share == 0.5 and beat not in self._unswung)


def _syllable(note: Note, verse: str) -> str:
    return _VERSE_NUMBER.sub("", note.words.get(verse, ""))


def _at_one_place(
    notes: list[Note], verse: str, how: Mapping[str, int]
) -> tuple[list[Note], Note | None]:
    """The grace notes and the main one. A small note alone is sung if it has a syllable."""
    notes = [note for note in notes if how.get("shared", 1) or not note.shared]
    graces = [note for note in notes if note.grace and note.midi is not None]
    full = [note for note in notes if not note.grace and not note.small]
    small = [note for note in notes if not note.grace and note.small]
    wanted = how.get("small", bool(not full and small and verse in small[0].words))
    return graces, next(iter(small * wanted or full), None)


def _is_tied(before: Note, sung: Target, note: Note, coming: Target) -> bool:
    """Half a tie, as into a second ending, holds unless a new syllable comes."""
    if sung.midi != coming.midi or abs(coming.start_s - sung.end_s) > _TOUCHING_S:
        return False
    return before.tied_on + note.tied_from + (not coming.syllable) >= 2


def _graced(graces: list[Note], main: Note, note: Target, how: Mapping[str, int]) -> list[Target]:
    """An appoggiatura takes half of its note, or two thirds of a dotted one. Other grace notes
    are a singer's to leave out."""
    if not graces or not (grace := graces[0].grace) or not main.length:
        return [note]
    leans, length_s = len(graces) == 1 and not grace.slashed, note.end_s - note.start_s
    manner = how.get("leaning", _Graces.LONG) if leans else how.get("crushed", _Graces.OUT)
    dotted = main.length % 0.375 == 0
    share = {
        _Graces.OUT: 0.0,
        _Graces.QUICK: min(_QUICK_GRACE_S * len(graces) / max(length_s, _TOUCHING_S), 0.5),
        _Graces.PRINTED: grace.length / main.length,
        _Graces.LONG: grace.share or (2 / 3 if dotted else 1 / 2),
    }[_Graces(manner)]
    if not 0 < share < 1:
        return [note]
    starts_s = [note.start_s + length_s * share * n / len(graces) for n in range(len(graces) + 1)]
    pitches = [each.midi or 0.0 for each in graces] + [note.midi]
    spans = zip(pairwise([*starts_s, note.end_s]), pitches, strict=True)
    return [
        Target(a, b, midi, syllable=note.syllable * (not n))
        for n, ((a, b), midi) in enumerate(spans)
    ]
