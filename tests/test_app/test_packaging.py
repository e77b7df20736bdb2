import json
import os
import subprocess
import sys
import zipfile
from pathlib import Path

ROOT = Path(__file__).parents[2]
REVIEW = """
import sys, app.cli
assert app.cli.__file__.startswith(sys.argv.pop(1))
try:
    app.cli.main()
finally:
    assert not {"torch", "librosa", "scipy", "streamlit"} & set(sys.modules)
"""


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
    assert (site / "app" / "web" / "recorder.js").is_file()
