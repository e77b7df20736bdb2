"""One sound track of a file, as blocks of samples on the file's own clock."""

import os
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any, BinaryIO

import av
import numpy as np
from av.audio.stream import AudioStream
from av.container import InputContainer

from coach.audio import headers
from coach.audio.repair import repair
from coach.audio.take import Samples
from coach.errors import TooLongError, UnreadableTakeError
from coach.notation import clock, counted

MIN_RATE_HZ = 8_000  # a telephone's, and all that the measures need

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
_LENGTH_SLACK_S = 0.5  # heuristic: encoders pad, and headers round
_MIN_GAP_S = 0.05  # heuristic: less is timestamp jitter
_MAX_GAP_S = 120.0  # heuristic: more is a broken clock
_BLOCK_FRAMES = 1 << 16  # heuristic: few calls, little memory
SHORTEN = (
    "Cut it down to the songs you want reviewed, in your phone's recorder or an editor such as "
    "Audacity"
)

Block = tuple[Samples, int]  # (frames, channels) and the rate, which can change inside a file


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


def open_tracks(source: BinaryIO) -> tuple[InputContainer, list[AudioStream]]:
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


def length_stated_s(container: InputContainer, stream: AudioStream) -> float | None:
    if stream.duration and stream.time_base:
        return float(stream.duration * stream.time_base)
    return container.duration / av.time_base if container.duration else None


def refuse_if_long(container: InputContainer, stream: AudioStream, longest_s: float) -> None:
    """Headers can be absent or wrong, so a doubtful length is counted from undecoded packets."""
    stated_s = length_stated_s(container, stream)
    if stated_s is not None and stated_s <= longest_s:
        return
    tick_s, counted_s = float(stream.time_base or 0), 0.0
    for packet in container.demux(stream):
        counted_s += (packet.duration or 0) * tick_s
        check_duration(counted_s, longest_s)


def check_duration(duration_s: float, longest_s: float) -> None:
    if duration_s > longest_s + _LENGTH_SLACK_S:
        raise TooLongError(
            f"The recording is longer than the limit of {longest_s // 60:g} minutes. {SHORTEN}."
        )


class Reader:
    """Decodes one stream to blocks, and notes any damage on the way."""

    def __init__(self, container: InputContainer, stream: AudioStream, longest_s: float) -> None:
        self._container, self._stream, self._longest_s = container, stream, longest_s
        self._damaged, self._decoded_s = False, 0.0
        self._n_lost, self._first_lost_s = 0, 0.0

    def warnings(self, promised_s: float | None) -> tuple[str, ...]:
        lost = (
            f"The file is damaged: it has {counted(self._n_lost, 'sample')} with no valid value, "
            f"from {clock(self._first_lost_s)} on. The gaps were bridged, but a fault heard there "
            "may be the file's. Export it again if you can."
        )
        return self._of_the_stream(self._decoded_s, promised_s) + (lost,) * bool(self._n_lost)

    def _of_the_stream(self, decoded_s: float, promised_s: float | None) -> tuple[str, ...]:
        trusted = self._container.format.name not in _LENGTH_IS_A_GUESS and self._stream.duration
        stated_s = promised_s or (trusted and length_stated_s(self._container, self._stream))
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

    def blocks(self) -> Iterator[Block]:
        for block, rate_hz in self._as_decoded():
            n_lost, first = repair(block)
            if n_lost and not self._n_lost:
                self._first_lost_s = self._decoded_s + first / rate_hz
            self._n_lost += n_lost
            self._decoded_s += len(block) / rate_hz
            yield block, rate_hz

    def _as_decoded(self) -> Iterator[Block]:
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
            check_duration(position_s, self._longest_s)
            frame.pts = None
            yield from _converted(converter, frame)
        yield from _converted(converter, None)


def _converted(converter: av.AudioResampler | None, frame: av.AudioFrame | None) -> Iterator[Block]:
    for block in converter.resample(frame) if converter else []:
        values = np.array(block.to_ndarray(), np.float32).reshape(block.samples, -1)
        yield values, block.sample_rate


def read_ahead(blocks: Iterator[Block], pool: ThreadPoolExecutor) -> Iterator[Block]:
    """Decodes the next block on another core while this one is resampled."""
    coming = pool.submit(next, blocks, None)
    while block := coming.result():
        coming = pool.submit(next, blocks, None)
        yield block
