"""Names the code and weights that make a measurement."""

import hashlib
from functools import cache
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path

_PACKAGE = Path(__file__).parent
_MEASURING = ("listening", "issues", "reference", "wording", "coaches/built_in.py")


def _digest(paths: list[Path]) -> str:
    # Git may change line endings on the way to Windows.
    contents = (path.read_bytes().replace(b"\r\n", b"\n") for path in sorted(paths))
    return hashlib.sha256(b"".join(contents)).hexdigest()[:12]


def _installed(name: str) -> str:
    try:
        return version(name)
    except PackageNotFoundError:
        return "not installed"


@cache
def _versions() -> dict[str, str]:
    places = [_PACKAGE / name for name in _MEASURING]
    code = [
        p for place in places for p in (place, *place.rglob("*")) if p.suffix in (".py", ".toml")
    ]
    saved = sorted(
        p for p in _PACKAGE.glob("*/weights/*") if p.suffix in (".json", ".npz", ".onnx")
    )
    weights = {path.stem: _digest([path]) for path in saved}
    packages = {name: _installed(name) for name in ("vocal-coach", "swift-f0")}
    return packages | {"detectors": _digest(code)} | weights


def versions() -> dict[str, str]:
    """Package versions, and the start of the SHA-256 of our detectors and of each weights file."""
    return dict(_versions())
