import pytest

from coach.coaches import get_coach
from coach.listening.analysis import analyse
from examples.takes import EXAMPLES


@pytest.fixture(scope="session")
def heard():
    """Twenty seconds with three flat notes, and their analysis."""
    take = EXAMPLES[0].take()
    return take, analyse(take)


@pytest.fixture
def ask(heard):
    return lambda model, **options: get_coach(model, **options).review(*heard)


@pytest.fixture
def add_to_catalogue(provider, tmp_path, monkeypatch):
    def add(text, routes=True):
        path = provider.write_catalogue(tmp_path / "models.toml")
        path.write_text((path.read_text() if routes else "") + text, encoding="utf-8")
        monkeypatch.setenv("VOCAL_COACH_MODELS", str(path))
        return path

    return add
