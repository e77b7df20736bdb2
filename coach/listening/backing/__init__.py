"""The music that a take was sung to: found in it, taken out of it, and laid beside the singing."""

from contextlib import suppress
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import partial

import numpy as np

from coach.arrays import HOP_S, Floats
from coach.audio.stretching import stretched
from coach.audio.take import LIFTED, RATE_HZ, Samples, Take, peak
from coach.errors import CoachError
from coach.listening.backing.guide import only_hers, version_heard
from coach.listening.backing.locating import Piece, locate
from coach.listening.backing.music import Music, hear_music
from coach.listening.backing.played_key import semitones_moved
from coach.listening.backing.removal import remove
from coach.listening.backing.singing import Sung, match_by_singing
from coach.listening.backing.transposed import locate_transposed, turned_down
from coach.listening.check import SILENT_PEAK
from coach.listening.frames import Frames
from coach.listening.notes import Note
from coach.listening.scene import Scene, Source

_SHORT_SHARE = 0.6  # heuristic: of the take, under which the backing is much shorter
_AS_LONG_S = 0.1  # heuristic: a codec pads a file by less
_STILL_HEARD = 0.2  # heuristic: the mean chance of music


class Placing(Enum):
    """How it is known where the backing lies."""

    HEARD = auto()  # it sounds in the take
    TOGETHER = auto()  # headphones: the singing fits it if both files start together
    BY_SINGING = auto()  # headphones: the singing fits it elsewhere, which says nothing of its beat
    NOT_FOUND = auto()
    SILENT = auto()


@dataclass(frozen=True, eq=False)
class Backing:
    placing: Placing
    duration_s: float
    short: bool
    pieces: tuple[Piece, ...] = ()
    voice: Samples | None = None  # the take without it, if it was heard
    music: Music | None = None  # on the take's own frames
    choice: str = ""  # as `MusicFile.choice`
    guide_sounded: bool = False  # so its version with a singer was taken out
    semitones: int = 0  # by which the player raised it

    def voice_of(self, take: Take) -> Take:
        return take if self.voice is None else replace(take, samples=self.voice)

    def music_of(self, take: Take) -> Samples | None:
        """The take's backing, sample for sample beside it. None if its place is not known."""
        if take.backing is None or not self.pieces:
            return None
        music = np.concatenate([piece.music(take.backing) for piece in self.pieces])
        with suppress(CoachError):  # not every machine can change a key
            return stretched(music, self.semitones, 1)
        return None


def take_out(take: Take) -> Backing | None:
    """None if the take has no backing."""
    if take.backing is None:
        return None
    short = len(take.backing) < _SHORT_SHARE * len(take.samples)
    found = Backing(Placing.NOT_FOUND, len(take.backing) / RATE_HZ, short)
    if file := take.backing_file:
        found = replace(found, choice=file.choice)
    if peak(take.backing) < SILENT_PEAK:
        return replace(found, placing=Placing.SILENT)
    if not (pieces := locate(take.samples, take.backing)):
        return found
    whole = file.with_guide if file else None
    played = (
        take.backing if whole is None else version_heard(take.samples, take.backing, whole, pieces)
    )
    if played is None:
        return found
    voice = remove(take.samples, played, pieces)
    if played is whole:
        voice, found = only_hers(voice, take.samples - voice), replace(found, guide_sounded=True)
    return replace(found, placing=Placing.HEARD, pieces=tuple(pieces), voice=voice)


def take_out_transposed(
    backing: Backing, take: Take, frames: Frames, scene: Scene
) -> Backing | None:
    """None unless music is still heard in these frames, and is the backing in another key."""
    if take.backing is None or backing.placing == Placing.SILENT or take.in_step:
        return None
    music = np.maximum(scene.backing, scene.source[:, Source.INSTRUMENT])[frames.sounding]
    if not len(music) or music.mean() < _STILL_HEARD:
        return None
    # Another player than ours would have been given the song itself.
    whole = take.backing_file.with_guide if take.backing_file and backing.choice == LIFTED else None
    played = take.backing if whole is None else whole
    if not (found := locate_transposed(take.samples, played)):
        return None
    semitones, pieces = found
    voice = remove(take.samples, played, pieces, partial(turned_down, semitones))
    if whole is not None:
        voice = only_hers(voice, take.samples - voice)
    return replace(
        backing, placing=Placing.HEARD, pieces=tuple(pieces), voice=voice, semitones=semitones
    )


def in_played_key(backing: Backing, take: Take, notes: list[Note], centre: Floats) -> Backing:
    """With headphones, and a player that is not ours, only the singing shows the music's key."""
    if not backing.music or backing.placing == Placing.HEARD or take.in_step:
        return backing
    semitones = semitones_moved(backing.music, notes, centre)
    return replace(backing, music=backing.music.transposed(semitones), semitones=semitones)


def beside(backing: Backing, take: Take, frames: Frames, notes: list[Note]) -> Backing:
    """With its notes and accents on the take's frames, if it can be placed."""
    if take.backing is None or backing.placing == Placing.SILENT:
        return backing
    music = hear_music(take.backing).transposed(backing.semitones)
    if not backing.pieces:
        together = round(frames.origin_s / HOP_S)
        sung = Sung.of(frames, notes)
        as_long = abs(backing.duration_s - take.file_duration_s) < _AS_LONG_S
        lag = together if take.in_step else match_by_singing(sung, music, together, as_long=as_long)
        if lag is None:
            return backing
        placing = Placing.TOGETHER if lag == together else Placing.BY_SINGING
        piece = Piece(0, len(take.samples), (take.start_s + (lag - together) * HOP_S) * RATE_HZ)
        backing = replace(backing, placing=placing, pieces=(piece,))
    at = (frames.times_s - take.start_s) * RATE_HZ
    ends = [end for piece in backing.pieces for end in (piece.first, piece.stop - 1)]
    lags = [
        piece.lag + side * piece.drift * (piece.stop - piece.first) / 2
        for piece in backing.pieces
        for side in (-1, 1)
    ]
    rows = np.rint((at + np.interp(at, ends, lags)) / RATE_HZ / HOP_S).astype(int)
    return replace(backing, music=music.at(rows))
