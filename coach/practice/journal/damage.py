"""Damage that shows only when a stored sound is read to its end."""

import io
import zlib
from collections.abc import Iterable

import soundfile

from coach.audio.decoding import MAX_DURATION_S
from coach.errors import CoachError
from coach.practice.journal import rows
from coach.practice.journal.database import transaction
from coach.practice.journal.entries import Damaged, Entry
from coach.practice.journal.repair import readable_part
from coach.practice.journal.store import Journal

_BLOCK_FRAMES = 2**18
_PLAYED = set[tuple[int, int]]()  # by length and checksum, which cost far less than decoding


def plays(flac: bytes) -> bool:
    """To its end. Each frame of a FLAC has a checksum, so any change to its sound shows."""
    if (key := (len(flac), zlib.crc32(flac))) in _PLAYED:
        return True
    try:
        with soundfile.SoundFile(io.BytesIO(flac)) as sound:
            left = sound.frames
            if sound.format != "FLAC" or not 0 < left <= 2 * MAX_DURATION_S * sound.samplerate:
                return False
            while left and (block := len(sound.read(_BLOCK_FRAMES, "int16"))):
                left -= block
    except soundfile.SoundFileError:
        return False
    if not left:
        _PLAYED.add(key)
    return not left


def whole_sound(journal: Journal, entry_id: str) -> tuple[str, bytes] | None:
    """As `Journal.sound`, or None if it is damaged."""
    try:
        tracks, flac = journal.sound(entry_id)
    except CoachError:
        return None
    return (tracks, flac) if plays(flac) else None


def leftover(journal: Journal, entry_id: str) -> bytes:
    """As much of a take's sound as can be read."""
    with transaction(journal.path) as db:
        found = db.execute("SELECT rowid FROM takes WHERE id = ?", (entry_id,)).fetchone()
        return readable_part(db, "takes", "flac", found[0]) if found else b""


def lost_sound(entry: Entry) -> Damaged:
    about = f"{entry.review.take.name}, a take of {entry.song} kept on {entry.kept_at:%Y-%m-%d}"
    return Damaged(entry.id, f"the sound of {about}")


def damaged_sounds(journal: Journal, entries: Iterable[Entry]) -> list[Damaged]:
    return [lost_sound(each) for each in entries if not whole_sound(journal, each.id)]


def damaged_files(journal: Journal, singer: str | None = None) -> list[Damaged]:
    """Melodies and music, by their SHA-256."""
    query = """SELECT melody, 'the melody of ' || name, singer FROM songs
        UNION SELECT backing, 'the backing of ' || name, singer FROM songs
        UNION SELECT sung_to, 'the music of a take of ' || song, singer FROM filed
        UNION SELECT melody, 'the melody of ' || name, '' FROM assignments
        UNION SELECT backing, 'the backing of ' || name, '' FROM assignments"""
    if not journal.path.exists():
        return []
    with transaction(journal.path) as db:
        used = {
            sha256: name
            for sha256, name, whose in db.execute(query).fetchall()
            if sha256 and (not singer or str(whose).casefold() == singer.casefold())
        }
        return [Damaged(key, name) for key, name in used.items() if not rows.has_file(db, key)]


def check(journal: Journal, singer: str | None = None) -> tuple[list[Entry], list[Damaged]]:
    """As `Journal.read`, but it reads every sound too. The takes given are whole."""
    entries, damaged = journal.read(singer)
    damaged += damaged_sounds(journal, entries) + damaged_files(journal, singer)
    lost = {each.id for each in damaged}
    return [each for each in entries if each.id not in lost], damaged
