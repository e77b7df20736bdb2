"""A drill as guide tones, on notes that this singer has just sung."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from coach.arrays import HOP_S, Floats, smooth
from coach.audio.take import RATE_HZ, Take
from coach.issues.definition import Event
from coach.issues.finding import Finding
from coach.listening.notes import Phrase
from coach.notation import midi_to_hz
from coach.practice.sing_along.instruments import GUIDE
from coach.practice.sing_along.playback import Cue, SingAlong
from coach.reference.performance import Performance
from coach.wording.cards import easy_midi

_CONTROL_HZ = 200  # how often pitch and level are set
_MAX_PHRASE_NOTES = 10  # heuristic: more are hard to sing back
_SLOWER = 1.8  # about half speed
_BEAT_S = 0.6  # an easy count
_TICK_S = 0.1  # heuristic: anything shorter only marks the beat


@dataclass(frozen=True)
class Tone:
    """A rest has no pitch. `levels` and a second pitch are passed through evenly."""

    pitches: tuple[float, ...]
    length_s: float
    levels: tuple[float, ...] = (1.0,)


def _rest(length_s: float = 0.8) -> Tone:
    return Tone((), length_s)


def _steps(tone: Tone) -> int:
    return max(round(tone.length_s * _CONTROL_HZ), 12)


def to_sing_along(tones: list[Tone]) -> SingAlong:
    """As a loop. A slide's notes are the pitches that it passes through. A tick is no note."""
    cues, at_s = [], 0.0
    for tone in tones:
        length_s = _steps(tone) / _CONTROL_HZ
        edges_s = np.linspace(at_s, at_s + length_s, len(tone.pitches) + 1).tolist()
        for midi, (start_s, end_s) in zip(tone.pitches, pairwise(edges_s), strict=True):
            if length_s > _TICK_S:
                cues.append(Cue(start_s, end_s, float(midi)))
        at_s += length_s
    return SingAlong(render(tones, "guide"), tuple(cues), (0.0, at_s))


def render(tones: list[Tone], name: str) -> Take:
    pieces = []
    for tone in tones:
        count = _steps(tone)

        def through(values: tuple[float, ...], count: int = count) -> Floats:
            return np.interp(np.linspace(0, 1, count), np.linspace(0, 1, len(values)), values)

        level = through(tone.levels) * bool(tone.pitches)
        level[:3] = level[-4:] = 0
        pieces.append((through(tone.pitches or (60.0,)), smooth(level, 5)))
    midi, level = (np.concatenate(track) for track in zip(*pieces, strict=True))
    at = np.arange(len(midi) * RATE_HZ // _CONTROL_HZ) * _CONTROL_HZ / RATE_HZ
    midi, level = (np.interp(at, np.arange(len(track)), track) for track in (midi, level))
    phase = 2 * np.pi * np.cumsum(midi_to_hz(midi)) / RATE_HZ
    wave = sum(weight * np.sin(number * phase) for number, weight in enumerate(GUIDE.overtones, 1))
    return Take(name, np.asarray(0.3 * level * wave, np.float32), len(phase) / RATE_HZ)


def phrase_of(heard: Performance, event: Event) -> Phrase:
    """The one that it begins in, or the nearest."""
    return min(heard.phrases, key=lambda p: max(p.first - event.first, event.first - p.stop))


def _phrase(analysis: Performance, finding: Finding) -> list[tuple[float, float]]:
    """The pitch that was meant, and the time to the next, for the notes round the finding."""
    event, offset = finding.events[0], _offset(analysis)
    if analysis.match:
        at_s, melody = analysis.frames.time_s(event.first), analysis.match.melody
        targets = min(analysis.match.passes, key=lambda p: min(abs(o.start_s - at_s) for o in p))
        nearest = min(range(len(targets)), key=lambda n: abs(targets[n].start_s - at_s))
        chosen = targets[max(nearest - 3, 0) :][: _MAX_PHRASE_NOTES - 2]
        lengths_s = (melody.ends_s - melody.starts_s)[[each.index or 0 for each in chosen]]
        return [
            (each.midi, float(length_s)) for each, length_s in zip(chosen, lengths_s, strict=True)
        ]
    phrase = phrase_of(analysis, event)
    meant = {t.note.first: t.target for t in analysis.tuning.notes} if analysis.tuning else {}
    nearest = min(range(len(phrase.notes)), key=lambda n: abs(phrase.notes[n].first - event.first))
    notes = phrase.notes[max(nearest - _MAX_PHRASE_NOTES // 2, 0) :][:_MAX_PHRASE_NOTES]
    stops = [*(note.first for note in notes[1:]), notes[-1].stop]
    return [
        (meant.get(note.first, round(note.midi - offset)) + offset, (stop - note.first) * HOP_S)
        for note, stop in zip(notes, stops, strict=True)
    ]


def _offset(analysis: Performance) -> float:
    return analysis.tuning.offset_cents / 100 if analysis.tuning else 0.0


def guide_tones(analysis: Performance, finding: Finding) -> list[Tone]:
    offset = _offset(analysis)
    note, easy = (
        round(midi - offset) + offset
        for midi in (finding.events[0].midi, easy_midi(analysis, finding))
    )
    phrase = [(midi, min(length_s, 2.0)) for midi, length_s in _phrase(analysis, finding)]
    before = next((a for (a, _), (b, _) in pairwise(phrase) if abs(b - note) < 0.5), easy)
    parts = {
        "note": [Tone((note,), 2.0)],
        "easy": [Tone((easy,), 4.0)],
        "drone": [Tone((note,), 15.0, (0.6,))],
        "step": [Tone((before,), 1.0), Tone((note,), 1.6)],
        "slide": [Tone((before, before, note, note), 3.0)],
        "siren": [Tone((easy, max(note, easy + 2), easy), 4.0)],
        "short": [Tone((note,), 0.25), _rest(0.45)] * 5,
        "swell": [Tone((easy,), 8 * _BEAT_S, (0.15, 1, 0.15))],
        "melt": [Tone((note,), 4 * _BEAT_S, (1, 1, 1, 1, 0))],
        "count": [Tone((easy,), 0.08), _rest(_BEAT_S - 0.08)] * 4,
        "slow phrase": [Tone((midi,), _SLOWER * length_s) for midi, length_s in phrase],
        "phrase": [Tone((midi,), length_s) for midi, length_s in phrase],
        "chant": [Tone((easy,), length_s) for _, length_s in phrase],
        "arch": [
            Tone((midi,), length_s, (0.3 + 0.7 * float(np.sin(np.pi * (n + 0.5) / len(phrase))),))
            for n, (midi, length_s) in enumerate(phrase)
        ],
    }
    names = finding.drill.tones if finding.drill else ()
    return [tone for name in names for tone in (*parts[name], _rest())]
