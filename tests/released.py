"""What each release offered and stored. Tests work on a copy."""

import json

import pytest

from benchmarks.clips import DATA_VARIABLE, data_folder
from tests.benchmark_files import copy_tree

FOLDER = data_folder() / "released"


def releases_with(name):
    found = sorted(path.parent.name for path in FOLDER.glob(f"*/{name}"))
    return pytest.mark.parametrize("release", found or [None])


each_release = releases_with("journal.sqlite")
format_1 = pytest.mark.parametrize("release", ["938fd6e" if FOLDER.is_dir() else None])


def copy_release(release, home, missing):
    if release is None:
        missing(f"no releases in {FOLDER}; set {DATA_VARIABLE}")
    return copy_tree(FOLDER / release, home)


def read_json(path):
    return json.loads(path.read_text(encoding="utf-8"))


def holds(new, old):
    """All that was stored is still there, unchanged. Fields may have been added."""
    if isinstance(old, dict):
        return all(key in new and holds(new[key], value) for key, value in old.items())
    if isinstance(old, list):
        return len(new) == len(old) and all(map(holds, new, old))
    return new == old
