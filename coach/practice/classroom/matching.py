"""Which student of the class list a take belongs to. Where there is any doubt it belongs to none,
and gets a name that is not on the list, so that the teacher is asked."""

import re
from collections.abc import Iterable, Sequence
from difflib import SequenceMatcher
from pathlib import PurePosixPath

from coach.practice.classroom.names import (
    is_part_of_another,
    name_keys,
    same_name,
    told_apart,
    unnumbered,
)
from coach.practice.classroom.platforms import Origin, beside_a_dash
from coach.practice.journal.class_lists import Student

_ALIKE = 0.75  # heuristic: of two spellings, the share in common that makes one worth offering
# What a school adds to an account's name: "(Student)", or a form such as 7B. Not a counter.
_ADDED = re.compile(r"[(\[][^\d)\]]+[)\]]|\b[0-9]{1,2}[A-Za-z]\b")


def placed(
    new: Sequence[Origin],
    students: Sequence[Student] = (),
    held: Sequence[tuple[str, str]] = (),
    taken: Iterable[str] = (),
) -> list[str]:
    """A name for each. `held` has the sender and the student of the takes that are in. One
    sender's files go together, and no others join unless the list says so."""
    settled = {e.sender for e in new if _by_id(e, students)} | {sender for sender, _ in held}
    names = [_as_before(each, students, held) for each in new]
    claims = [*held, *((each.sender, name) for each, name in zip(new, names, strict=True))]
    names = [
        name if each.sender in settled or not _has_rival(each.sender, name, claims) else ""
        for each, name in zip(new, names, strict=True)
    ]
    unknown = {e.sender or n: e.name for n, e in enumerate(new) if not names[n]}
    in_use = [*taken, *(each.name for each in students), *(name for _, name in held)]
    apart = dict(zip(unknown, told_apart(list(unknown.values()), in_use), strict=True))
    return [names[n] or apart[each.sender or n] for n, each in enumerate(new)]


def on_the_list(origin: Origin, students: Sequence[Student]) -> str:
    """The student whose id or name it has, if that is one for certain."""
    return _by_id(origin, students) or _by_name(origin, students)


def _as_before(origin: Origin, students: Sequence[Student], held: Sequence[tuple[str, str]]) -> str:
    """A take that she moved, such as a brother's, does not draw the sender's later ones along."""
    own = on_the_list(origin, students)
    before = {name for sender, name in held if sender and sender == origin.sender}
    if len(before) == 1 and not (own and any(each.name in before for each in students)):
        return before.pop()
    return own if own in before or not before else ""


def likely(name: str, file: str, students: Sequence[Student]) -> list[Student]:
    """Those to offer first, the likeliest leading."""
    own = name_keys(unnumbered(name))
    near, joined = {*own, *name_keys(_without_ending(file))}, "".join(own)

    def likeness(student: Student) -> float:
        keys = name_keys(student.listed)
        orders = ("".join(keys[n:] + keys[:n]) for n in range(len(keys)))
        spelling = max((SequenceMatcher(None, joined, e).ratio() for e in orders), default=0)
        shared = sum(len(key) > 1 and key in near for key in keys)
        return shared + spelling if shared or spelling >= _ALIKE else 0

    return sorted(filter(likeness, students), key=likeness, reverse=True)


def _without_ending(file: str) -> str:
    return file.removesuffix(PurePosixPath(file).suffix)


def _by_id(origin: Origin, students: Sequence[Student]) -> str:
    """A school's own numbers can look like a platform's, so the name must not speak against it."""
    own = [each for each in students if origin.sender and each.sender == origin.sender]
    is_anonymous = origin.sender.partition(" ")[2] in origin.name.split()
    return own[0].name if len(own) == 1 and (is_anonymous or likely(origin.name, "", own)) else ""


def _by_name(origin: Origin, students: Sequence[Student]) -> str:
    fits = [each for each in students if same_name(each.listed, origin.name)]
    fits = fits or [e for e in students if same_name(e.listed, _ADDED.sub(" ", origin.name))]
    if not origin.is_stated:
        ends = beside_a_dash(origin.file)
        fits += [e for e in students if e not in fits and any(same_name(e.listed, n) for n in ends)]
        # A whole name may stand among other words, but then no other student's may.
        words = set(name_keys(_without_ending(origin.file)))
        keys = {each.id: set(name_keys(each.listed)) for each in students}
        fits += [
            e for e in students if e not in fits and len(keys[e.id]) > 1 and keys[e.id] <= words
        ]
        fits = [each for each in fits if not any(keys[each.id] < keys[e.id] for e in fits)]
    if len(fits) != 1:
        return ""
    student, others = fits[0], [each.listed for each in students if each is not fits[0]]
    if is_part_of_another(student.listed, others) or is_part_of_another(origin.name, others):
        return ""
    # Canvas's ids last, so another id is another person. Moodle's change with the assignment.
    is_another = _kind(origin.sender) == _kind(student.sender) == "canvas"
    return "" if is_another else student.name


def _has_rival(sender: str, name: str, claims: Iterable[tuple[str, str]]) -> bool:
    """Two people on one platform; or, since anyone can type a name, a phone and anyone else."""
    others = (other for other, whose in claims if whose == name and other != sender)
    return bool(sender) and any(_kind(sender) in ("phone", _kind(each)) for each in others)


def _kind(sender: str) -> str:
    return sender.partition(" ")[0]
