"""Adds an export to a journal: all of it or none, and nothing twice."""

import csv
import io
import json
import shutil
import sqlite3
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Any, BinaryIO

from pydantic import ValidationError

from coach.audio.decoding import MAX_FILE_MB
from coach.errors import CoachError
from coach.notation import counted
from coach.practice import journal_rows as rows
from coach.practice.journal import Journal
from coach.practice.journal_file import take_ids, transaction
from coach.practice.journal_rows import spelt_as, tidy_name
from coach.practice.journal_setup import File, Setup, SungTo
from coach.practice.journal_zip import COLUMNS, CONTENTS, FILES, TABLE, Contents, Kept, StoredSetup
from coach.practice.measures import stored_id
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


@dataclass(frozen=True)
class Imported:
    added: int
    known: int
    unreadable: int  # they were damaged before they were exported

    @property
    def text(self) -> str:
        parts = [f"Imported {counted(self.added, 'take')}." if self.added else "Nothing was new."]
        if self.known:
            parts.append(f"Already in the journal: {counted(self.known, 'take')}.")
        if self.unreadable:
            parts.append(f"Left out as damaged: {counted(self.unreadable, 'take')}.")
        return " ".join(parts)


def _refusal(cause: str) -> CoachError:
    return CoachError(f"Nothing was imported. {cause}")


@contextmanager
def _reading(what: str) -> Iterator[None]:
    try:
        yield
    except (*_BROKEN, ValueError, TypeError, KeyError, csv.Error) as error:
        first = error.errors()[0] if isinstance(error, ValidationError) else None
        if first and first["loc"] == ("format",) and isinstance(first["input"], int):
            raise _refusal("The export is from a newer Vocal Coach. Update to read it.") from None
        raise _refusal(f"{what} is damaged. Export the journal again.") from None


class _Export:
    """Members are read by name into memory, and never written out as files."""

    def __init__(self, archive: zipfile.ZipFile, size_bytes: int) -> None:
        self.archive, members = archive, archive.infolist()
        self.unpacked_bytes = sum(each.file_size for each in members)
        if len(members) > MAX_MEMBERS:
            raise _refusal(f"The zip holds more than the limit of {MAX_MEMBERS:,} files.")
        limit_bytes = min(MAX_UNPACKED_MB * _MB, _MAX_SQUEEZE * size_bytes + _MAX_TEXT_MB * _MB)
        if self.unpacked_bytes > limit_bytes:
            raise _refusal(
                f"The zip would unpack to {self.unpacked_bytes // _MB:,} MB, over the limit of "
                f"{limit_bytes // _MB:,} MB for a zip of its size."
            )
        for each in members:  # damage to the zip's own list would hide a file without a word
            if each.compress_type not in _METHODS or each.flag_bits & 1:
                raise _refusal("The zip is locked, or packed in a way that an export never is.")
            with _reading("The zip"), archive.open(each):
                if _LISTED in each.comment + each.extra:
                    raise zipfile.BadZipFile
        # A Mac unzips what it downloads, and zips it again inside a folder.
        tables = [each for each in archive.namelist() if PurePosixPath(each).name == TABLE]
        if len(tables) != 1:
            raise _refusal("That zip is not an export of a Vocal Coach journal.")
        self.root = tables[0].removesuffix(TABLE)
        inside = (each for each in archive.namelist() if each.startswith(self.root))
        self.names = {each.removeprefix(self.root) for each in inside if "__MACOSX/" not in each}
        self._table: dict[str, list[dict[str, str]]] | None = None

    def read(self, name: str, limit_mb: int = MAX_FILE_MB) -> bytes:
        if name not in self.names:
            raise _refusal(f"The zip lacks {name}. Export the journal again.")
        member = self.archive.getinfo(self.root + name)
        if member.file_size > limit_mb * _MB:
            raise _refusal(f"{name} is over the limit of {limit_mb} MB.")
        with _reading(name), self.archive.open(member) as file:
            return file.read(member.file_size + 1)

    def contents(self) -> Contents:
        if CONTENTS not in self.names:
            return Contents()
        with _reading(CONTENTS):
            return Contents.model_validate_json(self.read(CONTENTS, _MAX_TEXT_MB))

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
            File(each.name, self.read(FILES + each.sha256)) if each else None
            for each in (stored.melody, stored.backing)
        )
        return Setup(stored.settings, melody, backing)


def _as_typed(cell: str) -> str:
    """Without the mark that kept a spreadsheet from running it."""
    return cell[1:] if cell[:1] == "'" and cell[1:].lstrip(" ")[:1] in tuple("=+-@") else cell


def import_zip(journal: Journal, source: Path | BinaryIO, singer: str | None = None) -> Imported:
    """What the journal already has stays as it is, unless it is damaged.

    `singer` picks one of an export's singers, or gives a new name to its only one.
    """
    if isinstance(source, Path):
        try:
            with source.open("rb") as file:
                return import_zip(journal, file, singer)
        except OSError as error:
            raise _refusal(f"The file could not be opened: {error.strerror}.") from None
    size_bytes = source.seek(0, io.SEEK_END)
    try:
        archive = zipfile.ZipFile(source)
    except (*_BROKEN, ValueError):
        raise _refusal("The file is not a zip, or was cut short.") from None
    with archive:
        return _import(journal, _Export(archive, size_bytes), singer)


def _import(journal: Journal, export: _Export, singer: str | None) -> Imported:
    contents, whose = export.contents(), {s: export.take(s)[0].singer for s in export.stems()}
    names = _names(set(whose.values()), singer)
    existing = next(each for each in journal.path.absolute().parents if each.exists())
    if export.unpacked_bytes > shutil.disk_usage(existing).free:
        raise _refusal(
            f"It needs {export.unpacked_bytes // _MB:,} MB, more than the disk has free."
        )
    damaged, added, known = {each.id for each in journal.read()[1]}, 0, 0
    lost = sum(name.startswith("damaged/") and name.endswith(".flac") for name in export.names)
    with transaction(journal.path, writing=True) as db:
        present, assigned = set(take_ids(db)) - damaged, set[str | None]()
        for stem in (stem for stem, name in whose.items() if name in names):
            kept, review = export.take(stem)
            assigned.add(kept.assignment)
            if kept.id in present:
                known += 1
            elif f"{stem}.flac" not in export.names and "damaged.txt" in export.names:
                lost += 1
            else:
                _add_take(db, export, stem, kept, review, names[kept.singer])
                present.add(kept.id)
                added += 1
            _fill_in(db, kept)
        for each in contents.assignments:
            if not singer or each.id in assigned:
                about = each.id, tidy_name(each.name, "assignment"), each.made_at.isoformat()
                rows.insert(
                    db, "assignments", (*about, *rows.put_setup(db, export.setup(each.setup)))
                )
        _add_what_is_remembered(db, export, contents, names)
        rows.sweep(db)
    return Imported(added, known, lost)


def _names(found: set[str], singer: str | None) -> dict[str, str]:
    """Whose takes to import, and what each is called here."""
    if singer is None:
        return {name: tidy_name(name, "singer") for name in found}
    singer = tidy_name(singer, "singer")
    if (own := spelt_as(singer, found)) in found:
        return {own: singer}
    if len(found) > 1:
        raise _refusal(f"The export has no singer {singer}. It has: {', '.join(sorted(found))}.")
    return dict.fromkeys(found, singer)


def _add_take(
    db: sqlite3.Connection, export: _Export, stem: str, kept: Kept, review: Review, singer: str
) -> None:
    song, flac = tidy_name(kept.song, "song"), export.read(f"{stem}.flac")
    db.execute("DELETE FROM takes WHERE id = ?", (kept.id,))  # a damaged one
    about = kept.id, song, kept.kept_at.isoformat(), review.model_dump_json()
    rows.insert(db, "takes", (*about, json.dumps(kept.measures), kept.tracks, flac))
    rows.file_take(db, kept.id, singer, song)
    if music := kept.sung_to:
        played = SungTo(export.read(FILES + music.sha256), music.semitones, music.in_step)
        rows.put_sung_to(db, kept.id, played)


def _fill_in(db: sqlite3.Connection, kept: Kept) -> None:
    """A take that comes back from its teacher gains her edits, if it has none here."""
    query = """UPDATE filed SET assignment = coalesce(assignment, ?),
        edits = coalesce(nullif(edits, '{}'), ?) WHERE take = ?"""
    db.execute(query, (kept.assignment, json.dumps(kept.edits), kept.id))


def _add_what_is_remembered(
    db: sqlite3.Connection, export: _Export, contents: Contents, names: dict[str, str]
) -> None:
    here = {name: spelt_as(new, rows.singers(db)) for name, new in names.items()}
    for each in (song for song in contents.songs if song.singer in here):
        singer = here[each.singer]
        place = singer, spelt_as(each.name, rows.songs(db, singer))
        query = "SELECT 1 FROM songs WHERE singer = ? AND name = ? AND settings IS NULL"
        if db.execute(query, place).fetchone():
            rows.remember(db, *place, export.setup(each.setup))
    for name in contents.ranges_midi.keys() & here.keys():
        query = "UPDATE singers SET low_midi = ?, high_midi = ? WHERE name = ? AND low_midi IS NULL"
        db.execute(query, (*contents.ranges_midi[name], here[name]))
