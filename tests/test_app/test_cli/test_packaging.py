import sys
import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet

import run
from coach import installing

ROOT = Path(__file__).parents[3]


def test_every_range_has_an_end_and_holds_the_tested_version():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    lines = (ROOT / "requirements.txt").read_text().splitlines()
    pins = dict(line.partition(";")[0].split("==") for line in lines if "==" in line)
    extras = project["optional-dependencies"].values()
    ranges = project["dependencies"] + [each for extra in extras for each in extra]
    for each in map(Requirement, ranges):
        assert "<" in {bound.operator for bound in each.specifier}, each
        assert each.marker or pins[each.name] in each.specifier, each
    pythons = [(3, n) for n in range(30) if f"3.{n}" in SpecifierSet(project["requires-python"])]
    assert (pythons[0], pythons[-1]) == (run.OLDEST_PYTHON, run.NEWEST_PYTHON)


@pytest.mark.parametrize(
    ("file", "words"),
    [
        ("tools/pipx_metadata.json", 'pipx inject vocal-coach "torch<3"'),
        ("tools/uv-receipt.toml", "uv pip install --python"),
        ("tools/pyvenv.cfg", "environment, pip install"),
        (".venv/pyvenv.cfg", "in the checkout, .venv"),
    ],
)
def test_a_hint_fits_the_way_it_was_installed(tmp_path, monkeypatch, file, words):
    (prefix := (tmp_path / file).parent).mkdir()
    (tmp_path / file).touch()
    monkeypatch.setattr(sys, "prefix", str(prefix))
    monkeypatch.setattr(installing, "_CHECKOUT", tmp_path)
    hint = installing.install_command("torch<3")
    assert words in hint and str(tmp_path) not in hint
    assert (".venv" in hint) == (prefix.name == ".venv")
