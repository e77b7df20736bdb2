import subprocess

import pytest

import run


@pytest.fixture
def installs(tmp_path, monkeypatch):
    """The pip commands that run.py would run, in a project of its own."""
    commands = []
    for name in ("pyproject.toml", "requirements.txt"):
        (tmp_path / name).write_text("one")
    monkeypatch.setattr(run, "ROOT", tmp_path)
    monkeypatch.setattr(run, "VENV", tmp_path)
    monkeypatch.setattr(run, "works", lambda *_: True)
    monkeypatch.setattr(
        subprocess,
        "run",
        lambda command, **_: commands.append(command) or subprocess.CompletedProcess(command, 0),
    )
    return commands


def test_a_second_start_installs_nothing_so_needs_no_network(installs):
    for everything in (False, False, True, True, False):
        run.install(everything=everything)
    assert [command[-2] for command in installs] == ["-c", "-r"]


def test_new_requirements_are_installed(installs, tmp_path):
    run.install(everything=False)
    (tmp_path / "requirements.txt").write_text("two")
    run.install(everything=False)
    assert len(installs) == 2
