"""Music to sing to, as a worker reads and prepares it. Between jobs a recording is kept as FLAC."""

from dataclasses import dataclass, replace
from typing import NamedTuple

from app.jobs.measuring import SungTo
from coach.audio.decoding import decode_backing, decode_music, decode_take
from coach.audio.kept_music import to_kept_flac
from coach.audio.take import RATE_HZ, MusicFile
from coach.practice.sing_along.arranging import MAX_MUSIC_S, Arrangement, Music, arrange
from coach.practice.sing_along.playback import SingAlong
from coach.reference.accompaniment import other_notes
from coach.reference.melody import Melody
from coach.reference.reading import is_text, read_melody
from visualizers.playback import to_flac


@dataclass(frozen=True, eq=False)
class Recording:
    name: str
    flac: bytes
    duration_s: float


def read_backing(data: bytes, name: str) -> Recording:
    music = decode_music(data, MAX_MUSIC_S)
    return Recording(name, to_kept_flac(music), len(music.samples) / RATE_HZ)


def read_played(data: bytes, semitones: int) -> SungTo:
    """Music that a recorder played, and has sent back with its take."""
    return SungTo(to_kept_flac(decode_backing(data)), semitones, in_step=True)


def read_reference(data: bytes, name: str, part: str | None) -> tuple[Melody, Recording | None]:
    """With its sound, if it is a recording that is short enough to play."""
    melody = read_melody(data, name, part)
    return melody, demonstration_of(melody, data)


def demonstration_of(melody: Melody, data: bytes) -> Recording | None:
    if not melody.performed or is_text(data) or (end_s := melody.notes[-1].end_s) > MAX_MUSIC_S:
        return None
    take = decode_take(data, melody.name).span(0, end_s + 1)
    return Recording(melody.name, to_flac(take), take.end_s)


class Prepared(NamedTuple):
    along: SingAlong
    sung_to: SungTo


class Playing(NamedTuple):
    prepared: Prepared
    about: str
    elsewhere: SungTo  # for a take that was not recorded here
    is_own: bool  # the singer's own track, which an uploaded take was sung to as well


@dataclass(frozen=True)
class Recipe:
    """Equal recipes make the same sound."""

    name: str
    how: Arrangement
    melody: Melody | None = None
    recording: Recording | None = None
    score: bytes = b""  # to play the other parts of
    guide: bool = False
    solo: bool = False

    @property
    def size_bytes(self) -> int:
        return len(self.score) + (len(self.recording.flac) if self.recording else 0)

    def heard_elsewhere(self, prepared: Prepared) -> SungTo:
        """A file that is not changed keeps its own clock, which an exported take may share."""
        if self.recording and replace(self.how, count_in=True) == Arrangement():
            return SungTo(self.recording.flac)
        return replace(prepared.sung_to, in_step=False)

    def prepare(self) -> Prepared:
        name, melody = self.name, self.melody
        file = decode_backing(self.recording.flac) if self.recording else None
        samples, choice = (file.samples, file.choice) if file else (None, "")
        others = other_notes(self.score, name, melody) if self.score and melody else ()
        along = arrange(Music(name, samples, melody, others, self.guide, self.solo), self.how)
        assert along.sound
        flac = to_kept_flac(MusicFile(along.sound.samples, choice))
        return Prepared(along, SungTo(flac, self.how.semitones, in_step=True))
