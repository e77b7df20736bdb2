"""A class's takes, reviewed side by side in workers. Each leaves memory once it is done."""

import hashlib
import os
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TypeVar

from app.jobs import work as lanes
from app.jobs.music import Recipe, demonstration_of
from app.jobs.work import Lane, Work
from app.jobs.workers import Workers
from coach import UnreadableTakeError, checkpoints
from coach.audio.decoding import MAX_DURATION_S, decode_backing, decode_music, decode_take
from coach.audio.take import LIFTED, MusicFile, Take
from coach.coaches.built_in import BuiltInCoach
from coach.issues.preferences import DEFAULTS, Preferences
from coach.pipeline import Request, Result, run
from coach.practice.classroom.book import Marked
from coach.practice.classroom.passages import demonstrated, sung_phrases
from coach.practice.classroom.sheet import Sheet
from coach.practice.classroom.table import Row, unnamed
from coach.practice.journal.measures import measures_of
from coach.practice.journal.setup import Setup
from coach.practice.sing_along.arranging import Arrangement
from coach.reference.lyrics import lyric_words
from coach.reference.song import Song
from visualizers.playback import other_mix, to_flac, to_mp3
from visualizers.student_page import student_page
from visualizers.view import build_tracks

T = TypeVar("T")
# Heuristic: a review keeps about two cores busy, and a second fills the gaps of the first.
SIDE_BY_SIDE = max(2, (os.cpu_count() or 1) // 2)
_LANE = Lane(SIDE_BY_SIDE, "Waiting")
WORKERS = Workers(n_kept=SIDE_BY_SIDE, kept_mb=500)  # as `app.jobs.work.WORKERS`


@dataclass(frozen=True)
class Scheme:
    """What every take of the class is measured against. Loaders must pickle."""

    song: Song
    preferences: Preferences = DEFAULTS
    backing: bytes = b""
    demonstration: bytes = b""  # the teacher's recording, if the melody is one
    shown: bytes = b""  # that as MP3, for students
    score: bytes = b""  # the melody's file, if it has other parts
    backing_choice: str = ""  # as `MusicFile.choice`
    in_step: bool = False  # a student's page played the music while it recorded the take

    @classmethod
    def of(cls, setup: Setup) -> "Scheme":
        """Reads the files, and refuses a bad one before any take is measured."""
        song = setup.song()
        if song.lyrics:
            lyric_words(song.lyrics)  # refuses too many
        scheme = cls(song, setup.settings.preferences)
        if setup.backing:
            try:
                choice = decode_music(setup.backing.data, MAX_DURATION_S).choice
            except UnreadableTakeError as error:
                raise UnreadableTakeError(f"The backing cannot be used. {error}") from None
            scheme = replace(scheme, backing=setup.backing.data, backing_choice=choice)
        return scheme.with_melody_file(setup.melody.data) if setup.melody else scheme

    def with_melody_file(self, file: bytes) -> "Scheme":
        melody = self.song.melody
        if melody and (recording := demonstration_of(melody, file)):
            shown = to_mp3(decode_take(recording.flac, ""))
            return replace(self, demonstration=recording.flac, shown=shown)
        return replace(self, score=file) if melody and melody.parts else self

    @property
    def original(self) -> bytes:
        """A FLAC whose last channel has the melody as it should be sung, if there is one."""
        is_song = self.backing_choice == LIFTED and self.song.melody and self.song.melody.lifted
        return self.demonstration or (self.backing if is_song else b"")

    @property
    def music_id(self) -> str:
        """Of what `music` gives. Empty if there is nothing to sing to."""
        melody = self.song.melody
        written = repr(melody.notes).encode() if melody and not melody.performed else b""
        source = self.backing or written + self.score
        return hashlib.sha256(source).hexdigest() if source else ""

    def music(self) -> MusicFile:
        """The backing, or else the written notes after a count-in."""
        if self.backing:
            music = decode_backing(self.backing)
            # A review would repeat the choice, and with it the names of a zip's files.
            return music if music.choice == LIFTED else replace(music, choice="")
        recipe = Recipe("The melody", Arrangement(), self.song.melody, score=self.score, guide=True)
        return decode_backing(recipe.prepare().sung_to.flac)

    def following(self, played: str) -> "Scheme":
        """For a take that was recorded to the music with this id, which may have changed since."""
        return replace(self, in_step=bool(played) and played == self.music_id)

    def vouched(self) -> "Scheme":
        melody = self.song.melody and replace(self.song.melody, vouched=True)
        return replace(self, song=replace(self.song, melody=melody))

    def _review(self, take: Take, name: str) -> tuple[Take, Result]:
        music = self.music() if self.backing or self.in_step else None
        take = replace(take, name=name).sung_to(music, in_step=self.in_step)
        return take, run(Request(take, BuiltInCoach(self.preferences), self.song))

    def mark(self, load: Callable[[], Take], name: str) -> Marked:
        """For the journal."""
        take, result = self._review(load(), name)
        review, heard = result.review, result.performance
        tracks = build_tracks(take, heard).model_dump_json()
        kept = review, sung_phrases(result), measures_of(review, heard), tracks, to_flac(take)
        return Marked(*kept, self.shown, demonstrated(result) if self.shown else [])

    def page(self, load: Callable[[], Take], row: Row) -> tuple[Row, str]:
        """For a folder."""
        take, result = self._review(load(), row.file)
        row = replace(row, review=result.review, phrases=sung_phrases(result))
        tracks, other = build_tracks(take, result.performance), other_mix(take, result.performance)
        sheet = Sheet(demonstrated=demonstrated(result))
        shown = replace(row, review=unnamed(result.review), sheet=sheet)
        return row, student_page(take, tracks, shown, other=other, demonstration=self.shown)

    def start(self, job: Callable[[], Callable[[], T]], use: Callable[[T], None]) -> Work[None]:
        """When its turn comes, `job()` gives what a worker runs. `use` takes the result away."""
        lane, workers, limits = _LANE, WORKERS, lanes.TAKE_LIMITS
        if self.song.lyrics and checkpoints.is_installed():
            lane, workers, limits = lanes.LYRICS, lanes.LYRICS_WORKERS, lanes.LYRICS_LIMITS
        return Work(lane, lambda own: use(workers.run(job(), limits, own.stop)))
