"""A take's sound, and the reviews made of one span of it. All come from `coach.pipeline`."""

import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, NamedTuple, TypeVar

from app.work import BRIEF, DECODING_TURN, HOSTED_MODELS, LOCAL_MODELS, NEW_TAKES, Work
from coach import CoachError, Review
from coach.audio.decoding import decode_take
from coach.audio.take import Take
from coach.coaches import Options, make_coach
from coach.coaches.built_in import BuiltInCoach
from coach.coaches.catalogue import ModelSpec
from coach.issues.preferences import DEFAULTS, Preferences
from coach.pipeline import Request, Result, run
from coach.reference.performance import Performance
from coach.reference.song import NO_SONG, Song
from visualizers.playback import to_flac
from visualizers.view import Tracks, build_tracks

T = TypeVar("T")
Span = tuple[float | None, float | None]
WHOLE: Span = (None, None)
_MAX_REVIEWS = 5  # heuristic: of one span, so that going back to a recent choice is instant


@dataclass
class Sound:
    """Once decoded it is kept only as FLAC, which is also what plays."""

    load: Callable[[], Take]
    waiting_bytes: int
    flac: bytes = b""
    duration_s: float = 0.0
    lock: threading.Lock = field(default_factory=threading.Lock)

    def decode(self, span: Span) -> Take:
        with self.lock:
            try:
                take = self.load()
            except CoachError as error:
                self.load, self.waiting_bytes = partial(_refuse, str(error)), 0
                raise
            if not self.flac:
                self.flac, self.duration_s = to_flac(take), take.file_duration_s
                self.load = partial(_reload, self.flac, take.name, take.warnings)
                self.waiting_bytes = 0
        return take.span(*span)


def _reload(flac: bytes, name: str, warnings: tuple[str, ...]) -> Take:
    return replace(decode_take(flac, name), warnings=warnings)


def _refuse(message: str) -> Take:
    raise CoachError(message)


class Measured(NamedTuple):
    """The built-in coach's result, with what the timeline draws."""

    result: Result
    tracks: Tracks
    elapsed_s: float


class Question(NamedTuple):
    """What a model is asked. The song is part of it, since its claims are checked against that."""

    spec: ModelSpec
    options: Options
    song: Song = NO_SONG

    @property
    def key(self) -> object:
        return self.spec.model_dump_json(), self.options, self.song


class SpanReviews:
    """One span of a take. It is analysed once, whoever reviews it and against whatever song."""

    def __init__(self, sound: Sound, span: Span) -> None:
        self.sound, self.span = sound, span
        self.asked: dict[object, Work[Any]] = {}  # may have been paid for, so it is never trimmed
        self.page_states: dict[type, Any] = {}
        self.page_bytes = 0  # of samples in `page_states`
        self.plain: Work[Measured] = Work(
            NEW_TAKES, partial(_measure, sound, span, NO_SONG, DEFAULTS, None)
        )
        self._measured = {(NO_SONG, DEFAULTS): self.plain}

    @property
    def work(self) -> list[Work[Any]]:
        return [*self._measured.values(), *self.asked.values()]

    @property
    def first(self) -> Measured:
        """With no song or style. For a span whose `plain` work has succeeded."""
        assert self.plain.result
        return self.plain.result

    def with_samples(self, use: Callable[[Take], T]) -> T:
        with DECODING_TURN:
            return use(self.sound.decode(self.span))

    def _earlier(self, song: Song) -> Performance:
        """The same song needs no new alignment, and no second hearing of its words."""
        done = (work.result for (sung, _), work in list(self._measured.items()) if sung == song)
        return next(filter(None, done), self.first).result.performance

    def measure(self, song: Song, preferences: Preferences) -> Work[Measured]:
        if (song, preferences) not in self._measured:
            do = partial(_measure, self.sound, self.span, song, preferences, self._earlier(song))
            for old in list(self._measured)[1 : 2 - _MAX_REVIEWS]:
                self._measured.pop(old).cancel()
            self._measured[song, preferences] = Work(BRIEF, do)
        return self._measured[song, preferences]

    def ask(self, question: Question, key: str | None) -> Work[Review]:
        load, heard = partial(self.sound.decode, self.span), self._earlier(question.song)

        def do(work: Work[Review]) -> Review:
            coach = make_coach(question.spec, key, question.options, work.stop)
            return run(Request(load, coach, question.song, heard), turn=DECODING_TURN).review

        return Work(LOCAL_MODELS if question.spec.runs_here else HOSTED_MODELS, do)


def _measure(
    sound: Sound,
    span: Span,
    song: Song,
    preferences: Preferences,
    earlier: Performance | None,
    work: Work[Measured],
) -> Measured:
    def advance(share: float) -> None:
        stage = "Following the pitch and tone" if share < 1 else "Weighing notes and phrases"
        work.advance(stage, 0.15 + 0.75 * share)

    with DECODING_TURN:
        work.advance("Reading the recording", 0.05)
        take, began_s = sound.decode(span), time.monotonic()
        if earlier:
            work.advance("Listening for the words" if song.lyrics else "Following the melody", 0.5)
        fresh = [take]  # given once: a result that is kept must not hold on to the samples

        def load() -> Take:
            return fresh.pop() if fresh else sound.decode(span)

        result = run(Request(load, BuiltInCoach(preferences), song, earlier), advance)
        return Measured(result, build_tracks(take, result.performance), time.monotonic() - began_s)
