"""Where Vocal Coach keeps files, and how it writes them so that a crash leaves none half done."""

import os
import re
import secrets
import shutil
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import BinaryIO

from platformdirs import user_cache_path, user_data_path

from coach.errors import CoachError

HOME_VARIABLE = "VOCAL_COACH_HOME"


def data_folder() -> Path:
    """What the user made."""
    return Path(os.environ.get(HOME_VARIABLE) or user_data_path("vocal-coach"))


def cache_folder() -> Path:
    """What can be downloaded or worked out again."""
    home = os.environ.get(HOME_VARIABLE)
    return Path(home, "cache") if home else user_cache_path("vocal-coach")


def safe_stem(name: str, otherwise: str) -> str:
    return re.sub(r"[^\w-]+", "-", name)[:60].strip("-") or otherwise


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Turns the system's refusal into one that names the file."""
    try:
        yield
    except OSError as error:
        raise CoachError(f"{path} could not be written: {error.strerror}.") from None


def write_whole(path: Path, content: bytes | Iterable[bytes], *, private: bool = False) -> None:
    """If it fails, the file is as it was. A link is followed, and permissions are kept.

    A new file that is `private` can be read by its owner alone.
    """
    pieces = [content] if isinstance(content, bytes) else content
    if path.exists() and not path.is_file():  # a pipe or a device must not be replaced
        with path.open("wb") as file:
            file.writelines(pieces)
        return
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f"vocal-coach-{secrets.token_hex(4)}.unfinished")
    try:
        with _drafting(draft, 0o600 if private or path.exists() else 0o666) as file:
            file.writelines(pieces)
            file.flush()
            os.fsync(file.fileno())
        if path.exists():
            shutil.copymode(path, draft)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def _drafting(draft: Path, mode: int) -> Iterator[BinaryIO]:
    """On Linux it has no name until it is whole, so even a killed process leaves nothing."""
    with ExitStack() as held:
        try:
            own_files = os.open("/proc/self/fd", os.O_RDONLY)
            held.callback(os.close, own_files)
            nameless = os.open(draft.parent, os.O_TMPFILE | os.O_WRONLY, mode)
        except (AttributeError, OSError):  # another system, or a disk such as a memory stick
            nameless = None
        if nameless is None:
            yield held.enter_context(open(draft, "xb", opener=partial(os.open, mode=mode)))
        else:
            yield held.enter_context(os.fdopen(nameless, "wb"))
            os.link(str(nameless), draft, src_dir_fd=own_files)
