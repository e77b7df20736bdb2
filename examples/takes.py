"""Example takes, synthesised on demand. Each is one public-domain tune with one planted fault."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache

from coach.audio.take import RATE_HZ, Samples, Take
from examples.voice import Sung, sing

_BEAT_S = 0.5  # 120 beats a minute
_REST_S = 0.5  # heuristic: a breath between lines
# "Twinkle, twinkle, little star": semitones above the key note, and each syllable's vowel.
_LINES = (
    ((0, 0, 7, 7, 9, 9, 7), "ioioioa"),
    ((5, 5, 4, 4, 2, 2, 0), "aaoeoua"),
    ((7, 7, 5, 5, 4, 4, 2), "aaoeeoa"),
    ((7, 7, 5, 5, 4, 4, 2), "aaaoiea"),
)
_ARCH_DB = (-6.0, -4.0, -1.0, 0.0, 0.0, -1.5, -3.0)  # heuristic: each line swells and falls
_LINE_DB = (-2.0, -4.0, 0.0, -6.0)  # heuristic: the lines differ in level
LINE_NOTES = len(_ARCH_DB)


def tune(key_midi: float = 57.0) -> list[Sung]:
    """The tune, well sung."""
    notes = []
    for (steps, vowels), line_db in zip(_LINES, _LINE_DB, strict=True):
        for index, (step, vowel, arch_db) in enumerate(zip(steps, vowels, _ARCH_DB, strict=True)):
            last = index == LINE_NOTES - 1
            notes.append(
                Sung(
                    key_midi + step,
                    _BEAT_S * (3 if last else 1),
                    rest_s=_REST_S if last else 0.0,
                    vowel=vowel,
                    level_db=line_db + arch_db,
                    tilt_db=2.0,
                    consonant_db=-14.0,
                    vibrato_cents=35.0 if last else 0.0,
                )
            )
    return notes


def _flat(index: int, note: Sung) -> Sung:
    return replace(note, midi=note.midi - 0.45) if index in (4, 5, 14) else note


def _sagging(index: int, note: Sung) -> Sung:
    return replace(note, sag_cents=70.0, vibrato_cents=0.0) if index in (6, 20, 27) else note


def _scooping(index: int, note: Sung) -> Sung:
    return replace(note, scoop_cents=280.0) if index % LINE_NOTES in (2, 6) else note


def _breathy(index: int, note: Sung) -> Sung:
    return replace(note, noise_db=-14.0, tilt_db=-5.0) if index >= 2 * LINE_NOTES else note


@dataclass(frozen=True)
class Example:
    title: str
    issue: str  # what was planted; the coach is never told
    key_midi: float
    plant: Callable[[int, Sung], Sung]

    def take(self) -> Take:
        samples = _sung(self).copy()
        return Take(f"Synthetic example: {self.title.lower()}", samples, len(samples) / RATE_HZ)


@cache
def _sung(example: Example) -> Samples:
    return sing([example.plant(index, note) for index, note in enumerate(tune(example.key_midi))])


EXAMPLES = (
    Example("Flat notes", "flat_notes", 60, _flat),
    Example("Sagging endings", "sagging_phrase_ends", 48, _sagging),
    Example("Scooping", "scooping", 57, _scooping),
    Example("Breathy tone", "breathy_tone", 62, _breathy),
)
