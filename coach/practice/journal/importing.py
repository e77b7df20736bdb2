"""Adds an export to a journal: all of it or none, and nothing twice."""

import json
import shutil
import sqlite3
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, BinaryIO

from coach.errors import CoachError
from coach.notation import counted
from coach.practice.journal import class_export, practice_rows, rows
from coach.practice.journal.damage import damaged_files, damaged_sounds
from coach.practice.journal.database import DEFAULT_SINGER, take_ids
from coach.practice.journal.export_format import FILES, Contents, Kept, StoredSong
from coach.practice.journal.export_reader import BadExportError, Unzipped, unzipped
from coach.practice.journal.rows import spelt_as, tidy_name, unused
from coach.practice.journal.setup import SungTo
from coach.practice.journal.store import Journal
from coach.schema import Review

_ANOTHER_ME = f"{DEFAULT_SINGER} (imported)"
_CARD_DEPTH = 3  # in a take's edits: the teacher's part, her cards, and one of them


@dataclass
class Imported:
    added: int = 0
    known: int = 0
    waiting: int = 0  # a class's files that have no review yet
    songs: int = 0  # that were added from a file
    tries: int = 0  # and goals
    mended: int = 0  # takes, melodies and backings that were damaged here
    annotated: int = 0  # takes that were here, and gained a teacher's edits
    disputed: int = 0  # takes that have other edits here
    unreadable: set[str] = field(default_factory=set)  # ids of takes that are damaged in the zip
    stranger: str = ""  # the name given to the export's default singer, if not ours

    @property
    def text(self) -> str:
        counts = {
            "Imported {}.": self.added,
            "Imported {} that the Class page has yet to review.": self.waiting,
            "Already in the journal: {}.": self.known,
            "Added a teacher's edits to {}.": self.annotated,
            "The zip has other edits by a teacher on {}, and those here were kept. To have the "
            "zip's, delete the take and import again.": self.disputed,
            "Left out, as damaged in the zip: {}.": len(self.unreadable),
        }
        parts = [text.format(counted(n, "take")) for text, n in counts.items() if n]
        if self.tries:
            parts.insert(0, "Imported what was practised.")
        if self.songs:
            parts.insert(0, f"Imported {counted(self.songs, 'song')}.")
        if self.mended:
            parts.insert(0, f"Mended {counted(self.mended, 'damaged part')} of the journal.")
        elif not (self.songs or self.tries) and sum(counts.values()) == self.known:
            parts.insert(0, "Nothing was new.")
        if self.stranger:
            parts.append(
                f"The zip's singer “{DEFAULT_SINGER}” has no take in common with you, and is here "
                f"“{self.stranger}”. Rename that singer on the Journal page: to your own name, if "
                "it is you."
            )
        return " ".join(parts)


def import_zip(journal: Journal, source: Path | BinaryIO, singer: str | None = None) -> Imported:
    """What the journal already has stays as it is, unless it is damaged.

    `singer` picks one of an export's singers, or gives a new name to its only one.
    """
    try:
        with unzipped(source) as export:
            return _import(journal, export, singer)
    except BadExportError as error:
        raise CoachError(f"Nothing was imported. {error}") from None


def _import(journal: Journal, export: Unzipped, singer: str | None) -> Imported:
    contents = export.contents()
    takes = {
        stem: (kept.id, kept.singer) for stem in export.stems() for kept in export.take(stem)[:1]
    }
    practice = export.practice()
    whose = dict(takes.values()) | {each.id: each.singer for each in practice}
    added = [each for each in contents.songs if each.added_from]
    names = _names({*whose.values(), *(each.singer for each in added)}, singer)
    existing = next(each for each in journal.path.absolute().parents if each.exists())
    if export.unpacked_bytes > shutil.disk_usage(existing).free:
        raise BadExportError(
            f"It needs {export.unpacked_bytes // 2**20:,} MB, more than the disk has free."
        )
    entries, damaged = journal.read()
    unreadable = {each.id for each in damaged}
    silent = {each.id for each in damaged_sounds(journal, (e for e in entries if e.id in whose))}
    files = [each.id for each in damaged_files(journal) if FILES + each.id in export.names]

    def add(db: sqlite3.Connection) -> Imported:
        done, assigned = Imported(unreadable=export.damaged_ids()), set[str | None]()
        present = set(take_ids(db))
        done.unreadable -= present - unreadable - silent
        here = dict(names)
        if singer is None and DEFAULT_SINGER in here:
            here[DEFAULT_SINGER] = _default_singer(db, whose, added)
            if here[DEFAULT_SINGER] not in (DEFAULT_SINGER, *rows.singers(db)):
                done.stranger = here[DEFAULT_SINGER]
        for stem in (stem for stem, (_, name) in takes.items() if name in here):
            kept, review = export.take(stem)
            assigned.add(kept.assignment)
            if kept.id in present and kept.id not in unreadable | silent:
                done.known += 1
            elif not (flac := export.sound(stem)):
                done.unreadable.add(kept.id)
            elif kept.id in silent:
                query = "UPDATE takes SET tracks = coalesce(?, tracks), flac = ? WHERE id = ?"
                db.execute(query, (kept.tracks or None, flac, kept.id))
                done.mended += 1
            else:
                _add_take(db, export, kept, review, flac, here[kept.singer])
                done.mended += kept.id in present
                done.added += kept.id not in present
            _fill_in(db, kept, done if kept.id in present else Imported())
            class_export.add_demonstration(db, export, kept.edits)
            present.add(kept.id)
        for sha256 in files:
            rows.put_file(db, export.file(sha256))
            done.mended += 1
        for each in contents.assignments:
            if not singer or each.id in assigned:
                about = each.id, tidy_name(each.name, "assignment"), each.made_at.isoformat()
                rows.insert(
                    db, "assignments", (*about, *rows.put_setup(db, export.setup(each.setup)))
                )
        if not singer:
            class_export.add_lists(db, export, contents)
        for song in (each for each in added if each.singer in here):
            done.songs += _add_song(db, export, song, here[song.singer])
        done.tries = practice_rows.add_imported(db, practice, contents.songs, here, export.file)
        _add_what_is_remembered(db, export, contents, here)
        rows.sweep(db)
        if done.stranger not in rows.singers(db):  # none of their takes was whole
            done.stranger = ""
        return done

    done = journal.change(add)
    done.waiting = 0 if singer else class_export.add_waiting(journal, export, contents)
    return done


def _names(found: set[str], singer: str | None) -> dict[str, str]:
    """Whose takes to import, and what each is called here."""
    if singer is None:
        return {name: tidy_name(name, "singer") for name in found}
    singer = tidy_name(singer, "singer")
    if (own := spelt_as(singer, found)) in found:
        return {own: singer}
    if len(found) > 1:
        raise BadExportError(
            f"The export has no singer {singer}. It has: {', '.join(sorted(found))}."
        )
    return dict.fromkeys(found, singer)


def _default_singer(db: sqlite3.Connection, whose: dict[str, str], added: list[StoredSong]) -> str:
    """Everyone is "Me" on their own machine, so only a take in common tells who that is here.

    An export with no take of theirs has only its songs to tell by.
    """
    found = {key: rows.place_of(db, key) or practice_rows.place_of(db, key) for key in whose}
    places = {key: place for key, place in found.items() if place}
    shared = Counter(place[0] for key, place in places.items() if whose[key] == DEFAULT_SINGER)
    if not shared:
        origins = {each.added_from for each in added if each.singer == DEFAULT_SINGER}
        shared.update(place[0] for place, origin in rows.added(db).items() if origin in origins)
    if shared:
        return shared.most_common(1)[0][0]
    known = rows.singers(db)
    is_ours = not known or (places and spelt_as(DEFAULT_SINGER, known) not in known)
    return DEFAULT_SINGER if is_ours else unused(_ANOTHER_ME, known)


def _add_take(
    db: sqlite3.Connection, export: Unzipped, kept: Kept, review: Review, flac: bytes, singer: str
) -> None:
    song = tidy_name(kept.song, "song")
    db.execute("DELETE FROM takes WHERE id = ?", (kept.id,))  # a damaged one
    about = kept.id, song, kept.kept_at.isoformat(), review.model_dump_json()
    rows.insert(db, "takes", (*about, json.dumps(kept.measures), kept.tracks, flac))
    place = rows.place_of(db, kept.id)  # it may have been renamed since the export
    singer = spelt_as(singer, rows.singers(db))
    rows.file_take(db, kept.id, *(place or (singer, song)))
    if music := kept.sung_to:
        played = SungTo(export.file(music.sha256), music.semitones, music.in_step)
        rows.put_sung_to(db, kept.id, played)


def _add_song(db: sqlite3.Connection, export: Unzipped, song: StoredSong, singer: str) -> bool:
    """False if it is here with the same tune. One that was edited otherwise is set beside it."""
    singer, chart = spelt_as(singer, rows.singers(db)), song.setup.melody
    query = "SELECT 1 FROM songs WHERE singer = ? AND melody = ?"
    if db.execute(query, (singer, chart and chart.sha256)).fetchone():
        return False
    query = "SELECT name FROM songs WHERE singer = ? AND settings NOT NULL"
    name = unused(tidy_name(song.name, "song"), (str(n) for (n,) in db.execute(query, (singer,))))
    place = singer, spelt_as(name, rows.songs(db, singer))
    rows.add_song(db, place, export.setup(song.setup), song.added_from)
    return True


def _fill_in(db: sqlite3.Connection, kept: Kept, done: Imported) -> None:
    """A take that comes back from its teacher gains each of her edits that it lacks here."""
    own = {}
    for (text,) in db.execute("SELECT edits FROM filed WHERE take = ?", (kept.id,)).fetchall():
        with suppress(TypeError, ValueError):  # none yet, or damaged
            own = dict(json.loads(text))
    edits = own if class_export.is_finished(own) else _filled(own, kept.edits)
    before, after, given = (_worded(each.get("edits")) for each in (own, edits, kept.edits))
    done.annotated += before != after
    done.disputed += _filled(given, after, _CARD_DEPTH - 1) != after
    query = "UPDATE filed SET assignment = coalesce(assignment, ?), edits = ? WHERE take = ?"
    db.execute(query, (kept.assignment, json.dumps(edits), kept.id))


def _filled(own: Any, other: Any, depth: int = _CARD_DEPTH) -> Any:
    """`own`, with `other`'s wherever it is empty. Two cards are never mixed."""
    if depth and isinstance(own, dict) and isinstance(other, dict):
        return other | own | {k: _filled(own[k], other[k], depth - 1) for k in own.keys() & other}
    return own or other


def _worded(edits: object) -> dict[str, Any]:
    """Those that are not empty."""
    return {key: each for key, each in edits.items() if each} if isinstance(edits, dict) else {}


def _add_what_is_remembered(
    db: sqlite3.Connection, export: Unzipped, contents: Contents, names: dict[str, str]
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
