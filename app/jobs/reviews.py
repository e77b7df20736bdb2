"""A take's sound, and the reviews made of one span of it. All come from `coach.pipeline`."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple, TypeVar

from app.jobs import work as lanes
from app.jobs.measuring import Measured, Sound, Span, measure
from app.jobs.work import DECODING_TURN, Work
from coach import CoachError, Review
from coach.audio.take import Take
from coach.coaches import Options, make_coach
from coach.coaches.catalogue import ModelSpec
from coach.errors import WorkerLostError
from coach.issues.preferences import DEFAULTS, Preferences
from coach.pipeline import Request, run
from coach.practice.sing_along.keys import transposed
from coach.reference.melody import Melody
from coach.reference.performance import Performance
from coach.reference.song import NO_SONG, Song

__all__ = ["WHOLE", "Measured", "Question", "Sound", "Span", "SpanReviews"]

T = TypeVar("T")
WHOLE: Span = (None, None)
_MAX_REVIEWS = 5  # heuristic: of one span, so that going back to a recent choice is instant


class Question(NamedTuple):
    """What a model is asked. The song is part of it, since its claims are checked against that."""

    spec: ModelSpec
    options: Options
    song: Song = NO_SONG

    @property
    def key(self) -> object:
        return self.spec.model_dump_json(), self.options, self.song


def _twice(attempt: Callable[[], T]) -> T:
    """A worker that the system killed is no fault of the take's."""
    try:
        return attempt()
    except WorkerLostError:
        return attempt()


class SpanReviews:
    """One span of a take. It is analysed once, whoever reviews it and against whatever song."""

    def __init__(self, sound: Sound, span: Span) -> None:
        self.sound, self.span = sound, span
        self.asked: dict[object, Work[Any]] = {}  # may have been paid for, so it is never trimmed
        self.page_states: dict[type, Any] = {}
        self.page_bytes = 0  # of samples in `page_states`
        self._moved: dict[Melody, Melody] = {}
        self.plain: Work[Measured] = self._start(NO_SONG, DEFAULTS, None)
        self._measured = {(NO_SONG, DEFAULTS): self.plain}

    @property
    def work(self) -> list[Work[Any]]:
        return [*self._measured.values(), *self.asked.values()]

    @property
    def has_replies(self) -> bool:
        return any(not work.error for work in self.asked.values())

    @property
    def first(self) -> Measured:
        """With no song or style. For a span whose `plain` work has succeeded."""
        assert self.plain.result
        return self.plain.result

    def with_samples(self, use: Callable[[Take], T]) -> T:
        with DECODING_TURN:
            return use(self.sound.decode(self.span))

    def with_voice(self, use: Callable[[Take], T]) -> T:
        """As `with_samples`, without any music that was taken out."""
        backing = self.first.result.performance.backing
        return self.with_samples(lambda take: use(backing.voice_of(take) if backing else take))

    def _as_played(self, song: Song) -> Song:
        """In the key of the music. A melody equals only itself, so each is moved once."""
        semitones = self.sound.sung_to.semitones if self.sound.sung_to else 0
        if not (song.melody and semitones):
            return song
        if song.melody not in self._moved:
            self._moved = dict(list(self._moved.items())[1 - _MAX_REVIEWS :])
            self._moved[song.melody] = transposed(song.melody, semitones)
        return replace(song, melody=self._moved[song.melody])

    def _earlier(self, song: Song) -> Performance:
        """The same song needs no new alignment, and no second hearing of its words."""
        done = (work.result for (sung, _), work in list(self._measured.items()) if sung == song)
        return next(filter(None, done), self.first).result.performance

    def measure(self, song: Song, preferences: Preferences) -> Work[Measured]:
        """Work on an earlier choice stops, so that one page holds one turn."""
        song = self._as_played(song)
        wanted = self._measured.get((song, preferences))
        for other in self._measured.values():
            if other is not wanted:
                other.cancel()
        if wanted is None or wanted.cancelled:
            earlier = self._earlier(song)
            for old in list(self._measured)[1 : 2 - _MAX_REVIEWS]:
                del self._measured[old]
            wanted = self._measured[song, preferences] = self._start(song, preferences, earlier)
        return wanted

    def try_again(self) -> None:
        """Whatever broke down. Work on a song starts anew when it is next asked for."""
        self._measured = {key: work for key, work in self._measured.items() if not work.broke_down}
        if self.plain.broke_down:
            self.plain = self._measured[NO_SONG, DEFAULTS] = self._start(NO_SONG, DEFAULTS, None)

    def _start(
        self, song: Song, preferences: Preferences, earlier: Performance | None
    ) -> Work[Measured]:
        sound, span = self.sound, self.span
        lane = lanes.BRIEF if earlier else lanes.NEW_TAKES
        workers, limits = lanes.WORKERS, lanes.TAKE_LIMITS
        if earlier and song.lyrics and song != earlier.song:
            lane, workers, limits = lanes.LYRICS, lanes.LYRICS_WORKERS, lanes.LYRICS_LIMITS

        def do(work: Work[Measured]) -> Measured:
            job = partial(measure, sound, span, song, preferences, earlier)
            once = partial(
                workers.run, job, limits, work.stop, advance=work.advance, keep=sound.keep
            )
            try:
                found = _twice(once)
            except CoachError as error:
                if not (sound.flac or work.cancelled or isinstance(error, WorkerLostError)):
                    sound.refuse(str(error))
                raise
            found = found.sharing(earlier) if earlier else found
            return found.bound_to(partial(sound.decode, span), song)

        return Work(lane, do)

    def ask(self, question: Question, key: str | None) -> Work[Review]:
        song = self._as_played(question.song)
        load, heard = partial(self.sound.decode, self.span), self._earlier(song)

        def do(work: Work[Review]) -> Review:
            coach = make_coach(question.spec, key, question.options, work.stop)
            return run(Request(load, coach, song, heard), turn=DECODING_TURN).review

        spec = question.spec
        return Work(lanes.local_lane(spec.base_url) if spec.runs_here else lanes.HOSTED_MODELS, do)
