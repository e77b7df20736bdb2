import io
import os
import re
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest

from coach import CoachError
from examples.real import MIRROR_VARIABLE, REAL_EXAMPLES
from examples.takes import EXAMPLES
from tests.support import write_wav

CLIP = REAL_EXAMPLES[0]


class Publisher(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_GET(self):
        archive = self.server.archive
        first, last = re.fullmatch(r"bytes=(\d*)-(\d+)", self.headers["Range"]).groups()
        tail = (max(len(archive) - int(last), 0), len(archive) - 1)
        first, last = (int(first), int(last)) if first else tail
        body = archive[first : last + 1]
        is_known = self.path == "/api/records/5578807/files/vocadito.zip/content"
        self.send_response(self.server.status if is_known else 404)
        self.send_header("Content-Range", f"bytes {first}-{last}/{len(archive)}")
        self.send_header("Content-Length", len(body))
        self.end_headers()
        self.server.sent_bytes += len(body)
        self.wfile.write(body)


def archive_of(sound, name=CLIP.file):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr(f"__MACOSX/Audio/._{name}", b"not sound")
        archive.writestr(f"Audio/{name}", sound)
        archive.writestr("Audio/others.wav", os.urandom(3_000_000))
    return file.getvalue()


@pytest.fixture(scope="module")
def sound(tmp_path_factory):
    path = tmp_path_factory.mktemp("clip") / "clip.wav"
    return write_wav(path, EXAMPLES[0].take().span(0, 5).samples).read_bytes()


@pytest.fixture
def publisher(sound, home, monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Publisher) as server:
        server.archive, server.status, server.sent_bytes = archive_of(sound), 206, 0
        monkeypatch.setenv(MIRROR_VARIABLE, f"http://127.0.0.1:{server.server_port}")
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def test_only_the_clip_is_fetched_once_and_it_carries_its_credit(publisher, sound):
    take = CLIP.take()
    assert take.name == "A volunteer, in English (vocadito, Bittner and others, CC BY 4.0)"
    assert CLIP.path.read_bytes() == sound
    sent_bytes = publisher.sent_bytes
    assert sent_bytes < len(sound) + 100_000
    assert np.array_equal(CLIP.take().samples, take.samples)
    assert publisher.sent_bytes == sent_bytes


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda s: {"status": 200}, r"would not send it \(HTTP 200\)"),
        (lambda s: {"status": 429}, r"would not send it \(HTTP 429\)"),
        (lambda s: {"archive": b"<html>Sign in to this Wi-Fi</html>"}, "something else"),
        (lambda s: {"archive": archive_of(b"not sound")}, "something else"),
        (
            lambda s: {"archive": archive_of(s).replace(s[90_000:90_016], bytes(16))},
            "something else",
        ),
        (lambda s: {"archive": archive_of(s, "renamed.wav")}, "no longer has"),
    ],
)
def test_a_bad_download_names_its_cause_and_keeps_nothing(publisher, sound, home, spoil, cause):
    vars(publisher).update(spoil(sound))
    with pytest.raises(CoachError, match=cause):
        CLIP.take()
    assert not home.exists()


def test_with_no_network_it_says_so(publisher):
    publisher.shutdown()
    publisher.server_close()
    with pytest.raises(CoachError, match="could not be reached"):
        CLIP.take()
