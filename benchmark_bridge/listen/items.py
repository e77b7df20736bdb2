"""The test items, read from a copy of the benchmark's repository."""

import json
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Literal

from benchmark_bridge.download import inside
from benchmark_bridge.release import Fields, sha256_of
from benchmark_bridge.tables import read_text
from coach.errors import CoachError

Kind = Literal["clean", "flip", "stay"]

LETTERS = ("A", "B")
N_OF_A_KIND = 1000  # in the published test set
_AUDIO_OF = {"eval.json": "audio", "eval_perturb.json": "audio_perturb"}


@dataclass(frozen=True)
class Item:
    id: str
    kind: Kind
    question: str
    answer: str
    path: Path  # clip A, a second of silence, clip B


@dataclass(frozen=True)
class ItemSet:
    items: dict[str, Item]
    sha256: dict[str, str]


def read_items(folder: Path) -> ItemSet:
    """`folder` is the repository, or its data folder."""
    data = folder / "data" if (folder / "data").is_dir() else folder
    items: dict[str, Item] = {}
    for name, audio in _AUDIO_OF.items():
        if not (path := data / name).is_file():
            raise CoachError(
                f"{folder} has no data/{name}. Name a copy of the repository "
                "AMAAI-Lab/MusicListenBench with --data."
            )
        for number, row in enumerate(_array(path), 1):
            fields = Fields(row, f"{path}, item {number},")
            if (item := _item(fields, data / audio)).id in items:
                raise fields.fault("repeats an earlier id")
            items[item.id] = item
    return ItemSet(items, {name: sha256_of(data / name) for name in _AUDIO_OF})


def _array(path: Path) -> list[object]:
    try:
        rows = json.loads(read_text(path))
    except (ValueError, RecursionError):
        rows = None
    if not isinstance(rows, list) or not rows:
        raise CoachError(f"{path} is not a JSON array of items.")
    return rows


def _item(row: Fields, audio: Path) -> Item:
    voice = str(row.maybe("voice") or next(iter(row.items("voice")), ""))
    if not voice.endswith(".wav") or not (path := inside(audio, voice)):
        raise row.fault("names no WAV file inside its audio folder")
    turns = [Fields(turn, row.place).text("value") for turn in row.items("conversations")]
    if len(turns) < 2 or (answer := turns[1].strip().upper()) not in LETTERS:
        raise row.fault("needs a question, and then A or B as its answer")
    name = PurePosixPath(voice).stem
    *_, change, last = ["", *name.split("__")]
    kinds: dict[str, Kind] = {"flip": "flip", "stay": "stay"}
    kind: Kind | None = "clean" if last == "base" else kinds.get(change)
    if kind is None:
        raise row.fault("has an id that ends in none of __base, __flip__X and __stay__X")
    return Item(name, kind, turns[0].replace("<audio>", "").strip(), answer, path)
