"""The whole songs, ratings and students' takes that benchmarks and fitting read in place."""

import csv
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from benchmarks.clips import DATA_VARIABLE, data_folder
from coach.arrays import Floats

_HELD_OUT_SINGERS = {"amy", "annar", "bug", "geniusturtle", "jmzen", "leon"}
_OPENING_INTERVALS = 8  # enough to tell one exercise from another


@dataclass(frozen=True)
class KaraokeSong:
    path: Path
    singer: str

    @property
    def held_out(self) -> bool:
        return self.singer in _HELD_OUT_SINGERS


@dataclass(frozen=True, eq=False)
class Exercise:
    """The notes that were both written and sung. No singer is named, so melodies are held out."""

    path: Path
    onsets_s: Floats
    sung_midi: Floats
    written_midi: Floats
    held_out: bool

    @property
    def errors_cents(self) -> Floats:
        """Against the written notes, in the student's own key."""
        away = self.sung_midi - self.written_midi
        return np.asarray(100 * (away - np.median(away)))


@dataclass(frozen=True)
class Vowel:
    """One person's spoken vowel, with clinicians' ratings from 0 to 100."""

    path: Path
    breathiness: float
    strain: float
    held_out: bool


def songs_folder() -> Path:
    return data_folder() / "songs"


def read_rows(name: str) -> list[dict[str, str]]:
    if not (path := songs_folder() / name).is_file():
        raise SystemExit(f"There is no {path}. Set {DATA_VARIABLE}: see docs/accuracy.md.")
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def load_karaoke() -> list[KaraokeSong]:
    return [
        KaraokeSong(songs_folder() / "karaoke" / f"{row['song']}.voice.opus", row["singer"])
        for row in read_rows("karaoke/index.csv")
    ]


def load_rated() -> dict[Path, dict[str, float]]:
    """The musicians' mean ratings, from 1 to 5. The professional, `teacher.flac`, has none."""
    return {
        songs_folder() / "rated" / row.pop("path"): {name: float(n) for name, n in row.items()}
        for row in read_rows("rated/index.csv")
    }


def load_vowels() -> list[Vowel]:
    """Every third person is held out."""
    folder = songs_folder() / "vowels"
    return [
        Vowel(folder / row["path"], float(row["breathiness"]), float(row["strain"]), n % 3 == 2)
        for n, row in enumerate(read_rows("vowels/index.csv"))
    ]


def load_exercises() -> list[Exercise]:
    found = []
    for take in (row["take"] for row in read_rows("sight-singing/index.csv")):
        rows = np.array(
            [[*row.values()] for row in read_rows(f"sight-singing/{take}.notes.csv")], float
        )
        written = rows[rows[:, 2] >= 0]
        melody = tuple(np.diff(written[:, 3])[:_OPENING_INTERVALS])
        found.append((take, written[written[:, 0] >= 0], melody))
    held_out = sorted({melody for *_, melody in found})[1::2]
    return [
        Exercise(
            songs_folder() / "sight-singing" / f"{take}.opus",
            rows[:, 0],
            rows[:, 1],
            rows[:, 3],
            melody in held_out,
        )
        for take, rows, melody in found
    ]
