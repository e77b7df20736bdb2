"""Any recording in, a `Take` or music out. The format is read from the bytes, not the name."""

import io
import os
import re
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import BinaryIO, NamedTuple

import av
import numpy as np

from coach.audio import archives, headers, mixing, sides, sound_tracks, streams
from coach.audio.kept_music import kept_choice
from coach.audio.take import RATE_HZ, MusicFile, Samples, Take, peak
from coach.errors import UnreadableTakeError
from coach.notation import counted

MAX_DURATION_S = 60 * 60  # a whole lesson
MAX_FILE_MB = 500  # heuristic
FORMATS = "WAV, FLAC, MP3, M4A, Ogg, Opus, WebM, AIFF, CAF, MP4 or MOV"

_MAX_TRACKS = 6  # as many as a screen recorder writes
_CLEARLY_MORE = 1.25  # heuristic: how much more like a voice than the main track another must be
_NO_SINGER = re.compile(r"instrument|karaoke|backing|(?:no|off|without)[\W_]?(?:lead|vo)", re.I)


class Stereo(NamedTuple):
    samples: Samples  # (channels, n), with one channel if the sides are the same
    warnings: tuple[str, ...]


def load_take(path: str | os.PathLike[str], backing: MusicFile | None = None) -> Take:
    """Decode a file on disk."""
    with _opened(Path(path)) as source:
        return _take(source, take_name(Path(path)), MAX_DURATION_S).sung_to(backing)


def decode_take(data: bytes, name: str, longest_s: float | None = None) -> Take:
    """Decode a file held in memory."""
    return _take(io.BytesIO(data), name, longest_s or MAX_DURATION_S)


def load_backing(path: str | os.PathLike[str] | None) -> MusicFile | None:
    if path is None:
        return None
    try:
        with _opened(Path(path)) as source:
            return _music(source, MAX_DURATION_S)
    except UnreadableTakeError as error:
        raise UnreadableTakeError(f"The backing cannot be used. {error}") from None


def decode_backing(data: bytes, longest_s: float | None = None) -> MusicFile:
    """Of several versions in a zip, in a video's tracks or on two sides, the one with no singer."""
    return _music(io.BytesIO(data), longest_s or MAX_DURATION_S)


def decode_music(data: bytes, longest_s: float) -> MusicFile:
    """As `decode_backing`, and never silent."""
    music = decode_backing(data, longest_s)
    if not music.samples.any():
        raise UnreadableTakeError("The file is silent.")
    return music


def decode_stereo(data: bytes, name: str, max_s: float) -> Stereo:
    """A song with its sides apart: the first track that sounds, or a zip's sung version."""
    source = io.BytesIO(data)
    with _refusing(source):
        tracks = _tracks_or_members(source, max_s)
        if archives.is_zip(source) and len(tracks) > 1:
            plain, with_guide = _versions(tracks)
            tracks = [(with_guide or plain).track]
        for track in tracks:
            sound = _read(track, mixing.both_sides)
            if peak(sound.samples) >= sound_tracks.SILENT_PEAK:
                break
    left, right = _some(sound).samples.reshape(-1, 2).T
    if np.array_equal(left, right):
        channels = [left]
    else:
        channels = [left, -right if mixing.are_opposed(left, right) else right]
    choice = (f"Of {track.among} in {name}, {track.label} was used.",) * bool(track.among)
    return Stereo(np.stack(channels), sound.warnings + choice)


def stated_duration_s(path: Path) -> float | None:
    """What the header says, without decoding. None if it does not say, or cannot be read."""
    try:
        with path.open("rb") as source:
            container, found = streams.open_tracks(source)
            with container:
                return streams.length_stated_s(container, found[0])
    except (OSError, av.FFmpegError, UnreadableTakeError):
        return None


def take_name(path: Path) -> str:
    """The file's name as text that can always be printed."""
    return os.fsencode(path.name or path).decode("utf-8", "replace")


@dataclass(frozen=True)
class _Track:
    source: Callable[[], BinaryIO]
    index: int
    longest_s: float
    label: str = ""
    among: str = ""  # empty if there is no other
    title: str = ""
    kept_choice: str = ""


@dataclass(frozen=True, eq=False)
class _Sound:
    track: _Track
    samples: Samples
    warnings: tuple[str, ...]
    excerpts: mixing.Excerpts


@contextmanager
def _opened(file: Path) -> Iterator[BinaryIO]:
    if file.is_dir():
        raise UnreadableTakeError("This is a folder. Name a recording inside it.")
    try:
        with file.open("rb") as source:
            yield source
    except FileNotFoundError:
        raise UnreadableTakeError("The file was not found. Check its name and folder.") from None
    except OSError as error:
        raise UnreadableTakeError(f"The file could not be opened: {error.strerror}.") from None


@contextmanager
def _refusing(source: BinaryIO) -> Iterator[None]:
    if (size_bytes := source.seek(0, os.SEEK_END)) == 0:
        raise UnreadableTakeError("The file is empty (0 bytes). Save or export it again.")
    if size_bytes > MAX_FILE_MB * 2**20:
        raise UnreadableTakeError(
            f"The file is {size_bytes / 2**20:.0f} MB, and the limit is {MAX_FILE_MB} MB. "
            f"{streams.SHORTEN}, or export the sound alone as M4A, MP3 or FLAC."
        )
    try:
        yield
    except av.FFmpegError:
        raise UnreadableTakeError(
            f"The file is corrupt or is not a recording. Export it again as {FORMATS}."
        ) from None


def _tracks(source: Callable[[], BinaryIO], longest_s: float) -> list[_Track]:
    """The main one first. Nothing is decoded yet."""
    container, found = streams.open_tracks(source())
    with container:
        streams.refuse_if_long(container, found[0], longest_s)
        return [
            _Track(
                source,
                index,
                longest_s,
                f"number {1 + sum(each.index < stream.index for each in found)}",
                counted(len(found), "sound track") * (len(found) > 1),
                stream.metadata.get("title", ""),
                kept_choice(container.metadata),
            )
            for index, stream in enumerate(found[:_MAX_TRACKS])
        ]


def _tracks_or_members(source: BinaryIO, longest_s: float) -> list[_Track]:
    if not archives.is_zip(source):
        return _tracks(lambda: source, longest_s)
    members, tracks = archives.recordings(source, MAX_FILE_MB), []
    for name, unpack in members:
        with suppress(av.FFmpegError):
            for track in _tracks(unpack, longest_s):
                label = f"{track.label} of " * bool(track.among) + f"“{name}”"
                tracks.append(replace(track, label=label, title=f"{name} {track.title}"))
    if not tracks:
        raise UnreadableTakeError("The sound in the zip is corrupt. Download it again.")
    among = counted(len(tracks), "recording") * (len(tracks) > 1)
    return [replace(track, among=among) for track in tracks[:_MAX_TRACKS]]


def _read(track: _Track, mix: mixing.Mix | None = None) -> _Sound:
    """Mono, unless `mix` keeps the sides apart."""
    source, excerpts = track.source(), mixing.Excerpts()
    promised_s = headers.promised_s(source)
    container, found = streams.open_tracks(source)
    with container, ThreadPoolExecutor(1) as pool:
        reader = streams.Reader(container, found[track.index], track.longest_s)
        blocks = excerpts.passing(streams.read_ahead(reader.blocks(), pool))
        samples = mixing.joined(blocks, mix or mixing.Downmix())
        return _Sound(track, samples, reader.warnings(promised_s), excerpts)


def _each_read(tracks: list[_Track]) -> Iterator[_Sound]:
    """One damaged track of several is passed over."""
    failures = []
    for track in tracks:
        try:
            yield _read(track)
        except av.FFmpegError as error:
            failures.append(error)
    if len(failures) == len(tracks):
        raise failures[0]


def _some(sound: _Sound) -> _Sound:
    if not len(sound.samples):
        raise UnreadableTakeError(
            "The file holds no sound: its audio is empty or corrupt. Record or export it again."
        )
    return sound


def _take(source: BinaryIO, name: str, longest_s: float) -> Take:
    with _refusing(source):
        tracks = _tracks(lambda: source, longest_s)
        if tracks[0].kept_choice:
            samples = _music(source, longest_s).samples
            return Take(name, samples, len(samples) / RATE_HZ)
        sound = _some(_with_the_voice(tracks))
        track, warnings = sound.track, sound.warnings
        if track.among:
            warnings += (f"Of {track.among}, {track.label} is most like a voice, and was used.",)
        if (both := sound.excerpts.sides()) is not None and (side := sides.voice_side(both)):
            del sound  # so that a long take is not held twice
            sound = _read(track, side.mix)
            warnings += (
                f"The voice is on the {sides.NAMES[side.number]} side of the recording, and music "
                f"or noise on the {sides.NAMES[1 - side.number]}. Only the voice's side was used.",
            )
    return Take(name, sound.samples, len(sound.samples) / RATE_HZ, warnings=warnings)


def _with_the_voice(tracks: list[_Track]) -> _Sound:
    """A screen recording has the microphone on one track, and music or silence on another."""
    sounds = _each_read(tracks)
    best = next(sounds)
    for sound in sounds:
        own, other = (sound_tracks.voice_likeness(each.samples) for each in (sound, best))
        best = sound if own > other * _CLEARLY_MORE else best
        del sound  # so that no more than two are ever held
    return best


def _versions(tracks: list[_Track]) -> tuple[_Sound, _Sound | None]:
    """The one with no singer, and one that was found to have one. Titles only break a tie."""
    sounds = _each_read(sorted(tracks, key=lambda each: not _NO_SINGER.search(each.title)))
    best, with_guide = next(sounds), None
    for sound in sounds:
        if peak(sound.samples) < sound_tracks.SILENT_PEAK:
            continue
        if peak(best.samples) < sound_tracks.SILENT_PEAK:
            best = sound
            continue
        guide = sound_tracks.guide_of(
            best.samples, sound_tracks.lined_up(sound.samples, best.samples)
        )
        if guide == 0:
            best, with_guide = sound, with_guide or best
        elif guide == 1:
            with_guide = with_guide or sound
    return best, with_guide


def _music(source: BinaryIO, longest_s: float) -> MusicFile:
    with _refusing(source):
        tracks = _tracks_or_members(source, longest_s)
        if choice := tracks[0].kept_choice:
            left, right = _some(_read(tracks[0], mixing.both_sides)).samples.reshape(-1, 2).T
            return MusicFile(left.copy(), choice, None if (left == right).all() else right.copy())
        sound, other = _versions(tracks)
        track, samples, choices = sound.track, _some(sound).samples, []
        with_guide = sound_tracks.lined_up(other.samples, samples) if other else None
        if track.among:
            why = f": {other.track.label} has a guide singer" if other else ""
            choices.append(f"Of the backing's {track.among}, {track.label} was used{why}.")
        if (both := sound.excerpts.sides()) is not None and (side := sides.music_side(both)):
            alone = _read(track, side.mix).samples
            samples, with_guide = alone, np.resize(samples, len(alone))
            choices.append(
                f"The backing has a guide singer on its {sides.NAMES[1 - side.number]} side, so "
                f"only its {sides.NAMES[side.number]} side was used."
            )
    return MusicFile(samples, " ".join(choices), with_guide)
