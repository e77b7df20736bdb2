"""What to ask for next at one line: less help after a right try, more after three wrong ones."""

from collections.abc import Sequence
from itertools import takewhile

from coach.practice.journal.tries import Guide, Try
from coach.practice.lessons.lines import FEWEST_NOTES, Notes
from coach.practice.lessons.marks import MISSES, is_right, key_of
from coach.practice.lessons.song_map import Standing
from coach.practice.lessons.tasks import Task

FAILURES = 3  # in a row, before a task is made easier
_MOST_TRIES = 12  # at one line in a day; heuristic: more would tire the voice
_PIECE, _SLOW, _VOICE, _NOTE, _ALONE = range(5)
_RUNGS: tuple[tuple[Guide, str], ...] = (
    ("voice", "Just this piece, slowly."),
    ("voice", "Slowly, with the guide."),
    ("voice", "With the guide."),
    ("note", "You get only the first note."),
    ("none", "On your own."),
)


def tries_at(notes: Notes, tries: Sequence[Try], *, or_piece: bool) -> list[Try]:
    keys = {key_of(note) for note in notes if note.sure}
    own = (each for each in tries if not each.is_whole and {m[:2] for m in each.marks} <= keys)
    return [each for each in own if or_piece or len(each.marks) == len(keys)]


def next_task(
    title: str, notes: Notes, known: Standing, tries: Sequence[Try], *, is_join: bool
) -> Task | None:
    """`tries` are those of this sitting. None if the line is best left until another day."""

    def task(rung: int, own: Notes = notes, *, has_failed: bool = False) -> Task:
        guide, how = _RUNGS[rung]
        return Task(title, how, own, guide, rung <= _SLOW, guide == "voice" or has_failed)

    if not tries:
        was_right = any(each.is_right for each in known.attempts)
        return task(_ALONE if known.good_days or is_join else _NOTE if was_right else _VOICE)
    if len(tries) >= _MOST_TRIES:
        return None
    last, keys = tries[-1], [key_of(note) for note in notes]
    asked = notes[keys.index(last.marks[0][:2]) : keys.index(last.marks[-1][:2]) + 1]
    rung = _rung(last, notes)
    if was_right_at(last):
        return task(min(rung + 1, _ALONE))
    same = takewhile(lambda t: _asked(t) == _asked(last) and not was_right_at(t), tries[::-1])
    if len(list(same)) < FAILURES:
        return task(rung, asked if rung == _PIECE else notes, has_failed=True)
    if rung > _SLOW:
        return task(rung - 1, has_failed=True)
    piece = None if is_join else _smaller(asked, last)
    return task(_PIECE, piece) if piece else None


def was_right_at(tried: Try) -> bool:
    return is_right([mark.status for mark in tried.marks])


def _asked(tried: Try) -> object:
    return tried.guide, tried.slow, [mark[:2] for mark in tried.marks]


def _rung(tried: Try, notes: Notes) -> int:
    if len(tried.marks) < sum(note.sure for note in notes):
        return _PIECE
    return _SLOW if tried.slow else {"voice": _VOICE, "note": _NOTE, "none": _ALONE}[tried.guide]


def _smaller(notes: Notes, failed: Try) -> Notes | None:
    """About half of it, round the first note that went wrong."""
    n_notes = len(failed.marks)
    if n_notes <= FEWEST_NOTES:
        return None
    size = max((n_notes + 1) // 2, FEWEST_NOTES)
    miss = next((n for n, mark in enumerate(failed.marks) if mark.status in MISSES), 0)
    first = min(max(miss - size // 2, 0), n_notes - size)
    sure = [index for index, note in enumerate(notes) if note.sure]
    return notes[sure[first] : sure[first + size - 1] + 1]
