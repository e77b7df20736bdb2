"""The benchmark's sample files laid out as a release, and a loopback server that offers them."""

import json
import shutil
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit

import numpy as np
import soundfile

from benchmark_bridge.download import DEMO_COMMIT, PROMPTS_COMMIT, dataset_url, github_url
from benchmark_bridge.release import METADATA


def rows(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def write_rows(path, items):
    path.write_text("".join(json.dumps(item) + "\n" for item in items), encoding="utf-8")
    return path


def copy_tree(source, target):
    """Writable, whatever the source is."""
    for path in source.rglob("*"):
        if path.is_file():
            (target / path.relative_to(source)).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, target / path.relative_to(source))
    return target


def stand_in_release(vcb, clips, root):
    """Real clips stand in for the audio, so this tests wiring and can give no score.

    The triplet's takes go in `withheld`, beside the release.
    """
    copy_tree(vcb / "release_sample", root)
    for extra in (root / "made_up_rows").iterdir():
        with (root / "annotations" / extra.name).open("ab") as table:
            table.write(extra.read_bytes())
    songs = iter([c for c in clips if c.label == "control" and c.duration_s > 8])
    annotations = root / "annotations"
    names = [
        r["audio_path"] or f"../withheld/{r['audio_filename']}"
        for r in rows(annotations / "recordings.jsonl")
    ]
    names += filter(
        None, (r["clip_path"] for r in rows(annotations / "segment_consensus_events.jsonl"))
    )
    for name in names:
        samples, rate_hz = soundfile.read(next(songs).path)
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        length_s = 16 if "diverse_song" in name else 6  # the first made-up event ends at 14 s
        # FFmpeg searches every 16-bit WAV for a hidden codec, and a run opens each many times.
        soundfile.write(root / name, np.resize(samples, length_s * rate_hz), rate_hz, "PCM_24")
    return root


class Mirror(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.reset()
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def reset(self):
        self.files, self.hashes, self.cut, self.asked = {}, {}, set(), []

    def offer(self, url, content):
        self.files[path := unquote(urlsplit(url).path)] = content
        return path

    def fill(self, vcb, release):
        for path in release.rglob("*.*"):
            name = path.relative_to(release).as_posix()
            self.offer(dataset_url(name), path.read_bytes())
            if name.startswith("audio/diverse_song"):
                self.offer(github_url(DEMO_COMMIT, f"audio/{path.name}"), path.read_bytes())
        for name, words in METADATA.items():
            self.offer(dataset_url(name), json.dumps({"stand-in": words}).encode())
        self.offer(github_url(DEMO_COMMIT, "data.js"), (vcb / "demo_sample/data.js").read_bytes())
        for path in (vcb / "prompts").rglob("*.txt"):
            url = github_url(PROMPTS_COMMIT, path.relative_to(vcb).as_posix())
            self.offer(url, path.read_bytes())


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_HEAD(self):
        path = unquote(self.path)
        self.send_response(200 if path in self.server.files else 404)
        self.send_header("Content-Length", len(self.server.files.get(path, b"")))
        if path in self.server.hashes:
            self.send_header("X-Linked-Etag", f'"{self.server.hashes[path]}"')
        self.end_headers()

    def do_GET(self):
        self.do_HEAD()
        self.server.asked.append(path := unquote(self.path))
        content = self.server.files.get(path, b"")
        self.wfile.write(content[: len(content) // 2] if path in self.server.cut else content)
