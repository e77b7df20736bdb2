"""Plants one fault at a known place in a real take. Every amount here is heuristic."""

import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from coach.arrays import HOP_S, Floats, bridge, n_frames, smooth
from coach.audio import effects, psola
from coach.audio.take import Take
from coach.listening.analysis import Analysis
from coach.listening.notes import Note, Phrase
from coach.schema import Region

STRENGTHS = ("subtle", "clear", "gross")
Span = tuple[int, int]
Reshape = Callable[[Take, Analysis, Floats, Floats | None], Floats]


@dataclass(frozen=True)
class Excerpt:
    """A take, and the way that its pitch and timing will be changed."""

    take: Take
    analysis: Analysis
    reshape: Reshape = psola.reshape

    def track(self, span: Span, values: Floats | float, rest: float = 0.0) -> Floats:
        track = np.full(len(self.analysis.frames), rest)
        track[slice(*span)] = values
        return track

    def spread(self, track: Floats) -> Floats:
        return psola.at_samples(track, self.take, self.analysis)

    def bent(self, span: Span, cents: Floats | float) -> Floats:
        return self.reshape(self.take, self.analysis, smooth(self.track(span, cents), 3), None)

    def gained(self, gain_db: Floats) -> Floats:
        return self.take.samples * 10 ** (self.spread(gain_db) / 20)


@dataclass(frozen=True)
class Plant:
    issue: str
    amounts: tuple[float, float, float]  # one for each of `STRENGTHS`
    control: float  # too little to hear, but enough to go through the same processing
    words: str  # with {} for the amount
    places: Callable[[Analysis], Sequence[Span]]
    apply: Callable[[Excerpt, Span, float], Floats]

    def place(self, analysis: Analysis, seed: int = 0) -> Span | None:
        places = self.places(analysis)
        return random.Random(f"{self.issue} {seed}").choice(places) if places else None

    @property
    def resynthesises(self) -> bool:
        return self.apply not in (_fade, _chop, _dull, _squash)

    def version(self, excerpt: Excerpt, span: Span, amount: float) -> Take:
        return excerpt.take.with_samples(self.apply(excerpt, span, amount))

    def truth(self, excerpt: Excerpt, span: Span, amount: float) -> Region:
        """Where the fault lies in the changed take."""
        start_s, end_s = (excerpt.analysis.frames.time_s(frame) for frame in span)
        if self.apply is _rush:
            end_s = start_s + (end_s - start_s) / (1 + amount / 100)
        return Region(start_s=round(max(start_s, excerpt.take.start_s), 3), end_s=round(end_s, 3))


def _of(part: Note | Phrase) -> Span:
    return part.first, part.stop


def _seconds(span: Span) -> Floats:
    return np.arange(span[1] - span[0]) * HOP_S


def _held(least_s: float, analysis: Analysis) -> list[Span]:
    return [_of(note) for note in analysis.notes if note.held and note.duration_s >= least_s]


def _not_already(sign: int, analysis: Analysis) -> list[Span]:
    """Flattening a note that was sharp would mend it."""
    tuned = analysis.tuning.notes if analysis.tuning else []
    opposed = {_of(each.note) for each in tuned if sign * each.error_cents < -20}
    return [span for span in _NOTES(analysis) if span not in opposed]


def _endings(analysis: Analysis) -> list[Phrase]:
    return [p for p in analysis.phrases if p.duration_s >= 2 and analysis.ends_freely(p)]


def _last_seconds(analysis: Analysis) -> list[Span]:
    return [(phrase.stop - n_frames(1.0), phrase.stop) for phrase in _endings(analysis)]


def _last_notes(analysis: Analysis) -> list[Span]:
    notes = [phrase.notes[-1] for phrase in _endings(analysis)]
    return [(max(n.first, n.stop - n_frames(1.0)), n.stop) for n in notes if n.duration_s >= 0.6]


def _passages(length_s: float, least_notes: int, analysis: Analysis) -> list[Span]:
    """Whole notes within one phrase, lasting about `length_s`."""
    spans = []
    for phrase in analysis.phrases:
        for index, note in enumerate(phrase.notes):
            inside = [n for n in phrase.notes[index:] if n.first < note.first + n_frames(length_s)]
            if len(inside) >= least_notes and inside[-1].stop - note.first >= n_frames(
                0.8 * length_s
            ):
                spans.append((note.first, inside[-1].stop))
    return spans


def _all_singing(analysis: Analysis) -> Span:
    return analysis.phrases[0].first, analysis.phrases[-1].stop


def _later_part(analysis: Analysis) -> list[Span]:
    """The tempo must first be set, so the passage is the last two fifths of the notes."""
    notes = analysis.notes
    return [(notes[round(0.6 * len(notes))].first, notes[-1].stop)] if len(notes) >= 16 else []


def _worded(analysis: Analysis) -> list[Span]:
    span = _all_singing(analysis)
    return [span] if analysis.sung_s >= 5 and analysis.has_words(*span) else []


def _long_enough(analysis: Analysis) -> list[Span]:
    return [_all_singing(analysis)] if analysis.sung_s >= 5 and len(analysis.notes) >= 4 else []


def _wobble(excerpt: Excerpt, span: Span, cents: float) -> Floats:
    at_s = _seconds(span)
    return excerpt.bent(span, cents * np.sin(2 * np.pi * (2.8 * at_s + 0.12 * np.sin(5 * at_s))))


def _scoop(excerpt: Excerpt, span: Span, cents: float) -> Floats:
    length_s = min(0.1 + cents / 1100, 0.7 * _seconds(span)[-1])
    return excerpt.bent(
        span, -cents * np.cos(np.pi / 2 * np.clip(_seconds(span) / length_s, 0, 1)) ** 2
    )


def _sag(excerpt: Excerpt, span: Span, cents: float) -> Floats:
    return excerpt.bent(
        span, np.interp(_seconds(span) / _seconds(span)[-1], [0.15, 0.9], [0, -cents])
    )


def _fade(excerpt: Excerpt, span: Span, drop_db: float) -> Floats:
    gain_db = excerpt.track(span, np.linspace(0, -drop_db, span[1] - span[0]))
    gain_db[span[1] : span[1] + n_frames(0.2)] = -drop_db
    return excerpt.gained(smooth(gain_db, 3))


def _breathy(excerpt: Excerpt, span: Span, air_percent: float) -> Floats:
    samples, inside = excerpt.take.samples, excerpt.spread(smooth(excerpt.track(span, 1.0), 5))
    softened = min(air_percent / 25, 0.8) * (effects.low_pass(samples, 1200, 1) - samples)
    return np.asarray(samples + inside * (softened + air_percent / 100 * effects.air(samples)))


def _rush(excerpt: Excerpt, span: Span, percent: float) -> Floats:
    speed = excerpt.track(span, 1 + percent / 100, 1.0)
    return excerpt.reshape(excerpt.take, excerpt.analysis, 0 * speed, speed)


def _chop(excerpt: Excerpt, span: Span, gap_ms: float) -> Floats:
    gain_db = excerpt.track(span, 0.0)
    for note in excerpt.analysis.notes:
        if span[0] <= note.first and note.stop < span[1]:
            gap = min(n_frames(gap_ms / 1000), (note.stop - note.first) // 2)
            gain_db[note.stop - gap : note.stop] = -40
    return excerpt.gained(gain_db)


def _dull(excerpt: Excerpt, span: Span, drop_db: float) -> Floats:
    """Hisses and clicks are turned down, and the vowels left alone."""
    samples, frames = excerpt.take.samples, excerpt.analysis.frames
    treble = frames.level_between_db(3600, 8000) > frames.level_db - 12
    consonant = np.minimum(2 * smooth(1.0 * (np.isnan(excerpt.analysis.midi) | treble), 5), 1)
    cut = 1 - 10 ** (-drop_db * excerpt.spread(consonant) / 20)
    return np.asarray(samples - cut * (samples - effects.low_pass(samples, 1200, 3)))


def _squash(excerpt: Excerpt, span: Span, ratio: float) -> Floats:
    level_db = excerpt.analysis.frames.level_db
    sung_db = np.where(np.isnan(excerpt.analysis.midi) | (level_db < -25), np.nan, level_db)
    gain_db = -(1 - 1 / ratio) * smooth(bridge(sung_db), n_frames(0.12))
    return excerpt.gained(gain_db - np.median(gain_db))


_NOTES = partial(_held, 0.45)  # heuristic: seconds that leave room for a scoop
_LONG_NOTES = partial(_held, 0.7)  # heuristic: seconds that leave room for a wobble
_PASSAGES = partial(_passages, 2.0, 1)  # heuristic: seconds, then notes
_LINES = partial(_passages, 2.5, 4)  # heuristic: enough notes to put gaps between
PLANTS = (
    Plant(
        "flat_notes",
        (30, 50, 70),
        2,
        "one note {} cents flat",
        partial(_not_already, -1),
        lambda b, s, c: b.bent(s, -c),
    ),
    Plant(
        "sharp_notes",
        (30, 50, 70),
        2,
        "one note {} cents sharp",
        partial(_not_already, 1),
        Excerpt.bent,
    ),
    Plant("unsteady_pitch", (25, 50, 80), 2, "a slow wobble of ±{} cents", _LONG_NOTES, _wobble),
    Plant("scooping", (100, 200, 300), 2, "a scoop from {} cents under", _NOTES, _scoop),
    Plant(
        "fading_phrase_ends", (10, 18, 28), 0, "an ending that fades by {} dB", _last_seconds, _fade
    ),
    Plant(
        "sagging_phrase_ends",
        (35, 70, 110),
        2,
        "a last note that sinks {} cents",
        _last_notes,
        _sag,
    ),
    Plant("breathy_tone", (5, 12, 25), 0.1, "a passage with {}% air", _PASSAGES, _breathy),
    Plant("rushing", (12, 25, 40), 0.5, "a passage {}% faster", _later_part, _rush),
    Plant("choppy_line", (60, 120, 180), 0, "gaps of {} ms between notes", _LINES, _chop),
    Plant("weak_consonants", (8, 18, 30), 0, "consonants {} dB down", _worded, _dull),
    Plant("flat_dynamics", (2, 5, 20), 1, "level squashed {} to 1", _long_enough, _squash),
)
