"""The models that the host added in the app: a name and an address each, and never a key."""

import threading
from contextlib import suppress
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict

from coach import CoachError
from coach.coaches.catalogue import ModelSpec, find_model
from coach.storage import data_folder, write_whole, writing

_writing = threading.Lock()


class Added(BaseModel):
    model_config = ConfigDict(frozen=True)

    model: str
    base_url: str = ""


class _File(BaseModel):
    format: Literal[1] = 1
    models: list[Added]


def _path() -> Path:
    return data_folder() / "added-models.json"


def read() -> list[Added]:
    try:
        return _File.model_validate_json(_path().read_bytes()).models
    except (FileNotFoundError, NotADirectoryError):
        return []
    except (OSError, ValueError):
        raise CoachError(
            f"{_path()} is damaged, or from a newer Vocal Coach. Mend or delete it to add models."
        ) from None


def change(old: Added | None, new: Added | None) -> None:
    """Adds, replaces or removes one. A file that cannot be read is not written over."""
    with _writing:
        kept = read()
        changed = [new if each == old else each for each in kept] if old in kept else [*kept, new]
        file = _File(models=list(dict.fromkeys(filter(None, changed))))
        with writing(_path()):
            write_whole(_path(), file.model_dump_json(indent=2).encode())


def spec_of(added: Added) -> ModelSpec:
    """Named by its address too, since two servers may use one name."""
    spec = find_model(added.model, added.base_url or None)
    if not added.base_url:
        return spec
    place = added.base_url.partition("://")[2].rstrip("/").removesuffix("/v1")
    named = {"id": f"{added.model} at {place}", "name": f"{spec.name} at {place}"}
    return spec.model_copy(update=named)


def usable() -> dict[str, ModelSpec]:
    specs = []
    for each in read():
        with suppress(CoachError):  # its folder or its route has gone
            specs.append(spec_of(each))
    return {spec.id: spec for spec in specs}
