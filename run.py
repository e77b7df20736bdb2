"""Start Vocal Coach, or test it, on a machine that has only Python.

python3 run.py            install the app into .venv (first time only) and open it
python3 run.py test       install everything in requirements.txt and run the tests
python3 run.py ARGS...    run `vocal-coach ARGS...`, such as `review take.m4a`
"""

from __future__ import annotations

import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
OLDEST_PYTHON = (3, 11)


def works(*arguments: str) -> bool:
    try:
        return subprocess.run([PYTHON, *arguments], capture_output=True).returncode == 0
    except OSError:
        return False


def succeeds(module: list[str]) -> bool:
    return subprocess.run([PYTHON, "-m", *module], cwd=ROOT, stdout=sys.stderr).returncode == 0


def torch_source() -> list[str]:
    """On Linux, PyPI's torch brings 4 GB of CUDA libraries, which the tests never load."""
    if wheels := os.environ.get("PIP_FIND_LINKS"):
        return [f"--find-links={place}" for place in wheels.split()]
    return ["--torch-backend", os.environ.get("UV_TORCH_BACKEND", "cpu")]


def install(*, everything: bool) -> None:
    """Does nothing, and needs no network, if the requirements are as they were last time."""
    recipe = [ROOT / "pyproject.toml", ROOT / "requirements.txt"]
    wanted = hashlib.sha256(os.fsencode(ROOT) + b"".join(f.read_bytes() for f in recipe))
    stamps = [VENV / "installed-all"] + ([] if everything else [VENV / "installed-app"])
    done = any(stamp.exists() and stamp.read_text() == wanted.hexdigest() for stamp in stamps)
    if done and works("-c", ""):
        return

    if not works("-m", "pip", "--version"):
        print(f"Making a virtual environment in {VENV}", file=sys.stderr)
        try:
            venv.create(VENV, clear=True, with_pip=True, symlinks=os.name != "nt")
        except (OSError, subprocess.CalledProcessError) as error:
            sys.exit(f"That failed: {error}\nOn Debian or Ubuntu, install python3-venv first.")
    print("Installing. This takes a minute or two, the first time only.", file=sys.stderr)
    pip = ["pip", "install", "--quiet", "--disable-pip-version-check"]
    uv = ["uv", "pip", "install", "--quiet", "--python", str(PYTHON), *torch_source()]
    tested = ["-e", ".", "-r" if everything else "-c", "requirements.txt"]
    # uv is several times quicker, but only pip reads pip's settings, such as a mirror.
    attempts = [[[*pip, "-c", "requirements.txt", "uv"], [*uv, *tested]], [[*pip, *tested]]]
    if not everything:
        # Some systems have no build of a tested version; pyproject.toml's ranges may still fit.
        attempts.append([[*pip, "-e", "."]])
    if any(all(map(succeeds, steps)) for steps in attempts):
        stamps[-1].write_text(wanted.hexdigest())
        return
    sys.exit("The installation failed. Check the network and the message above, then try again.")


def main(arguments: list[str]) -> int:
    if sys.version_info < OLDEST_PYTHON:
        sys.exit(f"Vocal Coach needs Python 3.11 or newer; this is {sys.version.split()[0]}.")
    testing = arguments[:1] == ["test"]
    install(everything=testing)
    if testing:
        return subprocess.call([PYTHON, "-m", "pytest", *arguments[1:]], cwd=ROOT)
    # -P keeps an app.py in the current folder from standing in for ours.
    command = [str(PYTHON), "-P", "-m", "app", *arguments]
    if os.name != "nt":
        os.execv(PYTHON, command)  # so that stopping this process stops the server
    return subprocess.call(command)


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)
