"""Is a review about this singer? Whole songs, by singers who were left out of all tuning.

With `--tuning`, uses the singers on whom the limits were set instead.
"""

import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from itertools import combinations
from pathlib import Path
from statistics import fmean

import numpy as np
from scipy.stats import spearmanr

from benchmarks import ranking, retakes
from benchmarks.clips import load_clips, share
from benchmarks.figures import Figure
from benchmarks.scene import called_talk_s
from benchmarks.songs import Exercise, load_exercises, load_karaoke, load_rated, songs_folder
from benchmarks.tone import told_breathy
from coach import Category, Diagnosis, NoSingingError, Review
from coach.audio.decoding import load_take
from coach.pipeline import Request, run

Row = tuple[str, str, str]  # the measure, its result with counts, and its target

_PART_S = (15.0, 40.0)  # 25 seconds, after the song has got going
_COMMON_SHARE = 0.6  # an issue that is a fault more often tells singers little
_WEAK_RATING = 2.0  # of 5
_OFF_CENTS = 20.0  # by the labels


def _review(path: Path, span_s: tuple[float, float] | tuple[()] = ()) -> Review | None:
    try:
        return run(Request(load_take(path).span(*span_s))).review
    except NoSingingError:
        return None


def _whole_and_part(path: Path) -> tuple[Review | None, Review | None, tuple[float, float]]:
    take = load_take(path)
    try:
        result = run(Request(take))
    except NoSingingError:
        return None, None, (take.end_s, take.end_s)
    return result.review, _review(path, _PART_S), called_talk_s([result.performance])


def _faults(review: Review) -> list[Diagnosis]:
    return [each for each in review.diagnoses if each.severity != "polish"]


def _amateurs(
    singers: list[str], wholes: list[Review], parts: list[Review | None]
) -> Iterator[Row]:
    counts = Counter(each.issue for review in wholes for each in _faults(review))
    common, most = (
        sum(n > _COMMON_SHARE * len(wholes) for n in counts.values()),
        counts.most_common(1)[0],
    )
    yield (
        "Issues that are a fault in over 60% of amateur songs",
        f"{common}; the commonest, `{most[0]}`, in {most[1]}/{len(wholes)}",
        "at most 1",
    )
    cards = [each.category == Category.PITCH for review in wholes for each in review.diagnoses]
    yield "Cards about pitch, in those songs", share(cards), "at most 40%"

    shared = defaultdict(list)
    tops = [{each.issue for each in review.diagnoses[:3]} for review in wholes]
    for (one, first), (other, second) in combinations(zip(singers, tops, strict=True), 2):
        shared[one == other].append(len(first & second))
    yield (
        "Of the top three issues, how many more two songs share when one singer sang both",
        f"{fmean(shared[True]) - fmean(shared[False]):.2f} ({len(shared[True])} pairs against "
        f"{len(shared[False])})",
        "0.6",
    )
    gaps = np.array(
        [
            (whole.score - part.score, len(_faults(whole)) - len(_faults(part)))
            for whole, part in zip(wholes, parts, strict=True)
            if part and part.score is not None and whole.score is not None
        ]
    )
    for name, gap, target in zip(
        ("score", "number of faults"), gaps.T, ("0.2", "0.5"), strict=True
    ):
        yield (
            f"A song against 25 seconds of it: {name}",
            f"{gap.mean():+.2f} on average, {np.abs(gap).mean():.2f} either way ({len(gap)} songs)",
            f"within {target}",
        )


def _rated(marks: list[dict[str, float]], reviews: list[Review], teacher: Review) -> Iterator[Row]:
    scores = [review.score or 0 for review in reviews]
    pitches = [review.areas[Category.PITCH].rating or 0 for review in reviews]
    for name, ours, theirs in (("alone", scores, "overall"), ("the pitch area", pitches, "pitch")):
        rho = spearmanr(ours, [each[theirs] for each in marks]).statistic
        yield f"Spearman with the musicians: {name} †", f"{rho:.2f} ({len(marks)} singers)", "0.8"
    weak = [r for r, each in zip(reviews, marks, strict=True) if each["overall"] <= _WEAK_RATING]
    lead = (teacher.score or 0) - fmean(each.score or 0 for each in weak)
    yield (
        "The professional's score above singers rated 2 or less †",
        f"{lead:.1f} ({len(weak)} singers)",
        "2.0",
    )
    severities = ", ".join(str(each.severity) for each in _faults(teacher))
    yield "The professional's faults †", severities or "none", "at most one minor"
    majors = [any(each.severity == "major" for each in review.diagnoses) for review in weak]
    yield "Weak singers with a major fault †", share(majors), "80%"


def _marks(exercise: Exercise) -> list[bool]:
    """For each note that a card calls flat or sharp, whether the labels agree."""
    try:
        result = run(Request(load_take(exercise.path)))
    except NoSingingError:
        return []
    agreed = []
    for finding in result.findings[: len(result.review.diagnoses)]:
        for event in finding.events[: len(finding.regions)]:
            if finding.past_limit and event.facts.get("way") in ("flat", "sharp"):
                middle_s = result.performance.frames.time_s((event.first + event.stop) // 2)
                error = exercise.errors_cents[np.searchsorted(exercise.onsets_s, middle_s) - 1]
                agreed.append((error if event.facts["way"] == "sharp" else -error) >= _OFF_CENTS)
    return agreed


def pair_wins() -> dict[str, bool]:
    """A take with no score wins nothing and loses nothing, so its pair counts against us."""
    scores: dict[str, dict[str, float | None]] = defaultdict(dict)
    for clip in (each for each in load_clips() if each.dataset == "popbutfy"):
        scores[clip.pair][clip.label] = own.score if (own := _review(clip.path)) else None
    return {
        pair: None not in own.values() and (own["professional"] or 0) > (own["amateur"] or 0)
        for pair, own in scores.items()
    }


def _rows(figures: dict[str, tuple[Figure, str]]) -> Iterator[Row]:
    for title, (figure, target) in figures.items():
        yield title, f"{figure.text(figure.value)} ({figure.count})", target


def main() -> None:
    held_out, rated = "--tuning" not in sys.argv, load_rated()
    songs = [song for song in load_karaoke() if song.held_out == held_out]
    exercises = [each for each in load_exercises() if each.held_out == held_out]
    with ProcessPoolExecutor() as pool:
        heard = [*pool.map(_whole_and_part, [song.path for song in songs])]
        *reviews, teacher = filter(
            None, pool.map(_review, [*rated, songs_folder() / "rated" / "teacher.flac"])
        )
        marks = [each for own in pool.map(_marks, exercises) for each in own]
    reviewed = [
        (s.singer, whole, part) for s, (whole, part, _) in zip(songs, heard, strict=True) if whole
    ]
    talk_s, sound_s = np.sum([seconds for *_, seconds in heard], axis=0)
    breathy, plain = told_breathy(held_out)
    trials = list(retakes.judge(retakes.make_trials(held_out=held_out)))
    rows = [
        *_amateurs(*map(list, zip(*reviewed, strict=True))),
        *_rated([*rated.values()], reviews, teacher),
        *_rows(ranking.table_rows()),
        (
            "Notes marked flat or sharp, with no melody, that are so by 20 cents",
            share(marks),
            "80%",
        ),
        ("Breathy takes told so", share(breathy), "80%"),
        ("Plain takes told that they are breathy", share(plain), "at most 10%"),
        (
            "Singing called talk",
            f"{talk_s:.0f}/{sound_s:.0f} s ({talk_s / sound_s:.1%})",
            "at most 1%",
        ),
        *_rows(retakes.table_rows(trials)),
        ("The professional take of a PopBuTFy pair wins †", share([*pair_wins().values()]), "80%"),
    ]
    print("| Measure | Result | Target |\n| --- | --- | --- |")
    print(*(f"| {' | '.join(row)} |" for row in rows), sep="\n")


if __name__ == "__main__":
    main()
