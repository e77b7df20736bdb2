"""Costly input gets a plain refusal, in a process with capped time and memory."""

import json
import os
import subprocess
import sys

import pytest

from benchmarks.provider import Play
from coach.coaches.catalogue import find_model
from coach.coaches.readiness import check_ready
from tests import scores

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux caps memory so")

# The caps start after the imports, and count CPU time, so a busy machine changes nothing.
CAPPED = """
import resource, sys, time
from coach import CoachError
{}
resource.setrlimit(resource.RLIMIT_DATA, (2**30, 2**30))
for case in CASES:
    resource.setrlimit(resource.RLIMIT_CPU, (round(time.process_time()) + 5, -1))
    try:
        print(attempt(case))
    except CoachError as error:
        print(error)
"""
ASK = """
import threading, numpy
from coach.coaches.catalogue import find_model
from coach.coaches import environment_key
from coach.coaches.openai_backend import OpenAIBackend
CASES = [find_model(name) for name in sys.argv[1:]]
def attempt(spec):
    silence = numpy.zeros(99, numpy.float32)
    OpenAIBackend(spec, environment_key(spec)).ask(silence, "JSON", threading.Event())
"""
READ = r"""
from coach.coaches.replies import read_reply
RUNS = ['{"\\"', '{"a":\\"', '{', '{"a":', '{"a":[1,', '{"a":1,}', ', ', ' ', '\\"', '1', 'I ', '*']
CASES = ['{"' * 200 + '\\"' * 50_000, *('{"a": ' + run * 100_000 for run in RUNS)]
CASES += ["issues with " * 8_000 + "!", "a" + " " * 99_000 + "b"]
attempt = read_reply
"""
OPEN = """
from visualizers.comparison import open_comparison as attempt
def objects(n):
    return b'{"entries":[{"name":"","review":{"strengths":[' + b"{}," * n + b"{}]}}]}"
CASES = [objects(26_000_000), objects(49_000), b"[" * 78_000_000, b'"' + b"a" * 78_000_000]
"""
SONGS = """
from coach.reference.song import Song
from coach.reference.sources import load_sources
CASES = sys.argv[1:]
def attempt(path):
    is_words = path.endswith("lyrics")
    load_sources(**{"lyrics" if is_words else "reference": path})
"""


def refusals(code, *arguments):
    command = [sys.executable, "-c", CAPPED.format(code), *arguments]
    return subprocess.check_output(command, text=True, timeout=120).splitlines()


def chunk(text):
    return f"data: {json.dumps({'choices': [{'delta': {'content': text}}]})}\n\n".encode()


def test_a_reply_that_never_ends(provider):
    provider.plays["openai"] = [Play(endless=b" " * 9999), Play(status=500, endless=b" " * 9999)]
    streams = [chunk("la " * 99), chunk("") * 99, b"data: " * 999]
    provider.plays["dashscope"] = [Play(events=[], endless=each) for each in streams]
    said = refusals(ASK, *["gpt-audio-1.5"] * 2, *["qwen3.5-omni-flash"] * len(streams))
    assert ["went on far past" in each for each in said] == [True] * 5
    assert len(provider.received) == 5  # none was paid for twice


def test_a_list_of_models_that_never_ends(provider):
    provider.plays["models"] = [Play(body={}, endless=b"x" * 9999)]
    assert "Start its server" in check_ready(find_model("kimi-audio"), None).step


def test_a_reply_of_open_braces_and_escaped_quotes():
    assert [each.startswith("The model's reply") for each in refusals(READ)] == [True] * 15


def test_a_comparison_of_empty_objects():
    assert ["not a saved comparison" in each for each in refusals(OPEN)] == [True] * 4


def test_scores_and_lyrics_past_their_limits(tmp_path):
    bar, often = scores.notes([60, 62, 64, 65]), scores.CLOSE.replace("/>", ' times="16"/>')
    files = {
        "nested": (scores.score([scores.OPEN + bar] * 9 + [bar + often] * 9), "5,000 bars"),
        "dense": (scores.score([bar * 500 + often.replace("16", "999")]), "too long to sing"),
        "long": (scores.zipped(scores.score([bar] * 11_000)), "20,000 notes"),
        "bomb": (scores.zipped(b"<a>" * 2**23), "limit of 20 MB"),
        "tags": (scores.zipped(b"<a>" * 2**21), "limit of 20 MB"),
        "tracks": (scores.midi(*[scores.keys([60, 62])] * 5000), "200 parts"),
        "rows": (b"0,0\n" * 2**21, "750,000 rows"),
        "lyrics": (b"la " * 2**20, "3,000 words"),
        "more lyrics": (b"", "limit of 20 MB"),
    }
    for name, (data, _) in files.items():
        (tmp_path / name).write_bytes(data)
    os.truncate(tmp_path / "more lyrics", 400 * 2**20)
    said = refusals(SONGS, *(tmp_path / name for name in files))
    for message, (_, limit) in zip(said, files.values(), strict=True):
        assert limit in message
