import copy
import gc
import hashlib
import os
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import settings
from swift_f0 import SwiftF0

from benchmark_bridge.embedding import Embedder, local_embedder
from benchmarks.clips import DATA_VARIABLE, data_folder, load_clips, singing_folder
from benchmarks.provider import KEYS, Provider
from tests.benchmark_files import Mirror, stand_in_release
from tests.support import write_wav

# Containers often forbid bytecode, and uv installs none. Each of the tests' many servers, workers
# and commands would then compile all that it imports, which takes longer than most tests do.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
sys.dont_write_bytecode = False
gc.set_threshold(20_000)  # imports and pages make many objects, and little garbage

# Tests run with the hub offline. Models that they need are fetched first, in this environment.
_ONLINE = dict(os.environ)

settings.register_profile("seeded", derandomize=True, database=None, deadline=None, max_examples=60)
settings.load_profile("seeded")


def pytest_collection_finish():
    gc.freeze()  # or each full collection would walk all that is imported


def _remembering(answer):
    known = {}

    def remembered(model, given, *settings):
        key = (hashlib.sha1(np.asarray(given).tobytes()).digest(), len(given), settings)
        if key not in known:
            known[key] = answer(model, given, *settings)
        return copy.deepcopy(known[key])

    return remembered


@pytest.fixture(scope="session", autouse=True)
def _networks_answer_once():
    """They are most of the cost of a review or a search, and many tests give them the same."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(SwiftF0, "detect", _remembering(SwiftF0.detect))
        patch.setattr(Embedder, "__call__", _remembering(Embedder.__call__))
        yield


@pytest.fixture(scope="session")
def missing():
    """Skips for something that a contributor may lack, but never in CI."""
    return pytest.fail if os.environ.get("CI") else pytest.skip


@pytest.fixture(scope="session")
def singing(missing):
    folder = singing_folder()
    if not (folder / "manifest.csv").is_file():
        missing(f"no real recordings in {folder}; set {DATA_VARIABLE}")
    return folder


@pytest.fixture(scope="session")
def clips(singing):
    return load_clips()


@pytest.fixture(scope="session")
def real_take(singing):
    """Twelve seconds by a held-out amateur."""
    return singing / "vocadito" / "vocadito_14.flac"


@pytest.fixture(scope="session")
def synthetic_take(tmp_path_factory):
    from examples.takes import EXAMPLES

    return write_wav(tmp_path_factory.mktemp("takes") / "synthetic.wav", EXAMPLES[0].take().samples)


@pytest.fixture(scope="session")
def provider_server(tmp_path_factory):
    """Every route leads to this stand-in, so no test can reach a real provider or spend a key."""
    server = Provider()
    catalogue = server.write_catalogue(tmp_path_factory.mktemp("config") / "models.toml")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("VOCAL_COACH_MODELS", str(catalogue))
        patch.setenv("HF_HUB_OFFLINE", "1")
        patch.setenv("VOCAL_COACH_HOME", str(tmp_path_factory.mktemp("home")))
        patch.delenv("VOCAL_COACH_RELEASE", raising=False)
        for name in ("DASHSCOPE_BASE_URL", "VLLM_API_KEY", "LLAMA_API_KEY", "VOCAL_COACH_API_KEY"):
            patch.delenv(name, raising=False)
        for name, key in KEYS.items():
            patch.setenv(name, key)
        yield server
    server.shutdown()


@pytest.fixture(autouse=True)
def provider(provider_server):
    provider_server.plays.clear()
    provider_server.script = None
    provider_server.received.clear()
    provider_server.served_models.clear()
    return provider_server


@pytest.fixture(scope="session")
def fetched(missing):
    """Runs a line of Python that downloads a model, unless it is already in the hub's cache."""

    def fetch(code):
        done = subprocess.run([sys.executable, "-c", code], env=_ONLINE, capture_output=True)
        if done.returncode:
            missing(f"a model could not be downloaded: {done.stderr.decode()[-300:]}")

    return fetch


@pytest.fixture(scope="session")
def embedder(fetched, provider_server):
    fetched("from benchmark_bridge.embedding import get_embedder; get_embedder()")
    return local_embedder()


@pytest.fixture(scope="session")
def vcb(missing):
    folder = data_folder() / "vocalcoachbench"
    if not folder.is_dir():
        missing(f"no benchmark samples in {folder}; set {DATA_VARIABLE}")
    return folder


@pytest.fixture(scope="session")
def sample_release(vcb, clips, tmp_path_factory):
    return stand_in_release(vcb, clips, tmp_path_factory.mktemp("benchmark") / "release")


@pytest.fixture(scope="session")
def mirror_server(provider_server):
    server = Mirror()
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HF_ENDPOINT", server.url)
        patch.setenv("VOCAL_COACH_GITHUB_MIRROR", server.url)
        yield server
    server.shutdown()


@pytest.fixture(autouse=True)
def mirror(mirror_server):
    """Stands in for GitHub and the hub in every test, and holds nothing until it is filled."""
    mirror_server.reset()
    return mirror_server


@pytest.fixture
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("VOCAL_COACH_HOME", str(tmp_path / "home"))
    return tmp_path / "home"
