"""Any recording in, a `Take` out. The format is read from the bytes, never from the name."""

import io
import os
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from functools import reduce
from pathlib import Path
from typing import Any, BinaryIO

import av
import numpy as np
import soxr
from av.audio.stream import AudioStream
from av.container import InputContainer

from coach.audio import headers
from coach.audio.repair import repair
from coach.audio.sound_tracks import voice_likeness
from coach.audio.take import RATE_HZ, Samples, Take
from coach.errors import TooLongError, UnreadableTakeError
from coach.notation import clock, counted

MAX_DURATION_S = 60 * 60  # a whole lesson
MAX_FILE_MB = 500  # heuristic
MIN_RATE_HZ = 8_000  # a telephone's, and all that the measures need
FORMATS = "WAV, FLAC, MP3, M4A, Ogg, Opus, WebM, AIFF, CAF, MP4 or MOV"

# Playlist formats are left out: they would make FFmpeg open other files or addresses.
_OPEN_OPTIONS = {
    "format_whitelist": "wav,w64,flac,mp3,aac,mov,ogg,matroska,aiff,caf,amr,asf,au,avi,wv",
    "protocol_whitelist": "none",
}
# Before PyAV 19, which needs Python 3.12, a tag that is not UTF-8 would stop the opening.
_ANY_TAGS: dict[str, Any] = (
    {"metadata_errors": "ignore"} if int(av.__version__.split(".")[0]) < 19 else {}
)
_LENGTH_IS_A_GUESS = {"mp3", "aac", "amr"}
_MAX_TRACKS = 6  # as many as a screen recorder writes
_CLEARLY_MORE = (
    1.25  # heuristic: how much more like a voice another track must be than the main one
)
_LENGTH_SLACK_S = 0.5  # heuristic: encoders pad, and headers round
_OPPOSED_CORRELATION = -0.3  # heuristic: below this a channel would cancel the strongest one
_MIN_GAP_S = 0.05  # heuristic: less is timestamp jitter
_MAX_GAP_S = 120.0  # heuristic: more is a broken clock
_BLOCK_FRAMES = 1 << 16  # heuristic: few calls, little memory
_SHORTEN = (
    "Cut it down to the songs you want reviewed, in your phone's recorder or an editor such as "
    "Audacity"
)

_Block = tuple[Samples, int]  # (frames, channels) and the rate, which can change inside a file


def load_take(path: str | os.PathLike[str], backing: Samples | None = None) -> Take:
    """Decode a file on disk."""
    file = Path(path)
    if file.is_dir():
        raise UnreadableTakeError("This is a folder. Name a recording inside it.")
    try:
        with file.open("rb") as source:
            take = _decode(source, os.fstat(source.fileno()).st_size, take_name(file))
    except FileNotFoundError:
        raise UnreadableTakeError("The file was not found. Check its name and folder.") from None
    except OSError as error:
        raise UnreadableTakeError(f"The file could not be opened: {error.strerror}.") from None
    return replace(take, backing=backing)


def load_backing(path: str | os.PathLike[str] | None) -> Samples | None:
    try:
        return None if path is None else load_take(path).samples
    except UnreadableTakeError as error:
        raise UnreadableTakeError(f"The backing cannot be used. {error}") from None


def decode_take(data: bytes, name: str) -> Take:
    """Decode a file held in memory."""
    return _decode(io.BytesIO(data), len(data), name)


def decode_music(data: bytes, name: str, longest_s: float) -> Take:
    """As `decode_take`, under a lower limit, and never silent."""
    take = _decode(io.BytesIO(data), len(data), name, longest_s)
    _check_duration(take.file_duration_s, longest_s)
    if not take.samples.any():
        raise UnreadableTakeError("The file is silent.")
    return take


def stated_duration_s(path: Path) -> float | None:
    """What the header says, without decoding. None if it does not say, or cannot be read."""
    try:
        with path.open("rb") as source:
            container, streams = _open(source)
            with container:
                return _stated_duration_s(container, streams[0])
    except (OSError, av.FFmpegError, UnreadableTakeError):
        return None


def take_name(path: Path) -> str:
    """The file's name as text that can always be printed."""
    return os.fsencode(path.name or path).decode("utf-8", "replace")


class _Unnamed:
    """Hides a file's name from FFmpeg, which would otherwise weigh the extension."""

    def __init__(self, source: BinaryIO) -> None:
        self.read, self.tell = source.read, source.tell
        self._source = source

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        try:
            return self._source.seek(offset, whence)
        except (OSError, ValueError, OverflowError):  # a damaged header can point anywhere
            return -1


def _open(source: BinaryIO) -> tuple[InputContainer, list[AudioStream]]:
    """With its sound tracks, the main one first."""
    options = _OPEN_OPTIONS | ({"ignore_length": "1"} if headers.wav_runs_on(source) else {})
    source.seek(0)
    container = av.open(_Unnamed(source), "r", options=options, **_ANY_TAGS)
    streams = [stream for stream in container.streams.audio if stream.codec_context is not None]
    if not streams:
        container.close()
        raise UnreadableTakeError(
            "The file has no sound track that can be played. If it is a video, record it again "
            "with the microphone on."
        )
    best = container.streams.best("audio")
    return container, sorted(streams, key=lambda stream: stream is not best)


def _decode(source: BinaryIO, size_bytes: int, name: str, longest_s: float = 0) -> Take:
    if size_bytes == 0:
        raise UnreadableTakeError("The file is empty (0 bytes). Save or export it again.")
    if size_bytes > MAX_FILE_MB * 2**20:
        raise UnreadableTakeError(
            f"The file is {size_bytes / 2**20:.0f} MB, and the limit is {MAX_FILE_MB} MB. "
            f"{_SHORTEN}, or export the sound alone as M4A, MP3 or FLAC."
        )
    try:
        container, streams = _open(source)
        with container:
            _refuse_if_long(container, streams[0], longest_s or MAX_DURATION_S)
        n_tracks = len(streams)
        samples, warnings = _with_the_voice(source, n_tracks) if n_tracks > 1 else _track(source, 0)
    except av.FFmpegError:
        raise UnreadableTakeError(
            f"The file is corrupt or is not a recording. Export it again as {FORMATS}."
        ) from None
    if not len(samples):
        raise UnreadableTakeError(
            "The file holds no sound: its audio is empty or corrupt. Record or export it again."
        )
    return Take(name, samples, len(samples) / RATE_HZ, warnings=warnings)


def _track(source: BinaryIO, index: int) -> tuple[Samples, tuple[str, ...]]:
    promised_s = headers.promised_s(source)
    container, streams = _open(source)
    with container, ThreadPoolExecutor(1) as pool:
        reader = _Reader(container, streams[index])
        samples = _join(_resampled(_read_ahead(reader.blocks(), pool)))
        warnings = reader.warnings(len(samples) / RATE_HZ, promised_s)
        if len(streams) > 1:
            place = 1 + sum(each.index < streams[index].index for each in streams)
            tracks = counted(len(streams), "sound track")
            warnings += (f"Of {tracks}, number {place} is most like a voice, and was used.",)
    return samples, warnings


def _with_the_voice(source: BinaryIO, n_tracks: int) -> tuple[Samples, tuple[str, ...]]:
    """A screen recording has the microphone on one track, and music or silence on another."""
    best, needed = (np.zeros(0, np.float32), tuple[str, ...]()), -1.0
    for index in range(min(n_tracks, _MAX_TRACKS)):
        with suppress(av.FFmpegError):
            track = _track(source, index)
            if (likeness := voice_likeness(track[0])) > needed:
                best, needed = track, likeness * _CLEARLY_MORE
            del track  # so that no more than two are ever held
    return best


def _stated_duration_s(container: InputContainer, stream: AudioStream) -> float | None:
    if stream.duration and stream.time_base:
        return float(stream.duration * stream.time_base)
    return container.duration / av.time_base if container.duration else None


def _refuse_if_long(container: InputContainer, stream: AudioStream, longest_s: float) -> None:
    """Headers can be absent or wrong, so a doubtful length is counted from undecoded packets."""
    stated_s = _stated_duration_s(container, stream)
    if stated_s is not None and stated_s <= longest_s:
        return
    tick_s, counted_s = float(stream.time_base or 0), 0.0
    for packet in container.demux(stream):
        counted_s += (packet.duration or 0) * tick_s
        _check_duration(counted_s, longest_s)


def _check_duration(duration_s: float, longest_s: float) -> None:
    if duration_s > longest_s + _LENGTH_SLACK_S:
        raise TooLongError(
            f"The recording is longer than the limit of {longest_s // 60:g} minutes. {_SHORTEN}."
        )


class _Reader:
    """Decodes one stream to blocks, and notes any damage on the way."""

    def __init__(self, container: InputContainer, stream: AudioStream) -> None:
        self._container, self._stream = container, stream
        self._damaged = False
        self._n_lost, self._first_lost_s = 0, 0.0

    def warnings(self, decoded_s: float, promised_s: float | None) -> tuple[str, ...]:
        lost = (
            f"The file is damaged: it has {counted(self._n_lost, 'sample')} with no valid value, "
            f"from {clock(self._first_lost_s)} on. The gaps were bridged, but a fault heard there "
            "may be the file's. Export it again if you can."
        )
        return self._of_the_stream(decoded_s, promised_s) + (lost,) * bool(self._n_lost)

    def _of_the_stream(self, decoded_s: float, promised_s: float | None) -> tuple[str, ...]:
        trusted = self._container.format.name not in _LENGTH_IS_A_GUESS and self._stream.duration
        stated_s = promised_s or (trusted and _stated_duration_s(self._container, self._stream))
        if stated_s and decoded_s < stated_s - _LENGTH_SLACK_S:
            return (f"The file is cut short or damaged: only {clock(decoded_s)} could be read.",)
        if promised_s and decoded_s > promised_s + _LENGTH_SLACK_S:
            return (
                f"The file is longer than its header says ({clock(promised_s)}), so other players "
                f"may stop early. All {clock(decoded_s)} was read.",
            )
        if self._damaged:
            return ("Part of the file is damaged and was skipped; the rest was read.",)
        return ()

    def _frames(self) -> Iterator[av.AudioFrame]:
        heard = False
        try:
            for packet in self._container.demux(self._stream):
                try:
                    frames = packet.decode()
                except av.FFmpegError:
                    self._damaged = True
                    continue
                heard = heard or bool(frames)
                yield from (frame for frame in frames if isinstance(frame, av.AudioFrame))
        except av.FFmpegError:
            if not heard:
                raise
            self._damaged = True

    def blocks(self) -> Iterator[_Block]:
        position_s = 0.0
        for block, rate_hz in self._as_decoded():
            n_lost, first = repair(block)
            if n_lost and not self._n_lost:
                self._first_lost_s = position_s + first / rate_hz
            self._n_lost += n_lost
            position_s += len(block) / rate_hz
            yield block, rate_hz

    def _as_decoded(self) -> Iterator[_Block]:
        origin_s = (self._container.start_time or 0) / av.time_base
        converter, shape, position_s = None, None, 0.0
        for frame in self._frames():
            rate_hz = frame.sample_rate
            if rate_hz < MIN_RATE_HZ:
                raise UnreadableTakeError(
                    f"The sample rate is {rate_hz} Hz, too low to hear a voice. "
                    f"Record at {MIN_RATE_HZ} Hz or more."
                )
            # Sound can start after the picture, or resume after a drop-out: keep the clock.
            gap_s = 0.0 if frame.time is None else frame.time - origin_s - position_s
            has_gap = _MIN_GAP_S < gap_s < _MAX_GAP_S
            new_shape = (frame.format.name, frame.layout.name, rate_hz)
            if converter is None or has_gap or new_shape != shape:
                yield from _converted(converter, None)
                converter = av.AudioResampler("flt", frame_size=_BLOCK_FRAMES)
                shape = new_shape
            if has_gap:
                position_s += gap_s
                yield np.zeros((round(gap_s * rate_hz), 1), np.float32), rate_hz
            position_s += frame.samples / rate_hz
            _check_duration(position_s, MAX_DURATION_S)
            frame.pts = None
            yield from _converted(converter, frame)
        yield from _converted(converter, None)


def _converted(
    converter: av.AudioResampler | None, frame: av.AudioFrame | None
) -> Iterator[_Block]:
    for block in converter.resample(frame) if converter else []:
        values = np.array(block.to_ndarray(), np.float32).reshape(block.samples, -1)
        yield values, block.sample_rate


def _read_ahead(blocks: Iterator[_Block], pool: ThreadPoolExecutor) -> Iterator[_Block]:
    """Decodes the next block on another core while this one is resampled."""
    coming = pool.submit(next, blocks, None)
    while block := coming.result():
        coming = pool.submit(next, blocks, None)
        yield block


class _Downmix:
    """Averages channels, first turning over any that would cancel the strongest."""

    def __init__(self) -> None:
        self._products = np.zeros((0, 0))
        self._signs = np.ones(0, np.float32)

    def __call__(self, block: Samples) -> Samples:
        channels = block.shape[1]
        if channels == 1:
            return block[:, 0]
        if channels != len(self._signs):
            self._products = np.zeros((channels, channels))
            self._signs = np.ones(channels, np.float32)
        # A sample of the block is enough to tell a sign, and einsum wakes no BLAS threads.
        some = block[::7].T.astype(np.float64, order="C")
        some -= some.mean(axis=1, keepdims=True)
        self._products += np.einsum("at,bt->ab", some, some)
        power = np.diag(self._products)
        lead = int(power.argmax())
        opposed = self._products[lead] < _OPPOSED_CORRELATION * np.sqrt(power * power[lead])
        self._signs = np.where(opposed, -self._signs[lead], self._signs[lead])
        return np.asarray(reduce(np.add, map(np.multiply, block.T, self._signs / channels)))


def _resampled(blocks: Iterator[_Block]) -> Iterator[Samples]:
    downmix, nothing = _Downmix(), np.zeros(0, np.float32)
    resampler, resampler_hz, lead_s = None, 0, 0.0
    for block, rate_hz in blocks:
        mono = downmix(block)
        if resampler is None:
            # Starting at the first sound makes the samples the same after any length of silence.
            silent = int((mono != 0).argmax()) if mono.any() else len(mono)
            lead_s += silent / rate_hz
            mono = mono[silent:]
            if not len(mono):
                continue
            yield np.zeros(round(lead_s * RATE_HZ), np.float32)
        if resampler is None or rate_hz != resampler_hz:
            if resampler is not None:
                yield resampler.resample_chunk(nothing, last=True)
            resampler, resampler_hz = soxr.ResampleStream(rate_hz, RATE_HZ, 1), rate_hz
        yield resampler.resample_chunk(mono)
    if resampler is None:
        yield np.zeros(round(lead_s * RATE_HZ), np.float32)
    else:
        yield resampler.resample_chunk(nothing, last=True)


def _join(pieces: Iterator[Samples]) -> Samples:
    # A growing buffer never holds the take twice, as a list and its concatenation would.
    buffer = bytearray()
    for piece in pieces:
        buffer += piece.data
    return np.frombuffer(buffer, np.float32)
