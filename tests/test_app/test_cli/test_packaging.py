import json
import os
import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet

import run
from coach import installing

ROOT = Path(__file__).parents[3]
REVIEW = """
import sys, app.cli
assert app.cli.__file__.startswith(sys.argv.pop(1))
try:
    app.cli.main()
finally:
    assert not {"torch", "librosa", "scipy", "streamlit"} & set(sys.modules)
"""


@pytest.mark.slow
def test_the_wheel_reviews_a_take_away_from_the_checkout(tmp_path, synthetic_take):
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
    site = tmp_path / "site"
    zipfile.ZipFile(next(tmp_path.glob("*.whl"))).extractall(site)
    arguments = [site, "review", synthetic_take, "--json", "--report", "report.html"]
    done = subprocess.run(
        [sys.executable, "-c", REVIEW, *arguments],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": str(site)},
        capture_output=True,
    )
    assert done.returncode == 0, done.stderr
    assert len(json.loads(done.stdout)["diagnoses"]) == 5
    assert (site / "app" / "widgets" / "web" / "recorder.js").is_file()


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
