"""A built-in review opens no connection, and writes nothing outside our own folders."""

import json
import socket

import pytest

from tests.tracing import Trace

SCORE = """<score-partwise><part-list><score-part id="P"><part-name>Voice</part-name></score-part>
</part-list><part id="P"><measure number="1"><attributes><divisions>1</divisions></attributes>
{}</measure></part></score-partwise>""".format(
    "".join(
        f"<note><pitch><step>{step}</step><octave>4</octave></pitch><duration>1</duration></note>"
        for step in "CDEG"
    )
)
NATIVE = """
import ctypes, socket, struct, sys
libc = ctypes.CDLL(None)
address = struct.pack("=H", socket.AF_INET) + struct.pack("!H4B8x", int(sys.argv[1]), 127, 0, 0, 1)
print(libc.connect(libc.socket(socket.AF_INET, socket.SOCK_STREAM, 0), address, len(address)))
libc.fopen(b"device-id", b"w")
libc.mkdir(b"queue", 0o700)
"""


@pytest.fixture
def trace(tmp_path, missing):
    return Trace(tmp_path, missing)


def test_the_trace_sees_native_code_and_lets_nothing_out(trace):
    with socket.create_server(("127.0.0.1", 0)) as own:
        assert trace.output("-c", NATIVE, own.getsockname()[1]) == "-1\n"
    assert len(trace.connections()) == 1
    assert trace.writes() == {"device-id", "queue"}


def test_a_review_from_python_is_private_and_imports_little(trace, synthetic_take):
    code = "import coach, sys; print(len(coach.review(sys.argv[1]).diagnoses), *sys.modules)"
    count, *modules = trace.output("-c", code, synthetic_take).split()
    assert (count, trace.connections(), trace.writes()) == ("5", set(), set())
    assert "onnxruntime" in modules
    assert not {"chardet", "huggingface_hub", "music21", "openai", "requests"} & set(modules)


def test_a_review_from_the_command_line_is_private(trace, synthetic_take, tmp_path):
    (score := tmp_path / "tune.musicxml").write_text(SCORE)
    printed = trace.output("-m", "app", "review", synthetic_take, "--reference", score, "--json")
    assert json.loads(printed)["melody"]["reference"] == "tune.musicxml"
    assert (trace.connections(), trace.writes()) == (set(), set())


@pytest.mark.parametrize("first", ["benchmark_bridge.embedding", "fitting"])
def test_the_hubs_client_reports_nothing(trace, first):
    code = f"import {first}, huggingface_hub.utils as hub; print(hub.build_hf_headers())"
    check = "from huggingface_hub import constants; print(constants.HF_HUB_DISABLE_TELEMETRY)"
    assert trace.output("-c", f"{code}; {check}").split()[-1] == "True"
    assert (trace.connections(), trace.writes()) == (set(), set())
