"""The built-in coach's review of a take, as a worker makes it."""

import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

from coach import CoachError
from coach.audio.decoding import decode_backing, decode_take
from coach.audio.take import Take
from coach.coaches.built_in import BuiltInCoach
from coach.issues.preferences import Preferences
from coach.pipeline import Request, Result, run
from coach.practice.journal.setup import SungTo
from coach.reference.performance import Performance
from coach.reference.song import Song
from visualizers.playback import other_mix, to_flac
from visualizers.view import Tracks, build_tracks

__all__ = ["Measured", "OtherSound", "Sound", "Span", "SungTo", "measure", "warm_up"]

Span = tuple[float | None, float | None]


@dataclass(frozen=True)
class Recorded:
    """Loads what the recorder sent. No file of it exists, so it can be played before it is read."""

    wav: bytes
    name: str
    warnings: tuple[str, ...] = ()

    def __call__(self) -> Take:
        take = decode_take(self.wav, self.name)
        return replace(take, warnings=(*self.warnings, *take.warnings))


@dataclass
class Sound:
    """Once decoded it is kept only as FLAC."""

    load: Callable[[], Take]  # it must pickle
    waiting_bytes: int
    flac: bytes = b""
    duration_s: float = 0.0
    sung_to: SungTo | None = None

    def decode(self, span: Span) -> Take:
        return self.with_backing(self.load()).span(*span)

    def with_backing(self, take: Take) -> Take:
        if not self.sung_to:
            return take
        return take.sung_to(decode_backing(self.sung_to.flac), in_step=self.sung_to.in_step)

    def keep(self, flac: bytes, duration_s: float, name: str, warnings: tuple[str, ...]) -> None:
        self.load, self.waiting_bytes = partial(_reload, flac, name, warnings), 0
        self.flac, self.duration_s = flac, duration_s

    def refuse(self, cause: str) -> None:
        self.load, self.waiting_bytes = partial(_refuse, cause), 0


def _reload(flac: bytes, name: str, warnings: tuple[str, ...]) -> Take:
    return replace(decode_take(flac, name), warnings=warnings)


def _refuse(cause: str = "The samples stayed in the worker.") -> Take:
    raise CoachError(cause)


class OtherSound(NamedTuple):
    """An `OtherMix` of one span, ready to play."""

    flac: bytes
    start_s: float
    has_music: bool


class Measured(NamedTuple):
    """The built-in coach's result, with what the timeline draws."""

    result: Result
    tracks: Tracks
    elapsed_s: float
    other: OtherSound | None = None  # only in a span's first review

    @property
    def sound_bytes(self) -> int:
        backing = self.result.performance.backing
        voice_bytes = backing.voice.nbytes if backing and backing.voice is not None else 0
        return voice_bytes + (len(self.other.flac) if self.other else 0)

    def sharing(self, earlier: Performance) -> "Measured":
        """A worker sends back a copy of the voice that was parted from its backing."""
        heard = replace(self.result.performance, backing=earlier.backing, alone=earlier.alone)
        return self._replace(result=replace(self.result, performance=heard))

    def bound_to(self, take: Callable[[], Take], song: Song) -> "Measured":
        """Samples do not travel between processes, and a song's copy would not equal it."""
        heard = replace(self.result.performance, take=take, song=song)
        return self._replace(result=replace(self.result, performance=heard))


def warm_up() -> None:
    """Being sent this makes a worker import all that `measure` needs."""


def measure(
    sound: Sound,
    span: Span,
    song: Song,
    preferences: Preferences,
    earlier: Performance | None,
    *,
    advance: Callable[[str, float], None],
    keep: Callable[..., None],
) -> Measured:
    """`keep` is `Sound.keep`, called early so that a take that is refused can still be played."""

    def progress(share: float) -> None:
        stage = "Following the pitch and tone" if share < 1 else "Weighing notes and phrases"
        advance(stage, 0.15 + 0.75 * share)

    advance("Reading the recording", 0.05)
    take = sound.load()
    if not sound.flac:
        keep(to_flac(take), take.file_duration_s, take.name, take.warnings)
    take, began_s = sound.with_backing(take).span(*span), time.monotonic()
    if earlier:
        advance("Listening for the words" if song.lyrics else "Following the melody", 0.5)
        earlier = replace(earlier, take=lambda: take)
    result = run(Request(take, BuiltInCoach(preferences), song, earlier), progress)
    heard, elapsed_s = result.performance, time.monotonic() - began_s
    mix = None if earlier else other_mix(take, heard)
    other = OtherSound(to_flac(mix.take), take.start_s, mix.has_music) if mix else None
    return Measured(result, build_tracks(take, heard), elapsed_s, other).bound_to(_refuse, song)
