"""The real recordings that tests, benchmarks and fitting read in place."""

import csv
import os
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from coach.audio.decoding import load_take
from coach.audio.take import RATE_HZ, Take

DATA_VARIABLE = "VOCAL_COACH_TEST_DATA"
# High and low voices from each dataset. EN-Alto-2 sings in VocalCoachBench and must stay here.
_HELD_OUT_SINGERS = {
    "gtsinger": "EN-Alto-1 EN-Alto-2 FR-Soprano-1 IT-Bass-1 JA-Tenor-1 RU-Alto-1",
    "mast": "per133859 per154260",
    "medleydb": "MusicDelta_Beatles_female MusicDelta_Britpop_female",
    "ravdess": "Actor_01 Actor_16 Actor_17 Actor_19 Actor_22",
    "vocadito": "S11",
    "vocalset": "f2 f6 m2 m9",
}
_EXCERPT_S = 20.0  # heuristic: several phrases, and quick to review many times
_MIN_PLANTED_S = 6.0  # heuristic: a shorter take has no room for a planted fault
_HELD_OUT_LABELS = ("piano reference", "drum set")


@dataclass(frozen=True)
class Clip:
    path: Path
    dataset: str
    singer: str
    duration_s: float
    kind: str
    label: str
    pair: str
    f0_path: Path | None
    notes_path: Path | None
    lyrics_path: Path | None
    language: str

    @property
    def is_plain(self) -> bool:
        """Long enough to plant faults in, and sung with no technique that was asked for."""
        plain = self.label in ("", "control", "straight", "professional")
        return (
            self.kind == "solo"
            and plain
            and self.duration_s >= _MIN_PLANTED_S
            and self.dataset != "popbutfy"
        )

    @property
    def is_trained(self) -> bool:
        return self.dataset in ("csd", "gtsinger", "medleydb", "vocalset")

    @property
    def held_out(self) -> bool:
        """Nothing is fitted or tuned on these singers, the piano, the drums or the full mixes."""
        singers = _HELD_OUT_SINGERS.get(self.dataset, "").split()
        return (
            self.singer in singers or self.kind == "accompanied" or self.label in _HELD_OUT_LABELS
        )


def data_folder() -> Path:
    default = Path(__file__).resolve().parents[2] / "shared"
    return Path(os.environ.get(DATA_VARIABLE, default)).resolve()


def singing_folder() -> Path:
    return data_folder() / "singing"


def load_clips() -> list[Clip]:
    folder = singing_folder()
    if not (folder / "manifest.csv").is_file():
        raise SystemExit(f"No recordings in {folder}. Set {DATA_VARIABLE}: see docs/accuracy.md.")
    with (folder / "manifest.csv").open(encoding="utf-8", newline="") as manifest:
        return [
            Clip(
                folder / row["path"],
                row["dataset"],
                row["singer"],
                float(row["seconds"]),
                row["kind"],
                row["label"],
                row["pair"],
                folder / row["f0_path"] if row["f0_path"] else None,
                folder / row["notes_path"] if row["notes_path"] else None,
                folder / row["lyrics_path"] if row["lyrics_path"] else None,
                row["language"],
            )
            for row in csv.DictReader(manifest)
        ]


def excerpt(clip: Clip) -> Take:
    """Its first `_EXCERPT_S` of sound."""
    sound = np.trim_zeros(load_take(clip.path).samples)[: round(_EXCERPT_S * RATE_HZ)]
    return Take(clip.path.name, sound, len(sound) / RATE_HZ)


def share(outcomes: list[bool]) -> str:
    count, total = sum(outcomes), len(outcomes)
    return f"{count}/{total} ({count / total:.0%})" if total else "none"
