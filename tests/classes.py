"""A class whose takes cost nothing: one real review stands in for all."""

import csv
import io
import threading
from concurrent.futures import wait
from dataclasses import replace
from functools import cache

from streamlit.testing.v1 import AppTest

from app.jobs import class_batch, class_hand_ins, class_reviews
from app.jobs.class_reviews import Scheme
from app.jobs.work import BRIEF, Work
from app.pages.classroom import downloads
from app.pages.classroom import shared as class_state
from app.state.server_run import server_run
from coach import CoachError
from coach.practice.classroom.book import Book, fingerprint
from coach.practice.classroom.enrolling import enrolled
from coach.practice.classroom.list_files import pasted
from coach.practice.classroom.roll import change_students
from coach.practice.journal.assignments import all_assignments, save_assignment
from coach.practice.journal.inbox import Inbox
from coach.practice.journal.setup import Setup
from coach.practice.journal.store import Journal
from coach.reference.sources import load_sources
from examples.voice import Sung, sing
from tests.journals import flac_holding
from tests.support import take_of

OTHER_SONG = [Sung(57 + step, 0.4) for step in (0, 9, 2, 11, 4, 1, 10, 3, 8, 0, 6, 11, 1, 7) * 2]


@cache
def scheme():
    song = load_sources(reference="twinkle")[0]
    return Scheme(replace(song, melody=replace(song.melody, name="bo sings it best.wav")))


@cache
def marked():
    return scheme().mark(lambda: take_of(sing(OTHER_SONG)), "take")


@cache
def short_take():
    return take_of(sing(OTHER_SONG[:2]))


class Lesson:
    """`changes` are made to each review, and `shown` is the demonstration."""

    def __init__(self, monkeypatch):
        self.scheme, self.failing, self.may_run = scheme(), {b"corrupt"}, threading.Event()
        self.changes, self.shown, self.sounds, real = {}, b"", {}, marked()
        self.may_run.set()
        save_assignment(Journal(), "Week one", Setup())
        self.book = Book(all_assignments(Journal())[0])

        def mark(_, load, name):
            sound = load.args[0] if isinstance(load.args[0], bytes) else load.args[0].read_bytes()
            assert self.may_run.wait(60)
            if (sound := self.sounds.get(sound, sound)) in self.failing:
                raise CoachError("The file is corrupt.")
            self.sounds[flac := flac_holding(sound)] = sound
            take = real.review.take.model_copy(update={"name": name})
            review = real.review.model_copy(update={"take": take} | self.changes)
            return real._replace(review=review, flac=flac, demonstration=self.shown)

        monkeypatch.setattr(Scheme, "mark", mark)
        for module in (class_reviews, class_hand_ins):
            monkeypatch.setattr(module.WORKERS, "run", lambda job, *_: job())
        monkeypatch.setattr(class_state, "read_scheme", lambda _: Work(BRIEF, lambda _: scheme()))
        monkeypatch.setattr(downloads, "decode_take", lambda *_: short_take())

    @property
    def batch(self):
        return server_run().class_batches.of(Inbox.of(self.book.assignment.id))

    def advance(self):
        self.batch.advance(self.book, self.scheme, fingerprint(self.book.setup))
        wait([work.future for work in self.batch.jobs])

    def drop(self, *files):
        self.batch.add(self.book, files)
        self.advance()

    def enrol(self, names):
        change_students(self.book, self.batch.inbox, lambda own: enrolled(own, pasted(names)))

    def finish(self, *students, release=False):
        rows = [row for row in self.book.takes() if row.student in students]
        for row in rows:
            self.book.finish(row.entry_id, row.seen, fingerprint(self.book.setup))
        self.book.release([(row.entry_id, row.student) for row in rows if release])

    def restart(self):
        server_run().class_batches = class_batch.Batches()
        server_run().hand_ins = class_hand_ins.HandIns()

    def page(self):
        code = "from app.pages.classroom.page import show; show()"
        return AppTest.from_string(code, default_timeout=90).run()

    def download(self):
        files = dict(downloads.every_file(self.book))
        lines = csv.DictReader(io.StringIO(files.pop("class.csv").decode("utf-8-sig")))
        return files, [(row["student"], row["page"], row["note"], row["error"]) for row in lines]
