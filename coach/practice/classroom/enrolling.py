"""Puts people on a class list, each under a name that is theirs alone."""

from collections.abc import Iterable, Sequence

from coach.practice.classroom.list_files import Person, check_size
from coach.practice.classroom.names import same_name, told_apart
from coach.practice.journal.class_lists import Student
from coach.practice.journal.database import DEFAULT_SINGER
from coach.practice.journal.rows import tidy_name


def enrolled(
    students: Sequence[Student], people: Iterable[Person], earlier: Sequence[Student] = ()
) -> list[Student]:
    """Whoever is on the list stays, and is not added twice. Students of `earlier` lists keep the
    names that the journal knows them by, and a stranger of the same name gets another."""
    found, unclaimed = [each.model_copy() for each in students], list(range(len(students)))
    for person in people:
        alike = (at for at in unclaimed if _may_be(found[at], person))
        if (at := min(alike, key=lambda n: not _is(found[n], person), default=None)) is not None:
            unclaimed.remove(at)
            found[at].email = person.email or found[at].email
            found[at].sender = person.sender or found[at].sender
            continue
        listed = tidy_name(person.name, "student")
        name = next((each.name for each in earlier if _is(each, person)), listed)
        strangers = (e.name for e in earlier if _are_two(e, person) and name == listed)
        taken = [DEFAULT_SINGER, *(each.name for each in found)]
        taken += [] if any(_is(each, person) for each in earlier) else strangers
        (name,) = told_apart([name], taken)
        found.append(Student(name=name, listed=listed, email=person.email, sender=person.sender))
    check_size(len(found))
    return found


def copied(students: Iterable[Student]) -> list[Student]:
    """For another assignment, where their links and Moodle's ids are new."""
    return [
        Student(
            name=each.name,
            listed=each.listed,
            email=each.email,
            sender="" if each.sender.startswith("moodle") else each.sender,
        )
        for each in students
    ]


def _marks(student: Student, person: Person) -> list[bool]:
    """Whether they agree, for each lasting mark that both have."""
    marks = [student.email == person.email] * bool(student.email and person.email)
    are_canvas = student.sender.startswith("canvas") and person.sender.startswith("canvas")
    return marks + [student.sender == person.sender] * are_canvas


def _are_two(student: Student, person: Person) -> bool:
    return not all(_marks(student, person))


def _may_be(student: Student, person: Person) -> bool:
    is_alike = same_name(student.listed, person.name) or student.name == person.name
    return is_alike and not _are_two(student, person)


def _is(student: Student, person: Person) -> bool:
    return _may_be(student, person) and bool(_marks(student, person))
