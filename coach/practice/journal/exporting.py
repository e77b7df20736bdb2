"""The journal as a zip: each take's sound and review, and one table of all the measures."""

import codecs
import hashlib
import io
import json
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from functools import partial
from typing import Any

from coach.errors import CoachError
from coach.practice.journal import class_export
from coach.practice.journal.added_songs import added_songs
from coach.practice.journal.assignments import all_assignments, assignment_setup
from coach.practice.journal.damage import leftover, lost_sound, whole_sound
from coach.practice.journal.database import DEFAULT_SINGER
from coach.practice.journal.entries import Entry
from coach.practice.journal.export_format import (
    COLUMNS,
    CONTENTS,
    DAMAGED,
    FILES,
    PRACTICE,
    TABLE,
    Contents,
    Kept,
    StoredAssignment,
    StoredFile,
    StoredSetup,
    StoredSong,
    StoredWaiting,
)
from coach.practice.journal.measures import comparable, measure_label
from coach.practice.journal.practice import practised, practised_songs, sound_of
from coach.practice.journal.setup import Setup
from coach.practice.journal.store import Journal
from coach.storage import safe_stem
from coach.textfiles import to_csv

_safe = partial(safe_stem, otherwise="song")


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


def export(journal: Journal, singer: str | None = None) -> Iterator[bytes]:
    """The zip in pieces, with one take in memory at a time. Of one singer, it names no other."""
    return zipped(_Export(journal, singer).files())


def zipped(files: Iterator[tuple[str, bytes | str]]) -> Iterator[bytes]:
    pipe = _Pipe()
    with zipfile.ZipFile(pipe, "w") as archive:
        for name, content in files:
            archive.writestr(name, content)
            yield from pipe.take()
    yield from pipe.take()


class _Export:
    def __init__(self, journal: Journal, singer: str | None) -> None:
        self.journal, self.singer = journal, singer
        self.inboxes = [] if singer else class_export.all_waiting(journal)
        self.unreviewed: list[StoredWaiting] = []
        self.entries, self.damaged = journal.read(singer)
        self.notes = [f"The review of {e.name} is damaged, and was left out." for e in self.damaged]
        self._named: set[str] = set()
        self._waiting: list[tuple[str, bytes]] = []

    def files(self) -> Iterator[tuple[str, bytes | str]]:
        yield from self._unreviewed()
        table: list[list[object]] = [[*COLUMNS, "singer"]]
        for entry in self.entries:
            stem = f"{_safe(entry.song)}/{entry.kept_at:%Y-%m-%d}-{_safe(entry.id)}"
            stem = stem if entry.singer == DEFAULT_SINGER else f"{_safe(entry.singer)}/{stem}"
            yield from self._take(entry, stem)
            about = [entry.song, entry.kept_at.isoformat(), entry.review.take.name, stem]
            measures = comparable(entry.measures).items()
            table += [[*about, measure_label(key), n, entry.singer] for key, n in measures]
        for each in self.damaged:
            with self._leaving_out(name := f"{DAMAGED}{_safe(each.id)}.flac"):
                yield name, leftover(self.journal, each.id)
        yield TABLE, codecs.BOM_UTF8 + to_csv(table)  # without the mark, Excel garbles names
        yield from self._contents()
        yield from self._practice()
        if self.notes:
            yield "damaged.txt", "\n".join(self.notes)

    def _unreviewed(self) -> Iterator[tuple[str, bytes]]:
        """First, so that one which is reviewed meanwhile is among the takes."""
        for assignment, each in self.inboxes:
            sound = class_export.waiting_sound(self.journal, assignment, each)
            file, sha256 = each.model_copy(update={"path": ""}), self._name(sound) if sound else ""
            self.unreviewed.append(StoredWaiting(assignment=assignment, file=file, sha256=sha256))
            yield from self._named_files()
        if self.inboxes:
            self.entries = self.journal.entries()

    @contextmanager
    def _leaving_out(self, what: str) -> Iterator[None]:
        try:
            yield
        except CoachError as error:
            self.notes.append(f"{what} was left out. {error}")

    def _name(self, data: bytes) -> str:
        """Of a melody or a backing, which is written once however many use it."""
        if (sha256 := hashlib.sha256(data).hexdigest()) not in self._named:
            self._named.add(sha256)
            self._waiting.append((f"{FILES}{sha256}", data))
        return sha256

    def _named_files(self) -> list[tuple[str, bytes]]:
        found, self._waiting = self._waiting, []
        return found

    def _take(self, entry: Entry, stem: str) -> Iterator[tuple[str, bytes | str]]:
        tracks, music = "", None
        if sound := whole_sound(self.journal, entry.id):
            tracks, flac = sound
            yield f"{stem}.flac", flac
        else:
            self.damaged.append(lost := lost_sound(entry))
            self.notes.append(f"Damaged: {lost.name}. What is left of it is in {DAMAGED}.")
        with self._leaving_out(f"The backing of {stem}"):
            if played := self.journal.sung_to(entry.id, own_only=True):
                how = {"semitones": played.semitones, "in_step": played.in_step}
                music = {"sha256": self._name(played.flac), **how}
        with self._leaving_out(f"The demonstration of {stem}"):
            if (shown := class_export.demonstration_in(entry.edits)) not in ("", *self._named):
                self._name(class_export.stored_file(self.journal, shown))
        kept = {name: getattr(entry, name) for name in Kept.model_fields if hasattr(entry, name)}
        kept |= {"kept_at": entry.kept_at.isoformat(), "sung_to": music}
        kept["tracks"] = tracks if isinstance(tracks, str) else ""
        review = entry.review.model_dump(mode="json")
        yield f"{stem}.json", json.dumps(review | {"journal": kept}, indent=1)
        yield from self._named_files()

    def _practice(self) -> Iterator[tuple[str, bytes | str]]:
        found, n_damaged = practised(self.journal, self.singer)
        if n_damaged:
            self.notes.append(f"Damaged tries were left out: {n_damaged}.")
        for each in found:
            sha256, each.sound = each.sound, None
            with self._leaving_out(f"The sound of a try at {each.song}"):
                each.sound = sha256 and self._name(sound_of(self.journal, sha256))
            yield from self._named_files()
        if found:
            yield PRACTICE, "\n".join(each.model_dump_json() for each in found)

    def _stored(self, setup: Setup) -> StoredSetup:
        melody, backing = (
            StoredFile(name=each.name, sha256=self._name(each.data)) if each else None
            for each in (setup.melody, setup.backing)
        )
        return StoredSetup(settings=setup.settings, melody=melody, backing=backing)

    def _contents(self) -> Iterator[tuple[str, bytes | str]]:
        journal, found = self.journal, Contents()
        added = added_songs(journal, self.singer)
        sung = [(each.singer, each.song) for each in self.entries]
        for singer, song in dict.fromkeys([*sung, *added, *practised_songs(journal, self.singer)]):
            if comfortable := journal.range_midi(singer):
                found.ranges_midi[singer] = comfortable
            with self._leaving_out(f"What {song} remembers"):
                if setup := journal.setup(singer, song):
                    stored, origin = self._stored(setup), added.get((singer, song), "")
                    found.songs.append(
                        StoredSong(singer=singer, name=song, setup=stored, added_from=origin)
                    )
            yield from self._named_files()
        for each in all_assignments(journal):
            if not self.singer or any(entry.assignment == each.id for entry in self.entries):
                with self._leaving_out(f"The assignment {each.name}"):
                    stored = self._stored(assignment_setup(journal, each.id))
                    found.assignments.append(StoredAssignment(**asdict(each), setup=stored))
                yield from self._named_files()
        if not self.singer:  # a list names the others, and holds their links
            found.classes, found.waiting = class_export.all_lists(journal), self.unreviewed
        if found != Contents():
            yield CONTENTS, found.model_dump_json(indent=1)
