"""The takes among what a teacher brings: files, a folder's files, or a platform's zips."""

import re
import shutil
from collections.abc import Iterable, Iterator
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from coach.errors import CoachError
from coach.notation import counted
from coach.practice.classroom import platforms, zips
from coach.practice.classroom.folder import check_count, files_in, is_litter
from coach.practice.journal.inbox import Packed, Source

_DOCUMENT = re.compile(
    r"\.(?:bmp|csv|doc[mx]?|dot[mx]?|eml|epub|g(?:doc|draw|form|sheet|slides)|gif|hei[cf]|html?|ini"
    r"|jpe?g|json|kar|key|lnk|lrc|md|midi?|mscz|musicxml|mxl|numbers|od[gpst]|one|pages|pdf|png"
    r"|ppt[mx]?|rtf|sib|srt|svg|tiff?|tsv|txt|url|vtt|webloc|webp|xls[bmx]?|xml)$",
    re.I,
)

Named = tuple[str, Source]


class Gathered(NamedTuple):
    takes: list[Named]  # a student's later version after the earlier
    skipped: dict[str, str]  # why, by file
    tasks: list[str]  # the platform's assignments among the takes, if there are several


def is_document(name: str) -> bool:
    """Any other file is tried as a take, whatever its ending."""
    return bool(_DOCUMENT.search(name))


def files_at(place: Path, without: Iterable[Path] = ()) -> list[Named]:
    """`place` is a folder or a zip."""
    if place.is_file() and zips.is_zip(place.name):
        return [(place.name, place)]
    return list(files_in(place, without).items())


def gather(files: Iterable[Named], title: str = "", task: str = "") -> Gathered:
    """Of a download that holds several assignments it takes `task`, or else the one of `title`."""
    given = [each for each in files if not is_litter(PurePosixPath(each[0]).name)]
    found: dict[str, Source] = {}
    for name, source in (e for file in given for e in _unzipped(*file, is_alone=len(given) == 1)):
        if _is_copy(source, found.get(name)):  # the same download twice
            continue
        own, count, path = name, 1, PurePosixPath(name)
        while own in found:
            own = f"{name.removesuffix(path.suffix)} ({(count := count + 1)}){path.suffix}"
        found[own] = source
    skipped = {name: "a document" for name in found if is_document(name)}
    skipped |= platforms.not_handed_in([name for name in found if name not in skipped])
    tasks = platforms.tasks_of([name for name in found if name not in skipped])
    named = {each.casefold(): each for each in tasks.values()}
    if task and task.casefold() not in named:
        held = f" It holds: {', '.join(sorted(named.values()))}." * bool(named)
        raise CoachError(f"The download has no assignment {task}.{held}")
    if (wanted := (task or title).casefold()) in named:
        skipped |= {n: "of another assignment" for n, t in tasks.items() if t.casefold() != wanted}
        named = {}
    takes = [(name, found[name]) for name in sorted(found, key=_by_number) if name not in skipped]
    if not takes:
        but = f", only {counted(len(skipped), 'other file')} such as {min(skipped, default='')}"
        raise CoachError(f"There is no recording in that{but * bool(skipped)}.")
    if len(named) < 2:
        check_count(len(takes))
    return Gathered(takes, skipped, sorted(named.values()) if len(named) > 1 else [])


def check_room(takes: Iterable[Named], folder: Path) -> None:
    """For those that will be unpacked there."""
    needed_bytes = sum(each.size_bytes for _, each in takes if isinstance(each, Packed))
    existing = next(each for each in (folder, *folder.absolute().parents) if each.exists())
    if needed_bytes > shutil.disk_usage(existing).free:
        raise CoachError(
            f"The takes need {needed_bytes // 2**20:,} MB, more than the disk has free."
        )


def _is_copy(one: Source, other: Source | None) -> bool:
    return isinstance(one, Packed) and isinstance(other, Packed) and one.checksum == other.checksum


def _unzipped(name: str, source: Source, *, is_alone: bool) -> Iterator[Named]:
    if (
        isinstance(source, Packed)
        or not zips.is_zip(name)
        or (isinstance(source, Path) and not source.is_file())
    ):
        yield name, source
        return
    try:
        inside = zips.members(source, name)
    except CoachError as error:
        if is_alone:
            raise
        yield name, zips.unreadable(str(error))
        return
    # A platform's zip is named anew at each download. A student's own says whose it is.
    takes = [own for own, _ in inside if not is_document(own)]
    is_ones_own = "/" in name or platforms.is_laid_out([name]) or len(takes) == 1
    folder = f"{name[:-4]}/" * (is_ones_own and not platforms.is_laid_out(takes))
    yield from ((folder + own, packed) for own, packed in inside)


def _by_number(name: str) -> tuple[str, str]:
    """Version 2 before Version 10."""
    return re.sub(r"[0-9]+", lambda digits: digits[0].zfill(12), name.casefold()), name
