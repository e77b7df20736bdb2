"""Students' links, on their own port on this machine."""

import os
import re
import shutil
import socket
import ssl
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path

import httpx2
import pytest

from app.jobs import class_hand_ins
from app.server import certificates, hand_in_port
from app.server.routes.hand_in import hand_in_app
from app.state.server_run import server_run
from coach import CoachError
from coach.practice.classroom import arriving, links
from coach.practice.classroom.edits import Edits
from coach.practice.journal import inbox
from coach.practice.journal.class_lists import ClassList
from coach.practice.journal.setup import Settings, Setup
from tests.classes import Lesson
from tests.command_line import run
from tests.tracing import free_port

MANUAL = Path(__file__).parents[3] / "docs" / "serving.md"


@pytest.fixture(scope="module")
def port():
    with hand_in_port.behind_proxy("https://sing.example", own := free_port()):
        yield own


@pytest.fixture(scope="module")
def web(port):
    with httpx2.Client(base_url=f"http://127.0.0.1:{port}", trust_env=False, timeout=60) as client:
        yield client


@pytest.fixture
def lesson(home, monkeypatch, fresh_run):
    (own := Lesson(monkeypatch)).enrol("Al Ng\nBo Kim")
    own.book.change_list(ClassList.open)
    yield own
    own.may_run.set()
    settled(own)


def settled(lesson):
    wait([server_run().hand_ins.reading(lesson.book).future])
    lesson.advance()


class Link:
    def __init__(self, web, secret):
        self.web, self.secret, self.headers = web, secret, {"X-Link": secret}

    def get(self, path="status"):
        return self.web.get(path, headers=self.headers)

    def join(self, name):
        return Link(self.web, self.typing(name).json()["link"])

    def typing(self, name):
        return self.web.post("name", headers=self.headers, content=name)

    def put(self, piece, at=0, size=None, key="k", name="take.wav"):
        query = {"at": at, "size": len(piece) if size is None else size, "name": name}
        return self.web.put(f"take/{key}", headers=self.headers, params=query, content=piece)

    def hand_in(self, sound, key="k"):
        assert self.put(sound, key=key).json()["is_handed_in"]

    def states(self):
        return [each["state"] for each in self.get().json()["takes"]]

    def review(self, take):
        return self.web.post("review", data={"link": self.secret, "take": take})


def links_of(web, lesson):
    listed = lesson.book.listed()
    return [Link(web, e) for e in (listed.code, *(each.secret for each in listed.students))]


def test_no_link_opens_anything_of_anothers(web, lesson):
    code, al, bo = links_of(web, lesson)
    as_al, as_nobody, idle = (code.join(name) for name in ("al ng", "Zed Zed", "Bo Kim"))
    senders = {"al": al, "bo": bo, "as_al": as_al, "as_nobody": as_nobody}
    for link in senders.values():
        link.hand_in(b"the very same file")
    settled(lesson)
    rows = {row.student: row for row in lesson.book.takes()}
    assert list(rows) == ["Al Ng", "al ng (2)", "Bo Kim", "Zed Zed"]  # she is asked about the phone
    takes = dict(zip(("al", "as_al", "bo", "as_nobody"), rows.values(), strict=True))
    for who, row in takes.items():
        lesson.book.edit(row.entry_id, lambda _, who=who: Edits(note=f"Note for {who}."))
    everyone = senders | {"code": code, "idle": idle, "stranger": Link(web, "A" * 22)}

    def opened():
        replies = {
            (w, t): link.review(row.entry_id)
            for w, link in everyone.items()
            for t, row in takes.items()
        }
        for (_, take), reply in replies.items():
            assert set(re.findall(r"Note for (\w+)", reply.text)) == (
                {take} if reply.is_success else set()
            )
        server_run().hand_ins = class_hand_ins.HandIns()  # so that no rate refuses the next round
        return {pair for pair, reply in replies.items() if reply.is_success}

    lesson.finish(*rows)
    assert opened() == set()
    lesson.finish(*rows, release=True)
    assert opened() == {(who, who) for who in senders}
    secrets = {link.secret for link in everyone.values()}
    for who, link in everyone.items():
        said = link.get().text + link.get("").text
        others = [row.entry_id for whose, row in takes.items() if whose != who]
        others += {"Al Ng", "Bo Kim", "Zed Zed"} - {
            link.get().is_success and link.get().json()["name"]
        }
        assert [each for each in (*others, *secrets) if each in said] == []
    assert idle.states() == code.states() == []

    # A take that she moves to another student opens for nobody until she releases it again.
    lesson.book.journal.move([takes["al"].entry_id], singer="Bo Kim")
    lesson.book.reopen([takes["as_al"].entry_id])
    assert opened() == {("bo", "bo"), ("as_nobody", "as_nobody")}


def test_a_typed_name_is_matched_but_its_phone_gets_none_of_that_students_work(web, lesson):
    code, al, _ = links_of(web, lesson)
    (phone := code.join("NG al")).hand_in(b"one")
    phone.hand_in(b"two", "another")
    al.hand_in(b"three")
    settled(lesson)
    lesson.finish("Al Ng", release=True)
    assert [
        lesson.sounds[lesson.book.journal.sound(e.entry_id)[1]] for e in lesson.book.takes()
    ] == [b"one", b"two", b"three"]
    assert (al.states(), phone.states()) == (["released"] * 3, ["released"] * 2)
    assert phone.get().json()["name"] == "NG al"
    are_typed = [[each["is_typed"] for each in link.get().json()["takes"]] for link in (al, phone)]
    assert are_typed == [[True, True, False], [False, False]]
    assert phone.review(lesson.book.takes()[2].entry_id).status_code == 404


def test_links_are_closed_and_replaced(web, lesson):
    code, al, bo = links_of(web, lesson)
    phone, idle = code.join("Bo Kim"), code.join("Cy")
    al.hand_in(b"al")
    phone.hand_in(b"bo")
    settled(lesson)
    lesson.finish("Al Ng", "Bo Kim", release=True)
    lesson.book.change_list(ClassList.close)
    assert all("closed" in e.text for e in (al.put(b"late", key="2"), code.typing("Di")))
    al.hand_in(b"al")  # its answer was lost before she closed them
    assert al.review(al.get().json()["takes"][0]["take"]).is_success

    lesson.book.change_list(ClassList.open)
    senders = [each.sheet.sender for each in lesson.book.filed()]
    lesson.book.change_list(lambda own: own.replace_code(senders))
    assert [each.get().status_code for each in (code, idle, phone)] == [404, 404, 200]
    assert "closed" in phone.put(b"more", key="2").text and phone.states() == ["released"]
    lesson.book.change_list(lambda own: own.replace_links([own.students[1].id], senders))
    assert [each.get().status_code for each in (al, bo, phone)] == [200, 404, 404]
    assert links_of(web, lesson)[2].states() == ["released"]
    removed = lesson.book.journal.delete(assignments=[lesson.book.assignment.id])
    assert al.get().status_code == 404
    lesson.book.journal.restore(removed)
    assert al.get().is_success


def test_handed_in_means_on_the_disk_whatever_is_dropped_repeated_or_restarted(
    web, lesson, port, monkeypatch
):
    _, al, _ = links_of(web, lesson)
    lesson.may_run.clear()

    def put(piece, at):
        return tuple(al.put(piece, at, 9).json().values())

    assert [put(b"abc", 0), put(b"abc", 0), put(b"ghi", 6)] == [(3, False)] * 3
    with socket.create_connection(("127.0.0.1", port)) as dropped:
        head = f"PUT /take/k?at=3&size=9 HTTP/1.1\r\nHost: x\r\nX-Link: {al.secret}\r\n"
        dropped.sendall(f"{head}Content-Length: 3\r\n\r\nX".encode())
    lesson.restart()
    assert [put(b"", 0), put(b"def", 3)] == [(3, False), (6, False)] and al.states() == []

    def full(*_, **__):
        raise OSError(28, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(inbox, "write_whole", full)
        refused = al.put(b"ghi", 6, 9)
    assert (refused.status_code, al.states()) == (503, []) and "inbox" not in refused.text
    with ThreadPoolExecutor(4) as pool:
        assert (0, True) in pool.map(put, [b"abcdefghi"] * 4, [0] * 4)
    (waiting,) = lesson.batch.files()
    assert lesson.batch.inbox.path_of(waiting).read_bytes() == b"abcdefghi"
    assert (waiting.student, al.states()) == ("Al Ng", ["handed in"])
    lesson.may_run.set()
    al.hand_in(b"corrupt", "second")
    settled(lesson)
    assert put(b"", 0) == (0, True) and al.states() == ["handed in", "failed"]


def test_a_review_that_empties_the_inbox_spares_a_take_that_is_arriving(web, lesson, monkeypatch):
    _, al, _ = links_of(web, lesson)
    batch, make = lesson.batch, inbox.Inbox.make

    def last_review_ends():
        with batch.lock:
            batch.inbox.remove(inbox.Waiting(id="0" * 16, file="bo.wav", student="Bo Kim"))

    def made_just_before(own):
        make(own)
        wait([pool.submit(last_review_ends)], timeout=0.3)

    with ThreadPoolExecutor(1) as pool, monkeypatch.context() as patch:
        patch.setattr(inbox.Inbox, "make", made_just_before)
        assert al.put(b"abc", size=9).status_code == 200
    assert al.put(b"defghi", 3, 9).json()["is_handed_in"]


def test_limits_refuse_before_anything_is_sent(web, lesson, monkeypatch):
    code, al, bo = links_of(web, lesson)
    monkeypatch.setattr(arriving, "MAX_TAKES", 1)
    monkeypatch.setattr(arriving, "MAX_WAITING_MB", 100)
    monkeypatch.setattr(links, "MAX_PHONES", 1)
    al.hand_in(b"al")
    code.join("Cy")
    refused = {
        "limit of 200 MB": bo.put(b"", size=201 * 2**20),
        "no room": bo.put(b"", size=101 * 2**20),
        "not a recording": bo.put(b"", size=1, name="essay.pdf"),
        "which is the limit": al.put(b"", size=1, key="2"),
        "too large": bo.put(bytes(2**20 + 1)),
        "More was sent": bo.put(b"abc", size=2),
        "not one that this page makes": bo.put(b"", size=-1),
        "name first": code.put(b"x"),
        "code is full": code.typing("Di"),
        "Type your name": code.typing("\0 1"),
        "has its name": al.typing("Bo Kim"),
    }
    assert [cause for cause, e in refused.items() if e.is_success or cause not in e.text] == []
    for key in "abcde":
        bo.put(b"x", size=2, key=key, name="../../x.wav")
    assert len(list(lesson.batch.inbox.folder.glob("*.part"))) == 2
    monkeypatch.setitem(class_hand_ins.PER_MINUTE, "request", 2)
    server_run().hand_ins = class_hand_ins.HandIns()
    assert 429 in [bo.get().status_code for _ in range(5)] and al.get().is_success


def test_a_student_gets_the_song_its_words_and_music_to_sing_to(web, lesson):
    code, al, _ = links_of(web, lesson)
    assert al.get("song").json() == {"words": "", "has_example": False, "music": ""}
    assert (al.get("sound/music").status_code, code.get("sound/example").status_code) == (404, 409)
    lesson.book.change("Week one", Setup(Settings(tune="happy-birthday")))
    song = al.get("song").json()
    assert song["words"].startswith("Happy birthday to you\n") and song["music"]
    assert all(len(al.get(f"sound/{each}").content) > 50_000 for each in ("example", "music"))


def test_the_wifi_gets_https_and_a_wrong_flag_is_refused(lesson, port):
    with hand_in_port.on_wifi("127.0.0.1", free_port(), None, None):
        issuer = certificates.issuer_in(certificates.certificate("127.0.0.1"))
        trust = ssl.create_default_context(cadata=issuer.public_bytes(certificates.Encoding.DER))
        with httpx2.Client(
            base_url=server_run().hand_ins.url, verify=trust, trust_env=False
        ) as web:
            links_of(web, lesson)[1].hand_in(b"al")
    for flags, cause in (
        (["--hand-in-url", "http://sing.example"], "only over HTTPS"),
        (["--hand-in-url", "https://sing.example", "--shared"], "not with --shared"),
        (["--hand-in-url", "https://sing.example", "--hand-in-port", port], "Cannot listen"),
    ):
        error = run(*flags).exception
        assert isinstance(error, CoachError) and cause in str(error)


def test_behind_caddy_as_the_manual_sets_it_up(lesson, port, tmp_path, missing):
    if not (caddy := shutil.which("caddy")):
        missing("no Caddy: put it on PATH")
    (site,) = re.findall(r"```caddyfile\n(.*?)```", MANUAL.read_text("utf-8"), re.S)
    site = site.replace(
        "sing.example.org {", f"localhost:{(public := free_port())} {{\nbind 127.0.0.1"
    )
    # Caddy then asks for no certificate, installs none, and opens no other port.
    only_here = "admin off\nlocal_certs\nskip_install_trust\nauto_https disable_redirects"
    site = site.replace(f":{hand_in_port.USUAL_PORT}", f":{port}")
    (tmp_path / "Caddyfile").write_text(f"{{\n{only_here}\n}}\n{site}")
    homes = dict.fromkeys(("HOME", "XDG_DATA_HOME", "XDG_CONFIG_HOME"), str(tmp_path))
    with subprocess.Popen(
        [caddy, "run"], cwd=tmp_path, env=os.environ | homes, stderr=subprocess.PIPE
    ) as proxy:
        try:
            assert any(b"certificate obtained" in line for line in proxy.stderr)
            trust = ssl.create_default_context(cafile=next(tmp_path.rglob("root.crt")))
            web = httpx2.Client(
                base_url=f"https://localhost:{public}", verify=trust, trust_env=False
            )
            for _ in range(100):  # it has the certificate a moment before it uses it
                try:
                    assert "<main>" in web.get("").text
                    break
                except httpx2.TransportError:
                    time.sleep(0.1)
            code, al, bo = links_of(web, lesson)
            code.join("Al Ng").hand_in(b"al")
            settled(lesson)
            lesson.finish("Al Ng", release=True)
            take = al.get().json()["takes"][0]["take"]
            assert (al.review(take).status_code, bo.review(take).status_code) == (200, 404)
            assert_only_hand_ins(web, lesson)
        finally:
            proxy.terminate()


def assert_only_hand_ins(web, lesson):
    run = server_run()
    hers = ["class", "journal", "_stcore/stream", "_stcore/health", run.export_path]
    hers.append(f"{run.class_path}/{lesson.book.assignment.id}")
    assert {web.get(path).status_code for path in hers} == {404}


def test_a_proxy_that_adds_no_header_still_reaches_only_the_hand_ins(web, lesson):
    """Such a request is just like the teacher's own."""
    assert not server_run().policy.is_visitor({"host": web.base_url.netloc.decode()}, "127.0.0.1")
    assert_only_hand_ins(web, lesson)
    paths = {route.path for route in hand_in_app().routes}
    assert paths == {"/", "/status", "/name", "/song", "/sound/{which}", "/take/{key}", "/review"}
