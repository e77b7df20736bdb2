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
import sysconfig
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
OLDEST_PYTHON, NEWEST_PYTHON = (3, 11), (3, 14)
NO_MATCH = ("No matching distribution", "ResolutionImpossible")  # as pip words it


def works(*arguments: str) -> bool:
    try:
        return subprocess.run([PYTHON, *arguments], capture_output=True).returncode == 0
    except OSError:
        return False


def complaint(steps: list[list[str]]) -> str:
    """What the first module to fail said, or nothing if none did."""
    for module in steps:
        command = [str(PYTHON), "-m", *module]
        done = subprocess.run(command, cwd=ROOT, capture_output=True, errors="replace")
        if done.returncode:
            return done.stderr.strip() or f"{module[0]} ended with status {done.returncode}."
    return ""


def no_build() -> str:
    system, (major, minor) = sysconfig.get_platform(), sys.version_info[:2]
    if system == "win-arm64":
        way_out = "Install the x64 Python 3.13 from python.org, which Windows on ARM can run"
    elif system.startswith("macosx") and (major, minor) > (3, 13):
        way_out = "Install Python 3.13, the last with builds for Intel Macs and macOS 13"
    elif (major, minor) > NEWEST_PYTHON:
        way_out = "Install Python 3.13 or 3.14 from python.org"
    else:
        way_out = "Use a 64-bit Python 3.13 on Windows, macOS 13 or later, or a Linux with glibc"
    return (
        f"A package that Vocal Coach needs has no build for Python {major}.{minor} on {system}.\n"
        f"{way_out}, and start run.py with that."
    )


def cause(said: str) -> str:
    """pip says "no matching distribution" of a network that is down too, so that is tried."""
    if not works("-m", "pip", "install", "--dry-run", "--ignore-installed", "--no-deps", "pip"):
        return "The package index could not be reached. Check the network, then try again."
    return no_build() if any(words in said for words in NO_MATCH) else "The cause is above."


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

    # After a failure for want of a build, the way out is another Python.
    if (VENV / "no-build").exists() or not works("-m", "pip", "--version"):
        if sys.version_info[:2] > NEWEST_PYTHON:
            sys.exit(no_build())
        print(f"Making a virtual environment in {VENV}", file=sys.stderr)
        try:
            venv.create(VENV, clear=True, with_pip=True, symlinks=os.name != "nt")
        except (OSError, subprocess.CalledProcessError) as error:
            sys.exit(f"That failed: {error}\nOn Debian or Ubuntu, install python3-venv first.")
    print("Installing. This takes a minute or two, the first time only.", file=sys.stderr)
    # A source archive would fail slowly, for want of a compiler, where an older build would do.
    ready_built = ["install", "--quiet", "--only-binary", ":all:"]
    pip = ["pip", *ready_built, "--disable-pip-version-check"]
    uv = ["uv", "pip", *ready_built, "--python", str(PYTHON), *torch_source()]
    tested = ["-e", ".", "-r" if everything else "-c", "requirements.txt"]
    # uv is several times quicker, but only pip reads pip's settings, such as a mirror.
    attempts = [[[*pip, "-c", "requirements.txt", "uv"], [*uv, *tested]], [[*pip, *tested]]]
    if not everything:
        # Some systems have no build of a tested version; pyproject.toml's ranges may still fit.
        attempts.append([[*pip, "-e", "."]])
    for steps in attempts:
        if not (said := complaint(steps)):
            stamps[-1].write_text(wanted.hexdigest())
            return
    if (why := cause(said)) == no_build() and not any(VENV.glob("installed-*")):
        (VENV / "no-build").touch()
    sys.exit(f"{said}\n\nThe installation failed. {why}")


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
