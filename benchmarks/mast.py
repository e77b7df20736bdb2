"""The MAST exam melodies: pitch tracks, with a jury's and three experts' grades."""

import csv
from dataclasses import dataclass
from pathlib import Path

from benchmarks.clips import DATA_VARIABLE, data_folder

_EXPERTS = ("expert_a1", "expert_a2", "expert_b1", "expert_b2", "expert_c")


@dataclass(frozen=True)
class Exam:
    path: Path
    melody: str
    references: tuple[Path, ...]
    passed: bool
    grades: tuple[int, ...]


def load_exams() -> list[Exam]:
    folder = data_folder() / "mast"
    if not (folder / "index.csv").is_file():
        raise SystemExit(f"No MAST tracks in {folder}. Set {DATA_VARIABLE}: see docs/accuracy.md.")
    with (folder / "index.csv").open(encoding="utf-8", newline="") as index:
        rows = list(csv.DictReader(index))
    references = [row for row in rows if row["role"] == "reference"]
    return [
        Exam(
            folder / row["path"],
            row["melody"],
            tuple(folder / each["path"] for each in references if each["melody"] == row["melody"]),
            row["jury"] == "pass",
            tuple(int(float(row[name])) for name in _EXPERTS if row[name]),
        )
        for row in rows
        if row["role"] == "performance"
    ]
