"""The takes that people have rated, and what the coach hears in them."""

from collections.abc import Callable, Iterable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import TypeVar

import numpy as np
from scipy.stats import rankdata

from benchmarks.songs import load_rated, read_rows, songs_folder
from coach.audio.conditions import CONDITIONS
from coach.audio.decoding import load_take
from coach.audio.take import Take
from coach.errors import NoSingingError
from coach.listening.analysis import Analysis, analyse
from coach.reference.performance import Performance, listen
from coach.reference.reading import load_melody, tunes
from coach.reference.song import NO_SONG, Song

BIRTHDAY, FIRST, SECOND, MUSICIANS = "birthday", "karaoke 1", "karaoke 2", "musicians"
# The others change nothing at all, and would only flatter a figure.
CHANGES = tuple(each for each in CONDITIONS if each.name not in ("level", "silence"))
_NOT_ONE_VOICE = ("b02", "b22", "b66", "b70")  # a group, a whistle and two instruments

_Item = TypeVar("_Item")
_Made = TypeVar("_Made")


@dataclass(frozen=True)
class Rated:
    panel: str
    path: Path
    rating: float  # in spreads over its panel's mean, since each panel has a scale of its own
    third: int  # of its panel, from 0 for the worst

    @property
    def backing(self) -> Path | None:
        music = self.path.with_name(self.path.name.replace(".voice.", ".backing."))
        return None if music == self.path else music


@dataclass(frozen=True, eq=False)
class Heard:
    """One take. Each of its hearings is None where it was refused."""

    singer: str
    alone: Performance | None
    rated: Rated | None = None
    following: Performance | None = None  # with its music, or its melody
    changed: tuple[Performance | None, ...] = ()  # after each of `CHANGES`
    trained: bool = False

    @property
    def is_good(self) -> bool:
        return self.trained or bool(self.rated and self.rated.third == 2)


def load_panels() -> list[Rated]:
    folder, karaoke = songs_folder(), read_rows("rated-karaoke/index.csv")
    ratings = {
        BIRTHDAY: {
            folder / "birthday" / row["path"]: float(row["rating"])
            for row in read_rows("birthday/index.csv")
            if not row["path"].startswith(_NOT_ONE_VOICE)
        },
        **{
            name: {
                folder / "rated-karaoke" / f"{row['clip']}.voice.opus": float(row["rating"])
                for row in karaoke
                if row["panel"] == panel
            }
            for name, panel in ((FIRST, "first"), (SECOND, "second"))
        },
        MUSICIANS: {path: marks["overall"] for path, marks in load_rated().items()},
    }
    found: list[Rated] = []
    for panel, own in ratings.items():
        values = np.array([*own.values()])
        thirds = 3 * (rankdata(values) - 0.5) // len(values)
        spreads = (values - values.mean()) / values.std()
        found += map(Rated, [panel] * len(own), own, spreads.tolist(), map(int, thirds))
    return found


def in_parallel(work: Callable[[_Item], _Made], items: Iterable[_Item]) -> list[_Made]:
    with ProcessPoolExecutor() as pool:
        return [*pool.map(work, items)]


def analysed(take: Take) -> Analysis | None:
    """With no samples in it, so that hundreds can be held, and sent between processes."""
    try:
        heard = analyse(take)
    except NoSingingError:
        return None
    if heard.backing and heard.backing.voice is not None:
        return replace(heard, backing=replace(heard.backing, voice=np.zeros(0, np.float32)))
    return heard


def performed(heard: Analysis | None, song: Song = NO_SONG) -> Performance | None:
    return listen(Take("", np.zeros(0, np.float32), heard.end_s), song, heard) if heard else None


def with_changes(take: Take) -> list[Analysis | None]:
    return [analysed(take), *(analysed(each.version(take)) for each in CHANGES)]


def hearings(rated: Rated, *, changes: bool = True) -> list[Analysis | None]:
    take = load_take(rated.path)
    music = load_take(rated.backing).samples if rated.backing else None
    backed = None if music is None else analysed(replace(take, backing=music))
    return [backed, *(with_changes(take) if changes else [analysed(take)])]


@cache
def _song_of(panel: str) -> Song:
    teacher = songs_folder() / "rated" / "teacher.flac"
    return Song(tunes()["happy-birthday"] if panel == BIRTHDAY else load_melody(teacher))


def heard_of(rated: Rated, found: list[Analysis | None]) -> Heard:
    backed, alone, *changed = found
    following = performed(backed) if rated.backing else performed(alone, _song_of(rated.panel))
    return Heard(rated.path.name, performed(alone), rated, following, (*map(performed, changed),))


def hear_panels(panels: list[Rated]) -> list[Heard]:
    return [*map(heard_of, panels, in_parallel(hearings, panels))]
