"""A melody's phrases, cut where a singer would breathe."""

from itertools import pairwise

import numpy as np

from coach.notation import clock
from coach.reference.melody import Melody

_LONGEST_S = 9.0  # heuristic: four slow bars
_FEWEST_NOTES = 3  # heuristic
_LINE_END_S = 2.0  # heuristic: the end of a line of words counts as a rest this long
_CENTRAL = 0.3  # heuristic: how much a cut in the middle is preferred
_LABEL_CHARS = 40  # heuristic: fits a phone's menu


def phrases(melody: Melody) -> list[range]:
    """The notes of each."""
    if melody.lifted:
        firsts = np.unique([note.line for note in melody.notes], return_index=True)[1].tolist()
        return [range(*each) for each in pairwise([*firsts, len(melody.notes)])]
    starts_s, ends_s = melody.starts_s, melody.ends_s
    line_ends = np.array([note.syllable.endswith("\n") for note in melody.notes[:-1]])
    breaths_s = np.diff(starts_s) + starts_s[1:] - ends_s[:-1] + _LINE_END_S * line_ends
    found, waiting = [], [range(len(starts_s))]
    while waiting:
        notes = waiting.pop()
        length_s = ends_s[notes[-1]] - starts_s[notes.start]
        cuts = np.arange(notes.start + _FEWEST_NOTES, notes.stop - _FEWEST_NOTES + 1)
        if not len(cuts) or (length_s <= _LONGEST_S and not line_ends[cuts - 1].any()):
            found.append(notes)
            continue
        off_centre = np.abs((starts_s[cuts] - starts_s[notes.start]) / length_s - 0.5)
        cut = int(cuts[np.argmax(breaths_s[cuts - 1] * (1 - _CENTRAL * off_centre))])
        waiting += [range(cut, notes.stop), range(notes.start, cut)]
    return found


def phrase_label(melody: Melody, notes: range) -> str:
    words = " ".join(
        "".join(
            melody.notes[n].syllable or melody.notes[n].prompt * melody.lifted for n in notes
        ).split()
    )
    words = words if len(words) <= _LABEL_CHARS else f"{words[:_LABEL_CHARS]}…"
    return (
        f"{clock(melody.starts_s[notes.start])}-{clock(melody.ends_s[notes[-1]])} {words}".strip()
    )
