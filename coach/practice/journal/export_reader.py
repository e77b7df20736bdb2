"""Reads an export, which may be damaged or may not be one."""

import csv
import hashlib
import io
import json
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path, PurePosixPath
from typing import Any, BinaryIO

from pydantic import ValidationError

from coach.audio.decoding import MAX_FILE_MB
from coach.errors import CoachError
from coach.practice.journal.damage import plays
from coach.practice.journal.export_format import (
    COLUMNS,
    CONTENTS,
    DAMAGED,
    FILES,
    FIRST_YEAR,
    LAST_YEAR,
    PRACTICE,
    TABLE,
    Contents,
    Kept,
    StoredSetup,
)
from coach.practice.journal.measures import stored_id
from coach.practice.journal.setup import File, Setup
from coach.practice.journal.tries import Practised
from coach.schema import Review

_MB = 2**20
MAX_UNPACKED_MB = 50_000  # heuristic: four hundred hours of singing
MAX_MEMBERS = 50_000  # heuristic: two for each take
_MAX_TEXT_MB = 20  # heuristic: several times the review and tracks of an hour's take
_MAX_TABLE_MB = 200  # heuristic: of measures, for the most takes
_MAX_SQUEEZE = 20  # heuristic: FLAC hardly packs, so a zip that unpacks further is not an export
_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)  # the others unpack with no bound
_LISTED = b"PK\x01\x02"  # begins each entry of a zip's list of files
_BROKEN = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, OSError)


class BadExportError(CoachError):
    """Its message names the cause."""


@contextmanager
def _reading(what: str) -> Iterator[None]:
    try:
        yield
    except (*_BROKEN, ValueError, TypeError, KeyError, csv.Error) as error:
        first = error.errors()[0] if isinstance(error, ValidationError) else None
        if first and first["loc"] == ("format",) and isinstance(first["input"], int):
            raise BadExportError(
                "The export is from a newer Vocal Coach. Update to read it."
            ) from None
        if first and first["loc"][-1:] in (("kept_at",), ("made_at",)):
            cause = f"{what} is damaged: it has no date from {FIRST_YEAR} to {LAST_YEAR}."
            raise BadExportError(cause) from None
        raise BadExportError(f"{what} is damaged. Export the journal again.") from None


class Unzipped:
    """Members are read by name into memory, and never written out as files."""

    def __init__(self, archive: zipfile.ZipFile, size_bytes: int) -> None:
        self.archive, members = archive, archive.infolist()
        self.unpacked_bytes = sum(each.file_size for each in members)
        if len(members) > MAX_MEMBERS:
            raise BadExportError(f"The zip holds more than the limit of {MAX_MEMBERS:,} files.")
        limit_bytes = min(MAX_UNPACKED_MB * _MB, _MAX_SQUEEZE * size_bytes + _MAX_TEXT_MB * _MB)
        if self.unpacked_bytes > limit_bytes:
            raise BadExportError(
                f"The zip would unpack to {self.unpacked_bytes // _MB:,} MB, over the limit of "
                f"{limit_bytes // _MB:,} MB for a zip of its size."
            )
        for each in members:  # damage to the zip's own list would hide a file without a word
            if each.compress_type not in _METHODS or each.flag_bits & 1:
                raise BadExportError(
                    "The zip is locked, or packed in a way that an export never is."
                )
            with _reading("The zip"), archive.open(each):
                if _LISTED in each.comment + each.extra:
                    raise zipfile.BadZipFile
        # A Mac unzips what it downloads, and zips it again inside a folder.
        tables = [each for each in archive.namelist() if PurePosixPath(each).name == TABLE]
        if len(tables) != 1:
            raise BadExportError("That zip is not an export of a Vocal Coach journal.")
        self.root = tables[0].removesuffix(TABLE)
        inside = (each for each in archive.namelist() if each.startswith(self.root))
        # It also puts a `._` file beside each, or in a folder of its own.
        own = (each for each in inside if not PurePosixPath(each).name.startswith("._"))
        self.names = {each.removeprefix(self.root) for each in own}
        self._table: dict[str, list[dict[str, str]]] | None = None

    def read(self, name: str, limit_mb: int = MAX_FILE_MB) -> bytes:
        if name not in self.names:
            raise BadExportError(f"The zip lacks {name}. Export the journal again.")
        member = self.archive.getinfo(self.root + name)
        if member.file_size > limit_mb * _MB:
            raise BadExportError(f"{name} is over the limit of {limit_mb} MB.")
        with _reading(name), self.archive.open(member) as file:
            return file.read(member.file_size + 1)

    def contents(self) -> Contents:
        if CONTENTS not in self.names:
            return Contents()
        with _reading(CONTENTS):
            return Contents.model_validate_json(self.read(CONTENTS, _MAX_TEXT_MB))

    def practice(self) -> list[Practised]:
        text = self.read(PRACTICE, _MAX_TABLE_MB) if PRACTICE in self.names else b""
        with _reading(PRACTICE):
            return [Practised.model_validate_json(line) for line in text.splitlines()]

    def stems(self) -> list[str]:
        reviews = (each for each in self.names if each.endswith(".json") and "/" in each)
        return sorted(each.removesuffix(".json") for each in reviews)

    def take(self, stem: str) -> tuple[Kept, Review]:
        with _reading(name := f"{stem}.json"):
            stored = json.loads(self.read(name, _MAX_TEXT_MB), parse_constant=int)  # NaN fails
            review = Review.model_validate(stored)
            kept = Kept.model_validate(stored.get("journal") or self._format_1(stem))
            json.dumps(kept.edits, allow_nan=False, ensure_ascii=False).encode()
            review.model_dump_json()
        return kept, review

    def sound(self, stem: str) -> bytes | None:
        """None if it was damaged before it was exported."""
        if f"{stem}.flac" not in self.names and "damaged.txt" in self.names:
            return None
        flac = self.read(f"{stem}.flac")
        return flac if plays(flac) else None

    def damaged_ids(self) -> set[str]:
        """Of takes that the export has only the remains of."""
        remains = (PurePosixPath(each) for each in self.names if each.endswith(".flac"))
        reviewed = set(self.stems())
        return {
            each.stem
            for each in remains
            if f"{each.parent}/" == DAMAGED and str(each.with_suffix("")) not in reviewed
        }

    def file(self, sha256: str) -> bytes:
        data = self.read(FILES + sha256)
        with _reading(FILES + sha256):
            if hashlib.sha256(data).hexdigest() != sha256:
                raise ValueError
        return data

    def _format_1(self, stem: str) -> dict[str, Any]:
        """Its table has what a review lacks. With no edition, the take will be measured again."""
        if self._table is None:
            self._table = {}
            with _reading(TABLE):
                text = self.read(TABLE, _MAX_TABLE_MB).decode("utf-8-sig")
                for row in csv.DictReader(io.StringIO(text, newline="")):
                    cells = {name: _as_typed(row[name] or "") for name in COLUMNS}
                    self._table.setdefault(cells["file"], []).append(cells)
        own, path = self._table.get(stem, []), PurePosixPath(stem)
        day, _, entry_id = path.name.rpartition("-")
        return {
            "id": entry_id,
            "song": own[0]["song"] if own else path.parent.name,
            "kept_at": own[0]["kept_at"] if own else f"{day}T12:00:00Z",
            "measures": {stored_id(row["measure"]): row["value"] for row in own},
        }

    def setup(self, stored: StoredSetup) -> Setup:
        melody, backing = (
            File(each.name, self.file(each.sha256)) if each else None
            for each in (stored.melody, stored.backing)
        )
        return Setup(stored.settings, melody, backing)


def _as_typed(cell: str) -> str:
    """Without the mark that kept a spreadsheet from running it."""
    return cell[1:] if cell[:1] == "'" and cell[1:].lstrip(" ")[:1] in tuple("=+-@") else cell


@contextmanager
def unzipped(source: Path | BinaryIO) -> Iterator[Unzipped]:
    with ExitStack() as held:
        try:
            file = held.enter_context(source.open("rb")) if isinstance(source, Path) else source
            size_bytes = file.seek(0, io.SEEK_END)
        except OSError as error:
            raise BadExportError(f"The file could not be opened: {error.strerror}.") from None
        try:
            archive = held.enter_context(zipfile.ZipFile(file))
        except (*_BROKEN, ValueError):
            raise BadExportError("The file is not a zip, or was cut short.") from None
        yield Unzipped(archive, size_bytes)
