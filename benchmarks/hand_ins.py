"""Thirty students hand in at once, through dropped connections and a server that is killed.

It checks that nothing is lost, and measures the memory and how soon the teacher's page answers, in
Chromium. Exits 1 if a take is lost, doubled, changed or misnamed.
"""

import argparse
import io
import os
import socket
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil
import requests
import soundfile
import soxr
from playwright.sync_api import Page, sync_playwright

from app.state.inboxes import PIECE_BYTES
from benchmarks.browser import chromium, free_port
from benchmarks.songs import songs_folder
from coach.audio.decoding import decode_take
from coach.practice.classroom.book import Book
from coach.practice.journal.assignments import all_assignments, save_assignment
from coach.practice.journal.class_lists import ClassList, Student
from coach.practice.journal.inbox import Inbox
from coach.practice.journal.setup import File, Setup
from coach.practice.journal.store import Journal
from visualizers.playback import to_flac

_PHONE_HZ = 48_000  # a student's page sends 16-bit WAV at the microphone's rate
_DROP_EVERY = 3  # of the students: theirs drops in the middle of a piece
_LOOK_S, _RETRY_S, _PATIENCE_S = 0.2, 1.0, 300


class Server:
    def __init__(self, home: Path) -> None:
        self.home, self.port, self.hand_in_port = home, free_port(), free_port()
        self.url = f"http://127.0.0.1:{self.hand_in_port}"
        self.own_mb = self.all_mb = 0.0  # peaks, without and with its workers
        self.start()
        threading.Thread(target=self._watch, daemon=True).start()

    def start(self) -> None:
        flags = ["--no-browser", "--port", str(self.port), "--hand-in-url", self.url]
        self.process = psutil.Popen(
            [sys.executable, "-m", "app", *flags, "--hand-in-port", str(self.hand_in_port)],
            env=os.environ | {"VOCAL_COACH_HOME": str(self.home)},
            stderr=subprocess.DEVNULL,
        )
        while self.process.poll() is None:
            with suppress(OSError), socket.create_connection(("127.0.0.1", self.port)):
                return
            time.sleep(_LOOK_S)
        sys.exit("The app did not start.")

    def kill(self) -> None:
        for each in (self.process, *self.process.children(recursive=True)):
            with suppress(psutil.Error):
                each.kill()
        self.process.wait()

    def _watch(self) -> None:
        while True:
            with suppress(psutil.Error):
                family = (self.process, *self.process.children(recursive=True))
                sizes_mb = [each.memory_info().rss / 1e6 for each in family]
                self.own_mb = max(self.own_mb, sizes_mb[0])
                self.all_mb = max(self.all_mb, sum(sizes_mb))
            time.sleep(_LOOK_S)


@dataclass(frozen=True)
class Sender:
    student: Student
    wav: bytes
    drops: bool

    def hand_in(self, server: Server) -> float:
        """As `hand_in_line.js` does. Gives the time at which it was confirmed."""
        path, at, is_asking = f"/take/k?size={len(self.wav)}&name=take.wav&at=", 0, True
        may_drop = self.drops
        while True:
            piece = b"" if is_asking else self.wav[at : at + PIECE_BYTES]
            try:
                if may_drop and at:
                    may_drop = False
                    self._drop(server, f"{path}{at}", piece)
                reply = requests.put(
                    f"{server.url}{path}{at}",
                    piece,
                    headers={"X-Link": self.student.secret},
                    timeout=_PATIENCE_S,
                )
                reply.raise_for_status()
            except OSError:
                is_asking = True
                time.sleep(_RETRY_S)
                continue
            if reply.json()["is_handed_in"]:
                return time.perf_counter()
            at, is_asking = reply.json()["held_bytes"], False

    def _drop(self, server: Server, path: str, piece: bytes) -> None:
        head = f"PUT {path} HTTP/1.1\r\nHost: phone\r\nX-Link: {self.student.secret}\r\n"
        with socket.create_connection(("127.0.0.1", server.hand_in_port)) as line:
            line.sendall(f"{head}Content-Length: {len(piece)}\r\n\r\n".encode())
            line.sendall(piece[: len(piece) // 2])
        raise ConnectionResetError


def set_up(home: Path, n_students: int) -> tuple[Book, list[Sender]]:
    """The rated singers in turn, each student's take cut a little shorter than the last."""
    paths = sorted((songs_folder() / "rated").glob("*.flac"))
    paths.remove(teacher := songs_folder() / "rated" / "teacher.flac")
    journal = Journal(home / "journal.sqlite")
    save_assignment(journal, "Song", Setup(melody=File(teacher.name, teacher.read_bytes())))
    senders = []
    for number in range(n_students):
        samples, rate_hz = soundfile.read(paths[number % len(paths)])
        sound = soxr.resample(samples, rate_hz, _PHONE_HZ)[: -1000 * (number + 1)]
        soundfile.write(wav := io.BytesIO(), sound, _PHONE_HZ, "PCM_16", format="WAV")
        student = Student(name=f"Student {number}", listed=f"Student {number}")
        senders.append(Sender(student, wav.getvalue(), number % _DROP_EVERY == 0))

    def enrol(listed: ClassList) -> None:
        listed.students = [each.student for each in senders]
        listed.open()

    (book := Book(all_assignments(journal)[0], journal)).change_list(enrol)
    return book, senders


def answers_s(page: Page) -> list[float]:
    """From a press until its section is drawn, there and back."""
    found = []
    for section, drawn in (("Students", "text=Handing in from phones"), ("Table", "tbody tr")):
        began_s = time.perf_counter()
        page.get_by_role("radio", name=section).click()
        page.locator(drawn).first.wait_for()
        found.append(time.perf_counter() - began_s)
    return found


def open_class(page: Page, server: Server) -> None:
    page.goto(f"http://127.0.0.1:{server.port}/class")
    page.locator("tbody tr").first.wait_for()


def wrong_takes(book: Book, senders: list[Sender]) -> list[str]:
    """The students who do not have just one take, with the very sound that they sent."""
    kept = [(each.student, book.journal.sound(each.take)[1]) for each in book.filed()]
    return [
        each.student.name
        for each in senders
        if [flac for name, flac in kept if name == each.student.name]
        != [to_flac(decode_take(each.wav, ""))]
    ]


def run(home: Path, page: Page, n_students: int) -> bool:
    book, senders = set_up(home, n_students)
    inbox, server = Inbox.of(book.assignment.id, home), Server(home)
    try:
        open_class(page, server)
        idle_s = answers_s(page) + answers_s(page)
        idle_mb, began_s = server.own_mb, time.perf_counter()
        pool = ThreadPoolExecutor(n_students)
        sending: list[Future[float]] = [pool.submit(each.hand_in, server) for each in senders]
        while sum(each.done() for each in sending) < n_students // 3:
            wait([each for each in sending if not each.done()], return_when="FIRST_COMPLETED")
        told = {e.student.name for e, own in zip(senders, sending, strict=True) if own.done()}
        server.kill()
        on_disk = {each.student for each in inbox.files()} | {e.student for e in book.filed()}
        print(f"Killed with {len(told)} confirmed, of which {len(told - on_disk)} not on the disk")
        server.start()
        open_class(page, server)
        busy_s: list[float] = []
        while not all(each.done() for each in sending) or not all(e.error for e in inbox.files()):
            busy_s += answers_s(page)
            time.sleep(_RETRY_S)
        reviewed_s = time.perf_counter() - began_s
    finally:
        server.kill()
    sent_mb, wrong = sum(len(each.wav) for each in senders) / 1e6, wrong_takes(book, senders)
    print(f"{n_students} takes, {sent_mb:.0f} MB. Lost, doubled, changed or misnamed: {len(wrong)}")
    last_s = max(each.result() for each in sending) - began_s
    print(f"All confirmed after {last_s:.0f} s, and reviewed after {reviewed_s:.0f} s")
    for when, times_s in (("idle", idle_s), ("meanwhile", busy_s)):
        middle_s = statistics.median(times_s)
        print(f"The teacher's page, {when}: median {middle_s:.1f} s, slowest {max(times_s):.1f} s")
    print(
        f"Peak memory: the server {server.own_mb:.0f} MB (idle {idle_mb:.0f}), with its workers "
        f"{server.all_mb:.0f} MB"
    )
    return not wrong and told <= on_disk


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--students", type=int, default=30)
    n_students = parser.parse_args().students
    with tempfile.TemporaryDirectory() as home, sync_playwright() as playwright:
        page = chromium(playwright).new_page()
        page.set_default_timeout(1000 * _PATIENCE_S)
        is_whole = run(Path(home), page, n_students)
    sys.exit(0 if is_whole else 1)


if __name__ == "__main__":
    main()
