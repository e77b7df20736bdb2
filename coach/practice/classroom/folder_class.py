"""A class as `vocal-coach class` sees it: a folder or a zip, a class list, and no journal."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from coach.errors import CoachError
from coach.practice.classroom.gathering import Gathered, check_room
from coach.practice.classroom.matching import likely, placed
from coach.practice.classroom.platforms import FEEDBACK, feedback_names, is_run_together, origins
from coach.practice.journal.class_lists import ClassList
from coach.practice.journal.inbox import Packed
from coach.storage import writing


@dataclass(frozen=True)
class Handed:
    file: str
    path: Path
    student: str
    person: str  # the same for one student's files, where that is known
    sender: str
    is_unlisted: bool = False
    error: str = ""


def handed_in(gathered: Gathered, title: str, listed: ClassList, scratch: Path) -> list[Handed]:
    """What is in a zip is unpacked into `scratch`, under numbers."""
    check_room(gathered.takes, scratch)
    files = [file for file, _ in gathered.takes]
    found = origins(files, title, listed=[each.listed for each in listed.students])
    names = placed(found, listed.students) if listed.students else [each.name for each in found]
    takes: list[Handed] = []
    for origin, name, (file, source) in zip(found, names, gathered.takes, strict=True):
        path = source if isinstance(source, Path) else scratch / str(len(takes))
        person = f"listed {name}" if listed.named(name) else origin.sender
        is_unlisted = bool(listed.students) and not listed.named(name)
        takes.append(Handed(file, path, name, person, origin.sender, is_unlisted))
        if isinstance(source, Packed):
            try:
                with writing(path):
                    path.write_bytes(source.read())
            except CoachError as error:
                takes[-1] = replace(takes[-1], error=str(error))
    return takes


def remarks(gathered: Gathered, takes: Sequence[Handed], listed: ClassList) -> Iterator[str]:
    yield from (f"Skipped {file}: it is {what}." for file, what in gathered.skipped.items())
    if not listed.students and any(is_run_together(e.student, e.sender) for e in takes):
        yield "Canvas runs names together. For the real ones, give its gradebook as --class-list."
    for each in (each for each in takes if each.is_unlisted):
        names = [student.name for student in likely(each.student, each.file, listed.students)]
        perhaps = f" It may be {' or '.join(names[:3])}." * bool(names)
        yield (
            f"Whose is {each.file}?{perhaps} Its page is under the name {each.student}. Give the "
            "file a student's full name, or answer on the Class page."
        )


def going_back(takes: Sequence[Handed], pages: Sequence[str]) -> dict[str, dict[str, str]]:
    """For each platform that takes feedback, the page that goes under each name."""
    done = [
        ((each.file, each.sender), page) for each, page in zip(takes, pages, strict=True) if page
    ]
    found = {}
    for platform in FEEDBACK:
        names = feedback_names(platform, [take for take, _ in done])
        if own := {name: page for name, (_, page) in zip(names, done, strict=True) if name}:
            found[platform] = own
    return found
