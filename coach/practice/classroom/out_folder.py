"""The folder that `vocal-coach class` fills, run after run. A hidden list says whose each page is,
so that a name never passes to another student, and only an untouched output is replaced."""

import hashlib
import os
import threading
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import count
from pathlib import Path
from tempfile import TemporaryFile

from pydantic import BaseModel

from coach.errors import CoachError
from coach.practice.classroom.names import file_stems, told_apart
from coach.storage import write_whole, writing

SPREADSHEET = "class.csv"
EARLIER = "earlier-pages"
_LIST = ".vocal-coach-class.json"


class _Student(BaseModel):
    """The folder may be passed on, so it holds checksums and no paths."""

    name: str
    guess: str  # from the file's name, before it was told apart
    place: str  # of the take
    sound: str  # of the take's name and bytes, which outlast moving its folder
    sender: str = ""  # of whoever handed it in, where that is known
    page: str = ""


class _List(BaseModel):
    students: list[_Student] = []  # also those who are gone
    written: dict[str, str] = {}  # each output's checksum, by its name


def outputs_in(out: Path) -> list[Path]:
    """What is no take, when the takes are in the same folder."""
    return [
        out,
        out / EARLIER,
        *out.glob("class*.csv"),
        *out.glob("*.html"),
        *out.glob("for-*.zip"),
    ]


def _checksum(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _checksum_of(path: Path) -> str:
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                return hashlib.file_digest(file, "sha256").hexdigest()
    return ""


class OutFolder:
    """`remarks` gathers what the teacher should hear."""

    def __init__(
        self,
        folder: Path,
        files: Mapping[str, Path],
        guesses: Sequence[str],
        senders: Sequence[str] = (),
    ) -> None:
        """Files of one sender are one student's."""
        self._folder, self._lock, self.remarks = folder, threading.Lock(), list[str]()
        try:
            folder.mkdir(parents=True, exist_ok=True)
            TemporaryFile(dir=folder).close()
            stored = (folder / _LIST).read_bytes() if (folder / _LIST).exists() else b"{}"
            self._list = _List.model_validate_json(stored)
        except OSError as error:
            raise CoachError(f"{folder} cannot be used as a folder: {error.strerror}.") from None
        except ValueError:
            raise CoachError(
                f"{folder / _LIST}, which says whose each page is, is damaged. Name another --out."
            ) from None
        now = [
            _Student(
                name=guess,
                guess=guess,
                place=_checksum(os.fsencode(path.parent.resolve() / path.name)),
                sound=_checksum(f"{file} {_checksum_of(path)}".encode()),
                sender=sender and _checksum(sender.encode(errors="replace")),
            )
            for (file, path), guess, sender in zip(
                files.items(), guesses, senders or [""] * len(files), strict=True
            )
        ]
        self._sounds = [each.sound for each in now]
        self._students = self._recognised(now)
        self._stems = file_stems(self.names)  # now, since reviews end in any order
        self._done: set[str] = set()

    @property
    def names(self) -> list[str]:
        return [each.name for each in self._students]

    def write_page(self, index: int, content: bytes) -> str:
        """Gives the page's name."""
        student = self._students[index]
        with self._lock:
            if student.sound != self._sounds[index]:  # the page may be all that is left of a take
                self._put_away(student.page, "its take has changed")
            if not (student.page and self._is_free(student.page, content)):
                others = {each.page.casefold() for each in self._list.students}
                student.page = self._free_name(self._stems[index], ".html", content, others)
            student.sound = self._sounds[index]
            self._write(student.page, content)
            self._done.add(student.page)
        return student.page

    def finish(self, spreadsheet: bytes) -> str:
        """Gives the spreadsheet's name."""
        name = self._free_name(Path(SPREADSHEET).stem, ".csv", spreadsheet, set())
        self._write(name, spreadsheet)
        for each in self._list.students:
            if each.page not in self._done:
                is_here = any(each is own for own in self._students)
                other = "is under another name" if each.sound in self._sounds else "is gone"
                self._put_away(each.page, f"its take {'failed' if is_here else other}")
        return name

    def write_zip(self, stem: str, pieces: Iterable[bytes]) -> str:
        """Gives its name."""
        name = self._free_name(stem, ".zip", b"", set())
        self._write(name, pieces)
        return name

    def _recognised(self, now: list[_Student]) -> list[_Student]:
        """Each as the list has them, or else added to it under a name that nobody has had."""
        left, found = list(self._list.students), dict[int, _Student]()
        for mark in ("sound", "place"):
            for index, each in enumerate(now):
                same = (
                    old
                    for old in left
                    if old.guess == each.guess and getattr(old, mark) == getattr(each, mark)
                )
                if index not in found and (old := next(same, None)):
                    left.remove(old)
                    found[index], old.place, old.sender = old, each.place, each.sender
        new = [each for index, each in enumerate(now) if index not in found]
        taken = [each.name for each in self._list.students]
        names: dict[object, str] = {e.sender: e.name for e in self._list.students if e.sender}
        keys = [each.sender or index for index, each in enumerate(new)]
        guesses = {key: e.guess for key, e in zip(keys, new, strict=True) if key not in names}
        names |= zip(guesses, told_apart(list(guesses.values()), taken), strict=True)
        for key, each in zip(keys, new, strict=True):
            each.name = names[key]
        self._list.students += new
        return [found.get(index, each) for index, each in enumerate(now)]

    def _is_ours(self, name: str) -> bool:
        path = self._folder / name
        is_here = Path(name).name == name and not path.is_symlink() and os.access(path, os.W_OK)
        return is_here and _checksum_of(path) == self._list.written.get(name)

    def _is_free(self, name: str, content: bytes) -> bool:
        path = self._folder / name
        if Path(name).name != name:
            return False
        if not os.path.lexists(path) or self._is_ours(name):
            return True
        if not path.is_symlink() and _checksum_of(path) == _checksum(content):
            return True
        self._remark_on(name)
        return False

    def _remark_on(self, name: str) -> None:
        why = "has been changed" if name in self._list.written else "is not listed as an output"
        if (remark := f"{name} {why}, so it was left as it is.") not in self.remarks:
            self.remarks.append(remark)

    def _free_name(self, stem: str, ending: str, content: bytes, taken: set[str]) -> str:
        names = _numbered(stem, ending)
        return next(n for n in names if n.casefold() not in taken and self._is_free(n, content))

    def _put_away(self, page: str, cause: str) -> None:
        if not (page and os.path.lexists(self._folder / page)):
            return
        if not self._is_ours(page):
            self._remark_on(page)
            return
        places = (self._folder / EARLIER / name for name in _numbered(Path(page).stem, ".html"))
        place = next(each for each in places if not os.path.lexists(each))
        with writing(place):
            place.parent.mkdir(exist_ok=True)
            (self._folder / page).rename(place)
        self.remarks.append(f"{page} was moved to {EARLIER}/{place.name}: {cause}.")

    def _write(self, name: str, content: bytes | Iterable[bytes]) -> None:
        with writing(self._folder / name):
            write_whole(self._folder / name, content)
            self._list.written[name] = _checksum_of(self._folder / name)
            write_whole(self._folder / _LIST, self._list.model_dump_json().encode())


def _numbered(stem: str, ending: str) -> Iterator[str]:
    yield stem + ending
    yield from (f"{stem}-{number}{ending}" for number in count(2))
