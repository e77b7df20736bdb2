"""The class list against the takes: who has not handed in, and whose take is still in doubt."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace

from coach.practice.classroom.book import Book
from coach.practice.classroom.matching import placed
from coach.practice.classroom.names import same_name, told_apart, unnumbered
from coach.practice.classroom.platforms import Origin, is_laid_out
from coach.practice.classroom.table import Row, in_order
from coach.practice.journal.class_lists import ClassList, Student
from coach.practice.journal.inbox import Inbox


def called(listed: ClassList, rows: Iterable[Row]) -> list[Row]:
    """With a row for each who has not handed in, and a mark on each who is not on the list."""
    marked = [
        replace(row, is_unlisted=bool(listed.students) and not listed.named(row.student))
        for row in rows
    ]
    return in_order([*marked, *not_handed_in(listed, (row.student for row in marked))])


def not_handed_in(listed: ClassList, came: Iterable[str]) -> list[Row]:
    present = {name.casefold() for name in came}
    absent = (each.name for each in listed.students if each.name.casefold() not in present)
    return [Row(name, "", state="not handed in") for name in absent]


def change_students(
    book: Book, inbox: Inbox, change: Callable[[Sequence[Student]], list[Student]]
) -> None:
    """The takes that were not on the list are then matched to whoever is new on it."""
    with book.held_still():
        before = book.listed()
        book.change_list(lambda own: setattr(own, "students", change(own.students)))
        listed, filed, waiting = book.listed(), book.filed(), inbox.files()
        every = [Origin(e.sheet.handed_in_as, e.student, e.sheet.sender) for e in filed]
        every += [Origin(each.file, each.student, each.sender) for each in waiting]
        names = _rematched(every, before, listed)
        for each, name in zip(filed, names, strict=False):
            if name != each.student:
                book.journal.move([each.take], singer=name, misfiled=True)
        for file, name in zip(waiting, names[len(filed) :], strict=True):
            if name != file.student:
                inbox.change(file, student=name)


def _rematched(every: Sequence[Origin], before: ClassList, listed: ClassList) -> list[str]:
    def bare(each: Origin) -> Origin:
        name = unnumbered(each.name)
        is_known = any(same_name(name, student.listed) for student in listed.students)
        is_given = each.sender.startswith(("phone ", "link ")) or is_laid_out([each.file])
        return each._replace(name=name, is_stated=is_known or is_given)

    loose = [each for each in every if not before.named(each.name)]
    held = [(each.sender, each.name) for each in every if before.named(each.name)]
    matched = dict(zip(loose, placed(list(map(bare, loose)), listed.students, held), strict=True))
    # A take that was not a student's stays so: it may be a namesake's, who has left the list.
    old = {(each.id, each.sender) for each in before.students}
    new = {each.name for each in listed.students if (each.id, each.sender) not in old}
    # One that is in doubt must not pass for a listed student just by its name.
    alike = sorted({each.name for each in loose if listed.named(each.name)})
    in_use = [each.name for each in every] + [each.name for each in listed.students]
    apart = dict(zip(alike, told_apart(list(map(unnumbered, alike)), in_use), strict=True))
    return [
        matched[each] if matched.get(each) in new else apart.get(each.name, each.name)
        for each in every
    ]


def answer(book: Book, inbox: Inbox, answers: Mapping[str, str]) -> None:
    """By each name that is not on the list, the student who it is; or itself, to be added."""

    def add(listed: ClassList) -> None:
        new = (name for name, whose in answers.items() if whose == name and not listed.named(name))
        listed.students += [Student(name=name, listed=unnumbered(name)) for name in new]

    with book.held_still():
        book.change_list(add)
        for each in book.filed():
            if answers.get(each.student, each.student) != each.student:
                book.journal.move([each.take], singer=answers[each.student], misfiled=True)
        for file in inbox.files():
            inbox.change(file, student=answers.get(file.student, file.student))
