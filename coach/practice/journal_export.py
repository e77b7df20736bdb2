"""The journal as a zip: each take's sound and review, and one table of all the measures."""

import io
import re
import zipfile
from collections.abc import Iterator
from typing import Any

from coach.errors import CoachError
from coach.practice.journal import Journal
from coach.practice.measures import comparable, measure_label
from coach.textfiles import to_csv

_UTF8_MARK = b"\xef\xbb\xbf"  # without it Excel garbles a song's name


class _Pipe(io.RawIOBase):
    """Holds what was written only until it is taken."""

    def __init__(self) -> None:
        self._pieces: list[bytes] = []

    def write(self, piece: Any) -> int:
        self._pieces.append(bytes(piece))
        return len(piece)

    def take(self) -> list[bytes]:
        pieces, self._pieces = self._pieces, []
        return pieces


def export(journal: Journal) -> Iterator[bytes]:
    """The zip in pieces, with one take in memory at a time."""
    pipe = _Pipe()
    with zipfile.ZipFile(pipe, "w") as archive:
        for name, content in _files(journal):
            archive.writestr(name, content)
            yield from pipe.take()
    yield from pipe.take()


def _files(journal: Journal) -> Iterator[tuple[str, bytes | str]]:
    entries, damaged = journal.read()
    table: list[list[object]] = [["song", "kept_at", "take", "file", "measure", "value"]]
    notes = [f"The review of {each.name} is damaged, and was left out." for each in damaged]

    def sound(entry_id: str, stem: str) -> Iterator[tuple[str, bytes]]:
        try:
            yield f"{stem}.flac", journal.sound(entry_id)[1]
        except CoachError as error:
            notes.append(f"{stem}.flac was left out. {error}")

    for entry in entries:
        stem = f"{_safe(entry.song)}/{entry.kept_at:%Y-%m-%d}-{_safe(entry.id)}"
        yield from sound(entry.id, stem)
        yield f"{stem}.json", entry.review.model_dump_json(indent=1)
        about = [entry.song, entry.kept_at.isoformat(), entry.review.take.name, stem]
        table += [[*about, measure_label(key), n] for key, n in comparable(entry.measures).items()]
    for each in damaged:
        yield from sound(each.id, f"damaged/{_safe(each.id)}")
    yield "measures.csv", _UTF8_MARK + to_csv(table)
    if notes:
        yield "damaged.txt", "\n".join(notes)


def _safe(name: str) -> str:
    return re.sub(r"[^\w-]+", "-", name)[:60].strip("-") or "song"
