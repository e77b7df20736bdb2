"""The recordings in a zip, as karaoke tracks are sold. Nothing is unpacked onto the disk."""

import io
import re
import zlib
from collections.abc import Callable
from functools import partial
from pathlib import PurePosixPath
from typing import BinaryIO
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from coach.errors import UnreadableTakeError

MAX_RECORDINGS = 6  # heuristic: more are an album, not versions of one song
_ENDING = re.compile(
    r"\.(?:aac|aif[cf]?|amr|au|avi|caf|flac|m4[av]|mk[av]|mov|mp[34]|og[ag]|opus|w64|wav|webm|wma"
    r"|wmv|wv)$",
    re.I,
)
_MAX_NAME_CHARS = 80  # heuristic
_BY_HAND = "Unpack it yourself, and choose the song's MP3 or other sound file."
_DAMAGE = (BadZipFile, zlib.error, EOFError, ValueError, OSError, NotImplementedError)
_DAMAGED = "The zip is damaged or cut short. Download it again."
_ENCRYPTED = 1  # a bit of a member's flags


def is_zip(source: BinaryIO) -> bool:
    source.seek(0)
    return source.read(4) in (b"PK\x03\x04", b"PK\x05\x06")


def recordings(source: BinaryIO, max_mb: int) -> list[tuple[str, Callable[[], BinaryIO]]]:
    """Each one's name, and what unpacks it. The limits are checked on what the zip states."""
    try:
        archive = ZipFile(source)
    except _DAMAGE:
        raise UnreadableTakeError(_DAMAGED) from None
    members = sorted(filter(_is_recording, archive.infolist()), key=lambda each: each.filename)
    if not members:
        raise UnreadableTakeError(
            "The zip holds no sound file, such as an MP3. A CDG file has only the words' pictures."
        )
    if len(members) > MAX_RECORDINGS:
        raise UnreadableTakeError(
            f"The zip holds {len(members):,} recordings, and the limit is {MAX_RECORDINGS}. "
            f"{_BY_HAND}"
        )
    if (size_mb := sum(each.file_size for each in members) / 2**20) > max_mb:
        raise UnreadableTakeError(
            f"The zip's sound unpacks to {size_mb:.0f} MB, and the limit is {max_mb} MB. {_BY_HAND}"
        )
    if any(each.flag_bits & _ENCRYPTED for each in members):
        raise UnreadableTakeError(f"The zip needs a password. {_BY_HAND}")
    # Python unpacks the other methods without regard to the stated size.
    if any(each.compress_type not in (ZIP_STORED, ZIP_DEFLATED) for each in members):
        raise UnreadableTakeError(f"The zip is packed in an unusual way. {_BY_HAND}")
    return [(_name(each), partial(_unpacked, archive, each)) for each in members]


def _path(member: ZipInfo) -> PurePosixPath:
    return PurePosixPath(member.filename.replace("\\", "/"))


def _is_recording(member: ZipInfo) -> bool:
    path = _path(member)
    is_apples = path.name.startswith("._") or "__MACOSX" in path.parts
    return bool(member.file_size and not is_apples and _ENDING.search(path.name))


def _name(member: ZipInfo) -> str:
    return "".join(filter(str.isprintable, str(_path(member))))[-_MAX_NAME_CHARS:]


def _unpacked(archive: ZipFile, member: ZipInfo) -> BinaryIO:
    try:
        with archive.open(member) as file:
            return io.BytesIO(file.read(member.file_size))
    except _DAMAGE:
        raise UnreadableTakeError(_DAMAGED) from None
