"""Where Vocal Coach keeps files, and how it writes them so that a crash leaves none half done."""

import os
import secrets
import shutil
from collections.abc import Iterable
from pathlib import Path

from platformdirs import user_cache_path, user_data_path

HOME_VARIABLE = "VOCAL_COACH_HOME"


def data_folder() -> Path:
    """What the user made."""
    return Path(os.environ.get(HOME_VARIABLE) or user_data_path("vocal-coach"))


def cache_folder() -> Path:
    """What can be downloaded or worked out again."""
    home = os.environ.get(HOME_VARIABLE)
    return Path(home, "cache") if home else user_cache_path("vocal-coach")


def write_whole(path: Path, content: bytes | Iterable[bytes]) -> None:
    """If it fails, the file is as it was. A link is followed, and permissions are kept."""
    pieces = [content] if isinstance(content, bytes) else content
    if path.exists() and not path.is_file():  # a pipe or a device must not be replaced
        with path.open("wb") as file:
            file.writelines(pieces)
        return
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".vocal-coach-{secrets.token_hex(4)}")
    try:
        with draft.open("wb") as file:
            if path.exists():
                shutil.copymode(path, draft)
            file.writelines(pieces)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
