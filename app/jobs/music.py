"""Music to sing to, as a worker reads and prepares it. Between jobs a recording is kept as FLAC."""

import hashlib
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from app.jobs.measuring import SungTo
from coach.audio.decoding import decode_backing, decode_music, decode_take
from coach.audio.kept_music import to_kept_flac
from coach.audio.take import LIFTED, RATE_HZ, MusicFile
from coach.listening.mixes.separation import separate
from coach.practice.sing_along.arranging import MAX_MUSIC_S, Arrangement, Music, arrange
from coach.practice.sing_along.playback import SingAlong
from coach.reference.accompaniment import other_notes
from coach.reference.melody import Melody
from coach.reference.reading import is_text, read_melody
from coach.reference.song_chart import SongChart, is_song_chart
from visualizers.playback import to_flac


@dataclass(frozen=True, eq=False)
class Recording:
    name: str
    flac: bytes
    duration_s: float
    is_song: bool = False  # a released one, with and without its singer

    @cached_property
    def sha256(self) -> str:
        return hashlib.sha256(self.flac).hexdigest()


def read_backing(data: bytes, name: str) -> Recording:
    music = decode_music(data, MAX_MUSIC_S)
    return recording_of(name, to_kept_flac(music), music)


def recording_of(name: str, flac: bytes, music: MusicFile) -> Recording:
    return Recording(name, flac, len(music.samples) / RATE_HZ, music.choice == LIFTED)


def read_played(data: bytes, semitones: int, has_singer: bool = False) -> SungTo:
    """Music that a recorder played, and has sent back with its take."""
    music = decode_backing(data)
    if has_singer:  # who must be known from the band, so as not to pass for the one who sang along
        voice = separate(music.samples[None]).voice[0]
        music = MusicFile(music.samples - voice, LIFTED, music.samples)
    return SungTo(to_kept_flac(music), semitones, in_step=True)


def read_reference(data: bytes, name: str, part: str | None) -> tuple[Melody, Recording | None]:
    """With its sound, if it is a recording that is short enough to play."""
    melody = read_melody(data, name, part)
    return melody, demonstration_of(melody, data)


def demonstration_of(melody: Melody, data: bytes) -> Recording | None:
    end_s = melody.notes[-1].end_s
    if not melody.performed or is_song_chart(data) or is_text(data) or end_s > MAX_MUSIC_S:
        return None
    take = decode_take(data, melody.name).span(0, end_s + 1)
    return Recording(melody.name, to_flac(take), take.end_s)


class Prepared(NamedTuple):
    along: SingAlong
    sung_to: SungTo
    has_singer: bool = False  # a released song's own


class Playing(NamedTuple):
    prepared: Prepared
    name: str
    changes: tuple[str, ...]  # such as "one semitone down"
    elsewhere: SungTo  # for a take that was not recorded here
    is_own: bool  # the singer's own track, which an uploaded take was sung to as well

    @property
    def about(self) -> str:
        return ", ".join([self.name, *self.changes])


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
    singer: float = 0.0  # of a released song's own, as a share of her level on the record
    chart: SongChart | None = None

    @property
    def size_bytes(self) -> int:
        return len(self.score) + (len(self.recording.flac) if self.recording else 0)

    def heard_elsewhere(self, prepared: Prepared) -> SungTo:
        """A file that is not changed keeps its own clock, which an exported take may share.

        Another player would have had a released song as it is, whatever is chosen here.
        """
        is_unchanged = replace(self.how, count_in=True) == Arrangement()
        if self.recording and (is_unchanged or self.recording.is_song):
            return SungTo(self.recording.flac)
        return replace(prepared.sung_to, in_step=False)

    def prepare(self) -> Prepared:
        name, melody = self.name, self.melody
        file = decode_backing(self.recording.flac) if self.recording else None
        samples, choice = (file.samples, file.choice) if file else (None, "")
        others = other_notes(self.score, name, melody) if self.score and melody else ()
        singer = None
        if file and choice == LIFTED and file.with_guide is not None and self.singer > 0:
            singer = min(self.singer, 1) * (file.with_guide - file.samples)
        music = Music(name, samples, melody, others, self.guide, self.solo, singer, self.chart)
        along = arrange(music, self.how)
        assert along.sound
        played, band = along.sound.samples, along.without_singer
        both = MusicFile(played, choice) if band is None else MusicFile(band, choice, played)
        sung_to = SungTo(to_kept_flac(both), self.how.semitones, in_step=True)
        return Prepared(replace(along, without_singer=None), sung_to, band is not None)
