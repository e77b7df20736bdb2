"""The files in a platform's zip. A name in it is only a label, and never a path to write to."""

import io
import zlib
from contextlib import suppress
from functools import partial
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from coach.audio.decoding import MAX_FILE_MB
from coach.errors import CoachError
from coach.practice.classroom.folder import is_litter
from coach.practice.journal.inbox import Packed

MAX_MEMBERS = 5_000  # heuristic: a year of a class's work, with its folders
MAX_UNPACKED_MB = 20_000  # heuristic: a large choir's videos
_MAX_SQUEEZE = 20  # heuristic: recordings hardly pack, so a zip that unpacks further is not theirs
_MAX_NAME_CHARS = 400  # heuristic: Windows allows 260
_BY_HAND = "Unpack it yourself, and name the folder."
_DAMAGE = (BadZipFile, zlib.error, EOFError, ValueError, OSError, NotImplementedError)
_ENCRYPTED = 1  # a bit of a member's flags


def members(zipped: bytes | Path, name: str) -> list[tuple[str, Packed]]:
    """With those of any student's own zip in it. No take is unpacked yet: the limits are checked on
    what the zips state, and then held to."""
    found: list[tuple[str, Packed]] = []
    for label, packed in _listed(zipped, name):
        if is_zip(label):
            found += _within(label, packed)
            _check(zipped, name, [each.size_bytes for _, each in found])
        else:
            found.append((label, packed))
    _check(zipped, name, [each.size_bytes for _, each in found])
    return found


def is_zip(name: str) -> bool:
    return name.casefold().endswith(".zip")


def unreadable(cause: str) -> Packed:
    """So that it gets a row, with the cause."""

    def refuse() -> bytes:
        raise CoachError(cause)

    return Packed(cause, 0, refuse)


def _within(label: str, zipped: Packed) -> list[tuple[str, Packed]]:
    """It is unpacked again for each of its files, so that only one such zip is ever in memory."""

    def read(place: int) -> bytes:
        return _listed(zipped.read(), label)[place][1].read()

    try:
        inside = _listed(zipped.read(), label)
    except CoachError as error:
        return [(label, unreadable(str(error)))]
    too_deep = unreadable(f"It is a zip inside a zip inside a zip. {_BY_HAND}")
    return [
        (f"{label[:-4]}/{own}", too_deep if is_zip(own) else each._replace(read=partial(read, at)))
        for at, (own, each) in enumerate(inside)
    ]


def _check(zipped: bytes | Path, name: str, sizes_bytes: list[int]) -> None:
    if len(sizes_bytes) > MAX_MEMBERS:
        raise CoachError(f"{name} holds more than the limit of {MAX_MEMBERS:,} files.")
    size_mb = (len(zipped) if isinstance(zipped, bytes) else zipped.stat().st_size) / 2**20
    limit_mb = min(MAX_UNPACKED_MB, MAX_FILE_MB + _MAX_SQUEEZE * size_mb)
    if (unpacked_mb := sum(sizes_bytes) / 2**20) > limit_mb:
        raise CoachError(
            f"{name} would unpack to {unpacked_mb:,.0f} MB, over the limit of {limit_mb:,.0f} MB "
            "for a zip of its size."
        )


def _listed(zipped: bytes | Path, name: str) -> list[tuple[str, Packed]]:
    try:
        archive = _opened(zipped)
    except _DAMAGE:
        raise CoachError(f"{name} is damaged or cut short. Download it again.") from None
    listed = archive.infolist()
    _check(zipped, name, [each.file_size for each in listed])
    if any(each.flag_bits & _ENCRYPTED for each in listed):
        raise CoachError(f"{name} needs a password. {_BY_HAND}")
    # Python unpacks the other methods without regard to the stated size.
    if any(each.compress_type not in (ZIP_STORED, ZIP_DEFLATED) for each in listed):
        raise CoachError(f"{name} is packed in an unusual way. {_BY_HAND}")
    return [
        (label, Packed(f"{e.CRC} {e.file_size}", e.file_size, partial(_unpacked, archive, e)))
        for e in listed
        if (label := _label(e))
    ]


def _opened(zipped: bytes | Path) -> ZipFile:
    source = io.BytesIO(zipped) if isinstance(zipped, bytes) else zipped
    with suppress(UnicodeDecodeError):  # a Mac writes names in UTF-8 without saying so
        return ZipFile(source, metadata_encoding="utf-8")
    return ZipFile(source)


def _label(member: ZipInfo) -> str:
    """Empty for a folder, or for what a system leaves unseen."""
    path = "".join(c if c.isprintable() else " " for c in member.filename).replace("\\", "/")
    parts = [each for each in path.split("/") if each not in ("", ".", "..")]
    if path.endswith("/") or any(map(is_litter, parts)):
        return ""
    return "/".join(parts)[-_MAX_NAME_CHARS:]


def _unpacked(archive: ZipFile, member: ZipInfo) -> bytes:
    if (size_mb := member.file_size / 2**20) > MAX_FILE_MB:
        raise CoachError(f"The file is {size_mb:.0f} MB, and the limit is {MAX_FILE_MB} MB.")
    try:
        with archive.open(member) as file:
            return file.read(member.file_size + 1)  # past its end, so that its checksum is tested
    except _DAMAGE:
        raise CoachError("It is damaged in the zip. Download that again.") from None
