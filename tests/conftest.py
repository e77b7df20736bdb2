import os

import pytest
from hypothesis import settings

from benchmarks.clips import DATA_VARIABLE, load_clips, singing_folder
from benchmarks.provider import KEYS, Provider
from tests.support import write_wav

settings.register_profile("seeded", derandomize=True, database=None, deadline=None, max_examples=60)
settings.load_profile("seeded")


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
        for name in ("DASHSCOPE_BASE_URL", "VLLM_API_KEY", "LLAMA_API_KEY", "VOCAL_COACH_API_KEY"):
            patch.delenv(name, raising=False)
        for name, key in KEYS.items():
            patch.setenv(name, key)
        yield server
    server.shutdown()


@pytest.fixture(autouse=True)
def provider(provider_server):
    provider_server.plays.clear()
    provider_server.received.clear()
    provider_server.served_models.clear()
    return provider_server
