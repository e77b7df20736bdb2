import pytest

import run


class Installs(list):
    failing = ()

    def attempt(self, command):
        if "-e" in command:
            self.append(command)
        return command[0] not in self.failing


@pytest.fixture
def installs(tmp_path, monkeypatch):
    """The commands that would install run.py's project, here one of its own."""
    commands = Installs()
    for name in ("pyproject.toml", "requirements.txt"):
        (tmp_path / name).write_text("one")
    monkeypatch.setattr(run, "ROOT", tmp_path)
    monkeypatch.setattr(run, "VENV", tmp_path)
    monkeypatch.setattr(run, "works", lambda *_: True)
    monkeypatch.setattr(run, "succeeds", commands.attempt)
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


def test_torch_is_a_cpu_build_unless_pip_was_given_wheels(installs, monkeypatch, tmp_path):
    monkeypatch.delenv("UV_TORCH_BACKEND", raising=False)
    monkeypatch.delenv("PIP_FIND_LINKS", raising=False)
    run.install(everything=True)
    monkeypatch.setenv("PIP_FIND_LINKS", "wheels")
    (tmp_path / "requirements.txt").write_text("two")
    run.install(everything=True)
    plain, given = map(" ".join, installs)
    assert "--torch-backend cpu" in plain
    assert "--find-links=wheels" in given and "--torch-backend" not in given


def test_pip_takes_over_from_uv_and_a_failure_is_not_remembered(installs):
    installs.failing = ("uv", "pip")
    with pytest.raises(SystemExit, match="installation failed"):
        run.install(everything=True)
    installs.clear()
    installs.failing = ("uv",)
    run.install(everything=True)
    assert [command[0] for command in installs] == ["uv", "pip"]
