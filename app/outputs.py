"""Files that the command line writes."""

import os
import sys
from pathlib import Path

from app.terminal import printable
from coach import CoachError
from coach.storage import write_whole

_OUR_SUFFIXES = (".htm", ".html", ".mid", ".midi")


def write_output(target: Path, content: bytes, index: int, n_takes: int) -> None:
    """With several takes each gets its own file: `out.html` becomes `out-1.html`, `out-2.html`."""
    try:
        if target.is_dir():
            raise CoachError(f"{target} is a folder. Name a file to write.")
        if n_takes > 1:
            target = target.with_stem(f"{target.stem}-{index + 1}")
        # `--midi a.wav b.wav`, with the file's name forgotten, must not cost a recording.
        if (
            target.is_file()
            and target.stat().st_size
            and target.suffix.lower() not in _OUR_SUFFIXES
        ):
            raise CoachError(f"{target} is another kind of file, so it was not overwritten.")
        if target.exists() and not os.access(target, os.W_OK):
            raise CoachError(f"{target} is read-only, so it was not overwritten.")
        write_whole(target, content)
    except OSError as error:
        raise CoachError(f"{target} could not be written: {error.strerror}.") from None
    print(printable(f"Wrote {target}"), file=sys.stderr)
