import sys
from types import SimpleNamespace

import pytest

import run


def python_of(version):
    return SimpleNamespace(version_info=version, exit=sys.exit, stderr=sys.stderr)


class Installs(list):
    failing = ()
    said = "ERROR: No matching distribution found for onnxruntime"

    def attempt(self, steps):
        self.append(steps[-1])
        return self.said if steps[-1][0] in self.failing else ""


@pytest.fixture
def installs(tmp_path, monkeypatch):
    """The commands that would install run.py's project, here one of its own."""
    commands = Installs()
    for name in ("pyproject.toml", "requirements.txt"):
        (tmp_path / name).write_text("one")
    monkeypatch.setattr(run, "ROOT", tmp_path)
    monkeypatch.setattr(run, "VENV", tmp_path)
    monkeypatch.setattr(run, "works", lambda *_: True)
    monkeypatch.setattr(run, "complaint", commands.attempt)
    monkeypatch.setattr(run.venv, "create", lambda *_, **__: commands.append(["venv"]))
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
    installs.failing, installs.said = ("uv", "pip"), "No space left on device"
    with pytest.raises(SystemExit, match=r"(?s)No space left.*The cause is above"):
        run.install(everything=True)
    installs.clear()
    installs.failing = ("uv",)
    run.install(everything=True)
    assert [command[0] for command in installs] == ["uv", "pip"]


@pytest.mark.parametrize(
    ("system", "python", "way_out"),
    [
        ("macosx-10.15-universal2", (3, 14), "Python 3.13, the last with builds for Intel Macs"),
        ("win-arm64", (3, 12), "x64 Python"),
        ("linux-i686", (3, 12), "64-bit"),
    ],
)
def test_a_missing_build_is_named_with_a_way_out(installs, monkeypatch, system, python, way_out):
    monkeypatch.setattr(run.sysconfig, "get_platform", lambda: system)
    monkeypatch.setattr(run, "sys", python_of(python))
    installs.failing = ("uv", "pip")
    with pytest.raises(SystemExit, match=f"(?s)onnxruntime.*no build.*{way_out}") as stop:
        run.install(everything=False)
    assert "network" not in str(stop.value)
    installs.clear()
    installs.failing = ()
    run.install(everything=False)
    assert installs[0] == ["venv"]  # made with the Python that the way out led to


def test_too_new_a_python_is_refused_before_any_download(installs, monkeypatch):
    monkeypatch.setattr(run, "sys", python_of((3, 15)))
    monkeypatch.setattr(run, "works", lambda *_: False)
    with pytest.raises(SystemExit, match=r"(?s)no build for Python 3\.15.*Install .*3\.13"):
        run.install(everything=False)
    assert installs == []


def test_the_network_is_blamed_when_it_is_down(installs, monkeypatch):
    monkeypatch.setattr(run, "works", lambda *arguments: "install" not in arguments)
    installs.failing = ("uv", "pip")
    with pytest.raises(SystemExit, match="Check the network"):
        run.install(everything=False)
