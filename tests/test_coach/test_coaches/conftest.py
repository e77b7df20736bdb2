import pytest

from coach.coaches import Options, get_coach
from coach.reference.performance import listen
from examples.takes import EXAMPLES
from tests.support import review_by


@pytest.fixture(scope="session")
def heard():
    """Twenty seconds with three flat notes, and their analysis."""
    take = EXAMPLES[0].take()
    return take, listen(take)


@pytest.fixture
def ask(heard):
    return lambda model, base_url=None, **options: review_by(
        get_coach(model, base_url, Options(**options)), *heard
    )


@pytest.fixture
def add_to_catalogue(provider, tmp_path, monkeypatch):
    def add(text, routes=True):
        path = provider.write_catalogue(tmp_path / "models.toml")
        path.write_text((path.read_text() if routes else "") + text, encoding="utf-8")
        monkeypatch.setenv("VOCAL_COACH_MODELS", str(path))
        return path

    return add
