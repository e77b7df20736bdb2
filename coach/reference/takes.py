"""A take to grade, which may be a recording or only its pitch track."""

from pathlib import Path

from coach.audio.decoding import load_take, take_name
from coach.audio.take import MusicFile
from coach.errors import NoSingingError
from coach.listening.analysis import Analysis, analyse
from coach.reference.melody import Line
from coach.reference.performance import line_of
from coach.reference.reading import is_text, read_file
from coach.reference.tracks import read_track
from coach.schema import TakeInfo


def load_line(
    path: Path, backing: MusicFile | None = None
) -> tuple[TakeInfo, Line, Analysis | None]:
    """A pitch track has no sound from which to take a backing out."""
    try:
        with path.open("rb") as file:
            is_track = is_text(file.read(2048))
    except OSError:
        is_track = False  # `load_take` names the cause
    if not is_track:
        heard = analyse(take := load_take(path, backing))
        return take.info(), line_of(heard), heard
    line = read_track(read_file(path, "pitch track"), take_name(path))
    if not line.notes:
        raise NoSingingError("No notes could be made out in this pitch track.")
    duration_s = round(line.time_s(len(line.centre)), 3)
    return TakeInfo(name=take_name(path), duration_s=duration_s), line, None
