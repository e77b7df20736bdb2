"""Vibrato, and the centre line that listeners hear through it."""

from dataclasses import dataclass

import numpy as np

from coach.arrays import HOP_S, Floats, runs

_TURN_SEMITONES = 0.14  # heuristic: a smaller reversal is jitter
_HALF_CYCLE_S = (0.045, 0.17)  # heuristic: 3 to 11 Hz, wide enough to catch an uneven vibrato
_MAX_SWING_SEMITONES = 4.5  # heuristic: peak to peak; opera reaches 4
_MAX_SWING_RATIO = 2.3  # heuristic: a swing this unlike the last one is a change of note
_MAX_SWING_STEP_SEMITONES = 0.8  # heuristic: likewise
_MIN_HALF_CYCLES = 3  # heuristic


@dataclass(frozen=True, eq=False)
class Vibrato:
    """A run of swings. Turning points are in fractional frames."""

    turns: Floats
    swings_cents: Floats  # peak to peak

    @property
    def cycles_s(self) -> Floats:
        return (self.turns[2:] - self.turns[:-2]) * HOP_S

    @property
    def rate_hz(self) -> float:
        return float(1 / np.median(self.cycles_s))

    @property
    def extent_cents(self) -> float:
        """Either side of the centre."""
        return float(np.median(self.swings_cents) / 2)

    @property
    def unevenness(self) -> float:
        """The spread of the cycle lengths, as a share of their mean."""
        return float(self.cycles_s.std() / self.cycles_s.mean())


def find_vibrato(midi: Floats) -> tuple[Floats, list[Vibrato]]:
    """The pitch with its vibrato taken out, and each vibrato."""
    centre, found = midi.copy(), []
    for first, stop in runs(~np.isnan(midi)):
        piece = midi[first:stop]
        turns = turning_points(piece)
        for chain in _chains(turns, piece[turns]):
            _flatten(piece, chain, centre[first:stop])
            before, at, after = piece[chain - 1], piece[chain], piece[chain + 1]
            exact = chain + 0.5 * (before - after) / (before - 2 * at + after + 1e-9)
            found.append(Vibrato(first + exact, 100 * np.abs(np.diff(at))))
    return centre, found


def turning_points(piece: Floats, least_semitones: float = _TURN_SEMITONES) -> np.ndarray:
    values = piece.tolist()
    turns, high, low, direction = [], 0, 0, 0
    for index, value in enumerate(values):
        high = index if value > values[high] else high
        low = index if value < values[low] else low
        if direction >= 0 and values[high] - value > least_semitones:
            turns.append(high)
            direction, low = -1, index
        elif direction <= 0 and value - values[low] > least_semitones:
            turns.append(low)
            direction, high = 1, index
    return np.array([turn for turn in turns if turn > 0], int)


def _chains(turns: np.ndarray, values: Floats) -> list[np.ndarray]:
    swings, gaps_s = np.abs(np.diff(values)), np.diff(turns) * HOP_S
    fits = (gaps_s >= _HALF_CYCLE_S[0]) & (gaps_s <= _HALF_CYCLE_S[1])
    fits &= swings < _MAX_SWING_SEMITONES
    alike = np.abs(np.diff(np.log(swings))) < np.log(_MAX_SWING_RATIO)
    alike &= np.abs(np.diff(swings)) < np.maximum(_MAX_SWING_STEP_SEMITONES, 0.4 * swings[1:])
    return [
        turns[first : stop + 2]
        for first, stop in runs(fits[:-1] & fits[1:] & alike)
        if stop - first + 1 >= _MIN_HALF_CYCLES
    ]


def _flatten(piece: Floats, chain: np.ndarray, centre: Floats) -> None:
    values = piece[chain]
    middles = np.pad((values[:-2] + 2 * values[1:-1] + values[2:]) / 4, 1, "edge")
    centre[chain[0] : chain[-1] + 1] = np.interp(np.arange(chain[0], chain[-1] + 1), chain, middles)
    # The swing into the first turn and out of the last belongs to the vibrato too.
    reach = round(float(np.diff(chain).mean()))
    for end, step in ((0, -1), (-1, 1)):
        width = abs(values[end] - middles[end])
        for index in range(chain[end] + step, chain[end] + step * (reach + 1), step):
            if not 0 <= index < len(piece) or abs(piece[index] - middles[end]) > 1.2 * width:
                break
            centre[index] = middles[end]
