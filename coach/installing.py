"""The command that adds packages to this installation, however it was made."""

import os
import sys
from importlib.metadata import distributions
from pathlib import Path

_CHECKOUT = Path(__file__).parents[1]


def install_command(*requirements: str) -> str:
    """It can go into a review, so it names no folder of this machine's."""
    wanted, prefix = " ".join(f'"{each}"' for each in requirements), Path(sys.prefix)
    if (prefix / "pipx_metadata.json").exists():
        return f"pipx inject vocal-coach {wanted}"
    if (prefix / "uv-receipt.toml").exists():
        return f'uv pip install --python "$(uv tool dir)/vocal-coach" {wanted}'
    if prefix.resolve() == (_CHECKOUT / ".venv").resolve():
        python = r".venv\Scripts\python" if os.name == "nt" else ".venv/bin/python"
        return f"in the checkout, {python} -m pip install {wanted}"
    return f"in Vocal Coach's environment, pip install {wanted}"


def requirements_of(extra: str) -> list[str]:
    """With their ranges. Asking pip for `vocal-coach[extra]` could fetch a stranger's package."""
    ours = next(iter(distributions(name="vocal-coach")), None)
    lines = (line.partition(";") for line in (ours and ours.requires) or ())
    return [name.strip() for name, _, marker in lines if f"extra == '{extra}'" in marker]
