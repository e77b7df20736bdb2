"""What students' links ask of the server: an assignment's sounds, and a place for their takes."""

import threading
import time
from collections import Counter
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from app.jobs.class_batch import Batch
from app.jobs.class_reviews import Scheme
from app.jobs.kept_takes import size_bytes
from app.jobs.work import FILES, WORKERS, Work, file_limits
from coach import CoachError
from coach.audio.take import RATE_HZ, Samples, Take
from coach.practice.classroom.arriving import Upload
from coach.practice.classroom.book import Book, fingerprint
from coach.practice.classroom.links import RefusedError
from coach.practice.classroom.platforms import Origin
from coach.practice.journal.class_lists import Student
from coach.practice.journal.inbox import Waiting
from coach.practice.journal.setup import Setup
from coach.practice.sing_along import instruments
from coach.practice.sing_along.arranging import MAX_MUSIC_S
from coach.reference.melody import Melody
from coach.reference.phrasing import phrases
from visualizers.playback import to_mp3

# Heuristic, for each link in a minute: two files at the size limit; a choir at the shared code;
# and a few of what costs seconds or megabytes.
PER_MINUTE = {"request": 600, "name": 100, "download": 12}
_KEPT_READINGS = 3  # heuristic: assignments that are open at once
_RINGING_S = 0.5  # heuristic: after the melody's last note


class Ready(NamedTuple):
    """An assignment as a student's page needs it. The sounds are MP3, and empty if it has none."""

    scheme: Scheme
    setup_id: str
    example: bytes
    music: bytes
    music_id: str
    words: str


def _ready(setup: Setup) -> Ready:
    scheme, music = Scheme.of(setup), None
    with suppress(CoachError):  # a score that is too long to play is sung without
        music = scheme.music() if scheme.music_id else None
    example, melody = scheme.shown, scheme.song.melody
    if not example and music and music.with_guide is not None:
        example = _mp3(music.with_guide)
    elif not example and melody:
        notes = [each for each in melody.notes if each.end_s <= MAX_MUSIC_S] or melody.notes[:1]
        n_samples = round((min(notes[-1].end_s, MAX_MUSIC_S) + _RINGING_S) * RATE_HZ)
        played = instruments.play(notes, instruments.GUIDE, n_samples)
        example = _mp3(played[round(max(notes[0].start_s - _RINGING_S, 0) * RATE_HZ) :])
    sound, music_id = (_mp3(music.samples), scheme.music_id) if music else (b"", "")
    words = scheme.song.lyrics or (_words(melody) if melody else "")
    return Ready(scheme, fingerprint(setup), example, sound, music_id, words)


def _words(melody: Melody) -> str:
    sung = [note.syllable or note.prompt.removesuffix("- ") for note in melody.notes]
    if len(lines := "".join(sung).strip().splitlines()) == 1:
        lines = ["".join(sung[each.start : each.stop]) for each in phrases(melody)]
    return "\n".join(filter(None, map(str.strip, lines)))


def _mp3(samples: Samples) -> bytes:
    return to_mp3(Take("", samples[: MAX_MUSIC_S * RATE_HZ], MAX_MUSIC_S))


class HandIns:
    def __init__(self) -> None:
        self.url = ""  # where students find their page, if it is served
        self._readings: dict[object, Work[Ready]] = {}
        self._asked, self._minute = Counter[tuple[str, str]](), 0
        self._reading, self._writing = threading.Lock(), threading.Lock()
        self._counting = threading.Lock()

    def link(self, secret: str) -> str:
        """A browser sends no part of an address after "#", so no proxy's log can hold it."""
        return f"{self.url}/#{secret}"

    def count(self, secret: str, kind: str) -> None:
        """Behind a proxy all have one address, so each link has its own rate."""
        with self._counting:
            if (minute := int(time.monotonic() // 60)) != self._minute:
                self._asked, self._minute = Counter(), minute
            self._asked[secret, kind] += 1
            if self._asked[secret, kind] > PER_MINUTE[kind]:
                raise RefusedError("That was too much at once. Try again in a minute.", 429)

    def reading(self, book: Book) -> Work[Ready]:
        """Done once for the whole class."""
        query = "SELECT settings, melody, backing FROM assignments WHERE id = ?"
        key = tuple(book.journal.select(query, book.assignment.id))
        with self._reading:
            if not (work := self._readings.pop(key, None)) or work.broke_down:
                setup = book.setup
                limits = file_limits(size_bytes(setup))
                work = Work(
                    FILES, lambda own: WORKERS.run(partial(_ready, setup), limits, own.stop)
                )
            self._readings = dict([*self._readings.items(), (key, work)][-_KEPT_READINGS:])
            return work

    def receive(
        self, batch: Batch, upload: Upload, at: int, piece: bytes, music: str
    ) -> int | None:
        """Gives how much is here, or None once all of it is in the inbox, and so on the disk.

        `music` is the id of what the page played, if it recorded the take.
        """
        with batch.lock, self._writing:  # a review that ends removes the inbox, if it is empty
            if not upload.held_bytes and upload.is_in():
                return None
            upload.check()
            upload.add(at, piece)
            if upload.held_bytes < upload.size_bytes:
                return upload.held_bytes
        holder = upload.holder
        with batch.lock:
            if upload.held_bytes < upload.size_bytes:  # the same piece came twice
                return None if upload.is_in() else 0
            upload.check_count()
            if isinstance(holder.who, Student):
                student = holder.who.name
            else:
                typed = Origin(upload.file, holder.name, holder.sender, is_stated=True)
                (student,) = batch.names_for(holder.book, [typed])
            waiting = Waiting(
                id=upload.id,
                file=upload.file,
                student=student,
                sender=holder.sender,
                arrived_s=time.time(),
                in_step_with=music,
            )
            batch.inbox.put(waiting, upload.part)
            batch.n_changes += 1
        self.review(batch, holder.book)
        return None

    def review(self, batch: Batch, book: Book) -> None:
        """Now, so that a student learns of a file that will not do while the teacher is away."""

        def begin(_: object) -> None:
            if ready := work.result:
                batch.review_waiting(book, ready.scheme, ready.setup_id)

        (work := self.reading(book)).future.add_done_callback(begin)
