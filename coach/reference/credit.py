"""A song's marks for pitch and rhythm, from 0 to 100. Every note earns a share of its credit.

The model of `grading` knows only pass from fail, so it gives all fair singers of a song the same.
"""

import numpy as np

from coach.arrays import Floats, windows
from coach.reference.matching import Match, Outcome
from coach.reference.melody import Line

_HALF_CREDIT_CENTS = 70.0  # follows the MAST experts' grades best, at 0.81
# MAST takes graded "completely off" earn the middle credit; a flawless line earns the last.
_PITCH_MARKS = ((0.0, 0.48, 0.99), (0.0, 6.0, 100.0))
_HALF_CREDIT_SLIP = 0.35  # heuristic: the log of time taken over time due
_RHYTHM_MARKS = ((0.0, 0.45, 0.98), (0.0, 6.0, 100.0))  # heuristic: another song earns the middle
_WEIGHTY_S = 1.0  # heuristic: a shorter note counts for less
_TIME_FLOOR_S = 0.15  # heuristic: steadies the ratio of two short times
_PACE_GAPS = 13  # heuristic: these set the local tempo
_BREATH_S = 0.25  # heuristic: after a longer gap, a singer comes in when they like
_EXTRA_WEIGHT = 0.5  # heuristic: of a note that is not in the tune


def _credit(errors: Floats, half: float) -> Floats:
    return np.asarray(1 / (1 + (errors / half) ** 2))


def _in_tune(line: Line, outcome: Outcome) -> float:
    """All through the note, so that one which is found late, or lost again, earns less."""
    if outcome.error_cents is None:
        return 0.0
    note = outcome.note
    about = 100 * (line.centre[note.first : note.stop] - note.midi) if note else np.zeros(1)
    return float(np.nanmean(_credit(outcome.error_cents + about, _HALF_CREDIT_CENTS)))


def pitch_mark(line: Line, match: Match) -> float:
    written_s = (match.melody.ends_s - match.melody.starts_s)[[o.index or 0 for o in match.targets]]
    weights = np.minimum(written_s, _WEIGHTY_S)
    extra = _EXTRA_WEIGHT * sum(min(o.end_s - o.start_s, _WEIGHTY_S) for o in match.extras)
    earned = weights @ [_in_tune(line, each) for each in match.targets]
    return float(np.interp(earned / (weights.sum() + extra), *_PITCH_MARKS))


def rhythm_mark(match: Match) -> float:
    credits = [0.0 for each in match.targets if each.status == "missed"]
    for outcomes in match.passes:
        started = [each for each in outcomes if each.note]
        if len(started) < 2:
            continue
        starts_s, ends_s = np.array([(each.start_s, each.end_s) for each in started]).T
        taken_s = np.diff(starts_s)
        written_s = np.diff(match.melody.starts_s[[each.index or 0 for each in started]])
        due_s = written_s * np.median(windows(taken_s / written_s, _PACE_GAPS), axis=1)
        slips = np.log((taken_s + _TIME_FLOOR_S) / (due_s + _TIME_FLOOR_S))
        waited = (starts_s[1:] - ends_s[:-1] > _BREATH_S) & (slips > 0)
        credits += _credit(slips[~waited], _HALF_CREDIT_SLIP).tolist()
    return float(np.interp(np.mean(credits or [0.0]), *_RHYTHM_MARKS))
