"""How far the journal's lines move when the singer has not changed: one song's two halves.

The figures of `coach.practice.journal.progress.ORDINARY` and
`coach.practice.lessons.habit.ORDINARY_SIZE`.
"""

from collections import defaultdict
from pathlib import Path

import numpy as np

from benchmarks.songs import load_karaoke, load_rated, songs_folder
from coach import NoSingingError
from coach.audio.decoding import load_take
from coach.issues.definition import MINOR
from coach.pipeline import Request, run
from coach.practice.journal.measures import AREA, GOOD_NOTES_OF_TUNE, SIZE, measures_of
from coach.practice.journal.progress import ORDINARY
from coach.practice.lessons.habit import ORDINARY_SIZE
from coach.reference.reading import load_melody
from coach.reference.song import NO_SONG, Song

_PERCENTILE = 68  # as one standard deviation


def halves(path: Path, song: Song = NO_SONG) -> list[dict[str, float]]:
    take = load_take(path)
    spans = ((0, take.end_s / 2), (take.end_s / 2, None))
    try:
        results = [run(Request(take.span(*span), song=song)) for span in spans]
    except NoSingingError:  # a half that is rapped, say
        return [{}, {}]
    return [measures_of(each.review, each.performance) for each in results]


def main() -> None:
    changes = defaultdict[str, list[float]](list)
    for first, second in (halves(each.path) for each in load_karaoke()):
        for key in first.keys() & second.keys():
            if key in ORDINARY:
                changes[key].append(abs(first[key] - second[key]))
            elif key.startswith(SIZE) and max(first[key], second[key]) >= MINOR:
                changes[SIZE].append(abs(first[key] - second[key]))
    song = Song(load_melody(songs_folder() / "rated" / "teacher.flac"))
    for first, second in (halves(path, song) for path in load_rated()):
        for key in first.keys() & second.keys() & {GOOD_NOTES_OF_TUNE, f"{AREA}RHYTHM"}:
            changes[key].append(abs(first[key] - second[key]))
    print(f"| Line | Pairs | {_PERCENTILE}th percentile | In use |\n| --- | --- | --- | --- |")
    for key, used in (ORDINARY | {SIZE: ORDINARY_SIZE}).items():
        found = f"{np.percentile(changes[key], _PERCENTILE):.2f}" if changes[key] else "none"
        print(f"| {key} | {len(changes[key])} | {found} | {used} |")


if __name__ == "__main__":
    main()
