"""The wheel as a user gets it, at both ends of every range: `pytest -m installs`."""

import json
import os
import shutil
import socket
import subprocess
import sys
import time
from pathlib import Path

import pytest
import requests

import run
from examples.takes import EXAMPLES
from tests.support import encode

pytestmark = pytest.mark.installs

ROOT = Path(__file__).parents[1]
ENDS = {"newest": (run.NEWEST_PYTHON, "highest"), "oldest": (run.OLDEST_PYTHON, "lowest-direct")}
LIBRARY = """
import importlib, pkgutil
for name in ("benchmark_bridge", "coach", "visualizers"):
    for module in pkgutil.walk_packages(importlib.import_module(name).__path__, f"{name}."):
        importlib.import_module(module.name)
"""


def call(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout[-2000:] + done.stderr[-4000:]
    assert "Traceback" not in done.stderr, done.stderr
    return done.stdout


def python_of(version, folder):
    """This one, conda-forge's, or a version for uv to find."""
    name = "{}.{}".format(*version)
    if version == sys.version_info[:2]:
        return sys.executable
    if not shutil.which("micromamba"):
        return name
    call("micromamba", "create", "-qy", "-p", folder, "-c", "conda-forge", f"python={name}")
    return folder / "bin" / "python"


@pytest.fixture(scope="module", params=ENDS)
def programs(request, tmp_path_factory):
    (version, resolution), folder = ENDS[request.param], tmp_path_factory.mktemp(request.param)
    uv, venv = (sys.executable, "-m", "uv"), folder / "venv"
    call(sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder, cwd=ROOT)
    call(*uv, "venv", "--python", python_of(version, folder / "python"), venv)
    # Only what is named counts as direct, so the ranges are named beside the wheel.
    wanted = next(folder.glob("*.whl")), "-r", ROOT / "pyproject.toml"
    ready_built = "--only-binary", ":all:", "--resolution", resolution
    call(*uv, "pip", "install", "--python", venv, *ready_built, *wanted, cwd=folder)
    yield venv / ("Scripts" if os.name == "nt" else "bin")
    shutil.rmtree(folder)  # over a gigabyte


@pytest.fixture
def command(programs, home, tmp_path, monkeypatch):
    """Runs it away from the checkout, beside two takes from a phone."""
    monkeypatch.delenv("PYTHONPATH", raising=False)
    monkeypatch.chdir(tmp_path)
    (tmp_path / "takes").mkdir()
    for name, example in zip("ab", EXAMPLES, strict=False):
        encode(tmp_path / "takes" / f"{name}.m4a", example.take().samples, "ipod", "aac")
    return lambda line: call(programs / "vocal-coach", *line.split())


def test_a_phones_files_are_reviewed(command, tmp_path):
    command("transcribe takes/a.m4a --midi tune.mid")
    said = command("review takes/a.m4a --reference tune.mid --report a.html --json")
    assert json.loads(said)["melody"] and "audio" in (tmp_path / "a.html").read_text("utf-8")
    assert json.loads(command("retake takes/a.m4a takes/b.m4a --json"))
    command("class takes --out class")
    assert "b.m4a" in (tmp_path / "class" / "class.csv").read_text("utf-8")


def test_a_model_is_asked(command):
    assert json.loads(command("review takes/a.m4a --model gpt-audio-1.5 --json"))["score"] == 3.5


def test_a_demo_is_prepared(command, embedder, mirror, vcb, sample_release):
    mirror.fill(vcb, sample_release)
    assert "is ready to go offline" in command(f"prepare --release {sample_release}")


def test_the_library_loads_and_the_app_is_served(command, programs):
    call(programs / "python", "-c", LIBRARY)
    assert any(programs.parent.glob("**/site-packages/app/widgets/web/recorder.js"))
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    with subprocess.Popen([programs / "vocal-coach", "--no-browser", f"--port={port}"]) as app:
        try:
            while True:
                with socket.socket() as probe:
                    if probe.connect_ex(("127.0.0.1", port)) == 0:
                        break
                assert app.poll() is None
                time.sleep(0.1)
            assert "<script" in requests.get(f"http://127.0.0.1:{port}", timeout=60).text
        finally:
            app.terminate()
