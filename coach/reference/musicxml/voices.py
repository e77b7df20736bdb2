"""Parts each staff into lines, whether its voices have their own stems or share chords."""

from bisect import bisect_left
from collections import defaultdict
from dataclasses import dataclass, replace
from statistics import fmean

from coach.reference.musicxml.written import Chord, Note

_MAX_VOICES = 4  # on a staff, or in a chord: as many as notation programs offer
_RARE = 0.25  # heuristic: a line with less of its own than this is another's variant
_EPSILON = 1e-6

_Chords = list[list[Note]]  # each from its highest full-sized note down, then any small ones


@dataclass(frozen=True)
class Voice:
    notes: list[Note]  # a small note shares its place with the one that it may replace
    polyphony: float
    rare: bool


def find_voices(chords: list[Chord]) -> list[Voice]:
    """From the top staff's highest line to the bottom staff's lowest."""
    staves: dict[str, dict[str, _Chords]] = defaultdict(lambda: defaultdict(list))
    for chord in chords:
        words = {verse: text for note in chord.notes for verse, text in note.words.items()}
        notes = sorted(chord.notes, key=lambda note: (note.small, -(note.midi or 0)))
        worded = notes if len(notes) == 1 else [replace(note, words=words) for note in notes]
        staves[chord.staff][chord.voice].append(worded)
    return [voice for staff in sorted(staves) for voice in _lines([*staves[staff].values()])]


def _full(chord: list[Note]) -> list[Note]:
    return [note for note in chord if note.midi is not None and not note.small]


def _lines(voices: list[_Chords]) -> list[Voice]:
    pitched = [v for v in voices if any(chord[0].midi is not None for chord in v)]
    pitched.sort(key=lambda voice: -sum(chord[0].length for chord in voice if _full(chord)))
    if not pitched:
        return []
    main, *others = (_full_sized(voice) for voice in pitched[:_MAX_VOICES])
    usual: dict[int, float] = {chord[0].bar: 0.0 for chord in main}
    for bar, pitches in _by_bar(main).items():
        usual[bar] = fmean(pitches)
    placed, lenders = [], [list(chord) for chord in main]
    for voice, original in zip(others, pitched[1:], strict=False):
        gaps = [fmean(own) - usual[bar] for bar, own in _by_bar(voice).items() if usual.get(bar)]
        above = fmean(gaps or [0.0])
        filled = _filled(voice, lenders, is_above=above > 0)
        is_cue = voice is not original
        own = sum(not chord[0].shared for chord in filled) / len(filled)
        placed.append((is_cue, -above, _layers(filled, is_cue or own < _RARE)))
    placed.insert(0, (False, 0.0, _layers(lenders, rare=False)))
    return [line for *_, lines in sorted(placed, key=lambda each: each[:2]) for line in lines]


def _by_bar(voice: _Chords) -> dict[int, list[float]]:
    pitches = defaultdict(list)
    for note, *_ in voice:
        if note.midi is not None:
            pitches[note.bar].append(note.midi)
    return pitches


def _full_sized(voice: _Chords) -> _Chords:
    """A voice that is all in small notes, such as a descant, is sung whole or not at all."""
    if any(map(_full, voice)):
        return voice
    return [[replace(note, small=False) for note in chord] for chord in voice]


def _filled(voice: _Chords, lenders: _Chords, *, is_above: bool) -> _Chords:
    """Where a voice has neither notes nor rests, it takes its side of the main voice's chords."""
    own = sorted(voice, key=lambda chord: (chord[0].bar, chord[0].at))
    starts, borrowed = [(chord[0].bar, chord[0].at) for chord in own], []
    for chord in lenders:
        note = chord[0]
        at = bisect_left(starts, (note.bar, note.at + max(note.length - _EPSILON, _EPSILON)))
        before = own[at - 1][0] if at else None
        if before and before.bar == note.bar and before.at + before.length > note.at + _EPSILON:
            continue
        if len(full := _full(chord)) > 1:
            chord.remove(taken := full[0 if is_above else -1])
            borrowed.append([taken])
        else:
            borrowed.append([replace(note, shared=True)])
    return sorted(own + borrowed, key=lambda chord: (chord[0].bar, chord[0].at))


def _layers(voice: _Chords, rare: bool) -> list[Voice]:
    """A line for each note of its chords. Where a chord is thinner, lines join."""
    fulls = [_full(chord) for chord in voice]
    depths = [len(full) for full in fulls if full] or [1]
    lines = []
    for layer in range(deepest := min(max(depths), _MAX_VOICES)):
        # Inner lines count from the top, and the last is always the lowest note.
        depth = -1 if layer == deepest - 1 > 0 else layer
        needs = 1 if layer == 0 else 2 if depth == -1 else layer + 2
        notes = []
        for chord, full in zip(voice, fulls, strict=True):
            notes.append(full[min(depth, len(full) - 1)] if full else chord[0])
            notes += [each for each in chord if full and each.small][:1]
        seldom = sum(each >= needs for each in depths) < _RARE * len(depths)
        lines.append(Voice(notes, fmean(depths), rare or seldom))
    return lines
