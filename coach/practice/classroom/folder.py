"""The takes in a folder."""

import os
from collections.abc import Iterable
from pathlib import Path

from coach.audio.decoding import load_take, take_name
from coach.audio.take import Take
from coach.errors import CoachError

MAX_FILES = 500  # heuristic: a large choir; more is the wrong folder
_LITTER = ("thumbs.db", "desktop.ini", "__macosx")


def is_litter(name: str) -> bool:
    """What a system leaves in a folder, unseen."""
    return name.startswith(".") or name.casefold() in _LITTER


def check_count(n_files: int) -> None:
    if n_files > MAX_FILES:
        raise CoachError(f"That is more than the limit of {MAX_FILES} files at a time.")


def load_file(path: Path) -> Take:
    """One that `files_in` found."""
    if path.is_dir():
        raise CoachError("It is a link to a folder that holds it, so it was not followed.")
    if path.exists() and not path.is_file():  # reading a pipe would never end
        raise CoachError("It is a pipe or a device, and not a recording.")
    return load_take(path)


def _leads_back(link: Path, top: Path) -> bool:
    above = (each for each in link.parents if each.is_relative_to(top))
    return any(each.resolve().is_relative_to(link.resolve()) for each in above)


def files_in(folder: Path, without: Iterable[Path] = ()) -> dict[str, Path]:
    """By their path inside it. Course sites make a folder for each student, so those count too,
    as do linked ones. Whatever cannot be read is listed all the same, so that it gets a row."""
    if not folder.is_dir():
        raise CoachError(f"{folder} is not a folder or a zip. Name the one that holds the takes.")

    def refuse(error: OSError) -> None:
        raise CoachError(f"{error.filename} could not be opened: {error.strerror}.")

    unwanted, found = {os.path.realpath(each) for each in without}, list[Path]()
    for root, folders, files in os.walk(folder, onerror=refuse, followlinks=True):
        for names in (folders, files):
            names[:] = [
                name
                for name in names
                if not is_litter(name) and os.path.realpath(Path(root, name)) not in unwanted
            ]
        loops = [name for name in folders if _leads_back(Path(root, name), folder)]
        folders[:] = [name for name in folders if name not in loops]
        found += [Path(root, name) for name in (*files, *loops)]
        check_count(len(found))
    if not found:
        raise CoachError(f"{folder} holds no takes.")
    named: dict[str, Path] = {}
    for path in sorted(found, key=lambda each: (str(each).casefold(), each)):
        name = "/".join(take_name(Path(part)) for part in path.relative_to(folder).parts)
        while name in named:  # names that are not UTF-8 can print alike
            name = f"_{name}"
        named[name] = path
    return named
