"""The built-in coach against its targets. `benchmarks.ledger` prints them."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations
from statistics import fmean

import numpy as np
from scipy.stats import spearmanr

from benchmarks import retakes
from benchmarks.claims import Claim, faults_in, planted_patterns
from benchmarks.clips import Clip, excerpt, load_clips
from benchmarks.panels import (
    BIRTHDAY,
    FIRST,
    MUSICIANS,
    SECOND,
    Heard,
    Rated,
    analysed,
    in_parallel,
    performed,
    with_changes,
)
from benchmarks.songs import Exercise, KaraokeSong, load_exercises, load_karaoke, load_rated
from coach.audio.decoding import load_take
from coach.issues import CATEGORY_OF
from coach.issues.choice import counted_findings, find_faults
from coach.issues.patterns import find_pattern, kinds_of
from coach.issues.score import ratings, score
from coach.reference.performance import Performance
from coach.schema import N_SLOTS
from coach.taxonomy import Category

_OFF_CENTS = 20.0  # by the labels
_MIN_CLIP_S = 4.0  # heuristic: a whole phrase
_SHUFFLES = 20
_MARKS = {
    Category.PITCH: "pitch",
    Category.RHYTHM: "rhythm",
    Category.BREATH: "",
    Category.PHONATION: "voice_quality",
    Category.TECHNIQUE: "vibrato",
}


@dataclass(frozen=True)
class Target:
    title: str
    value: float
    shown: str
    count: str
    target: str


@dataclass(frozen=True)
class Judged:
    """A rated take: alone, and then with its music or melody."""

    rated: Rated
    scores: tuple[float | None, ...]
    areas: tuple[dict[Category, float], ...]
    faults: dict[str, str]  # alone, with their severities
    kept: list[bool]  # its first category, after each change
    held: list[tuple[float, bool]]  # each fault's confidence, and whether it is found again


def _share(title: str, outcomes: Sequence[bool], target: str) -> Target:
    value = fmean(outcomes)
    return Target(title, value, f"{value:.0%}", f"{sum(outcomes)}/{len(outcomes)}", target)


def _kept(heard: Performance | None, changed: Sequence[Performance | None]) -> list[bool]:
    def first(own: Performance | None) -> list[Category]:
        return [CATEGORY_OF[each.issue] for each in find_faults(own)[:1]] if own else []

    return [first(each) == first(heard) for each in changed] if heard else []


def judge(take: Heard) -> Judged:
    assert take.rated
    both = (take.alone, take.following)
    return Judged(
        take.rated,
        tuple(score(each, counted_findings(each)) if each else None for each in both),
        tuple(ratings(each, counted_findings(each)) if each else {} for each in both),
        {issue: each.severity for issue, each in faults_in(take.alone).items()},
        _kept(take.alone, take.changed),
        [
            (each.confidence, issue in again)
            for again in map(faults_in, take.changed)
            for issue, each in faults_in(take.alone).items()
        ],
    )


def _agreement(pairs: Sequence[tuple[float | None, float]]) -> tuple[float, int]:
    known = [pair for pair in pairs if pair[0] is not None]
    return (float(spearmanr(known).statistic) if len(known) > 4 else np.nan), len(known)


def _with_listeners(judged: Sequence[Judged]) -> Iterator[Target]:
    for panel, how, title, target in (
        (BIRTHDAY, 0, "listeners: Happy Birthday", "0.68"),
        (FIRST, 0, "listeners: first karaoke panel, alone", "0.5"),
        (SECOND, 0, "listeners: second karaoke panel, alone", "0.5"),
        (FIRST, 1, "listeners: first karaoke panel, with the backing", "0.7"),
        (SECOND, 1, "listeners: second karaoke panel, with the backing", "0.7"),
        (MUSICIANS, 0, "musicians: alone", "0.8"),
        (MUSICIANS, 1, "musicians: with the melody", "0.8"),
    ):
        own = [
            (each.scores[how], each.rated.rating) for each in judged if each.rated.panel == panel
        ]
        rho, count = _agreement(own)
        yield Target(
            f"Spearman with {title} †", rho, f"{rho:.2f}", f"{count} of {len(own)}", target
        )
    marks = load_rated()
    own = [
        (each.areas[0].get(Category.PITCH), marks[each.rated.path]["pitch"])
        for each in judged
        if each.rated.panel == MUSICIANS
    ]
    rho, count = _agreement(own)
    title = "Spearman with musicians: the Pitch area †"
    yield Target(title, rho, f"{rho:.2f}", f"{count} of {len(own)}", "0.8")
    for third, name, target in ((2, "best", "at most 10%"), (0, "worst", "60%")):
        majors = ["major" in each.faults.values() for each in judged if each.rated.third == third]
        yield _share(f"A major fault, in the {name} third †", majors, target)
    best = [each.faults for each in judged if each.rated.third == 2]
    issue = Counter(issue for each in best for issue in each).most_common(1)[0][0]
    title = f"The best third's commonest fault, {issue.replace('_', ' ')} †"
    yield _share(title, [issue in each for each in best], "at most 33%")


def areas_table(judged: Sequence[Judged]) -> str:
    """Each area's rating against the musicians' mark for it, and each panel's overall rating."""
    panels, marks = (BIRTHDAY, FIRST, SECOND, MUSICIANS), load_rated()
    lines = [f"| Area | Musicians' mark for it | {' | '.join(panels)} |", "| --- " * 6 + "|"]
    for area, mark in _MARKS.items():
        ours = {j.rated: j.areas[area == Category.RHYTHM].get(area) for j in judged}
        columns = [[(n, marks[r.path][mark]) for r, n in ours.items() if mark and r.path in marks]]
        columns += [[(n, r.rating) for r, n in ours.items() if r.panel == each] for each in panels]
        cells = (
            f"{rho:.2f} ({n})" if np.isfinite(rho) else "" for rho, n in map(_agreement, columns)
        )
        lines.append(f"| {area.area} | {' | '.join(cells)} |")
    return "\n".join(lines)


def _marks(exercise: Exercise) -> list[bool]:
    """For each note that a card calls flat or sharp, whether the labels agree."""
    agreed = []
    if heard := performed(analysed(load_take(exercise.path))):
        for finding in find_faults(heard)[:N_SLOTS]:
            for event in finding.events[: len(finding.regions) * (finding.kind != "stretch")]:
                if (way := event.facts.get("way")) in ("flat", "sharp"):
                    middle_s = heard.frames.time_s((event.first + event.stop) // 2)
                    error = exercise.errors_cents[np.searchsorted(exercise.onsets_s, middle_s) - 1]
                    agreed.append((error if way == "sharp" else -error) >= _OFF_CENTS)
    return agreed


def _clip_kept(clip: Clip) -> list[bool]:
    heard, *changed = map(performed, with_changes(excerpt(clip)))
    return _kept(heard, changed)


def _of_song(song: KaraokeSong) -> tuple[set[str], list[bool]]:
    """Its first three issues; and whether its faults show a pattern once they are shuffled."""
    if not (heard := performed(analysed(load_take(song.path)))):
        return set(), []
    rng, invented = np.random.default_rng(0), []
    for each in (f for f in counted_findings(heard) if f.detector.by_note and f.past_limit > 2):
        kinds, faulty = kinds_of(heard, each.events), np.arange(len(each.events)) < each.past_limit
        invented += [bool(find_pattern(kinds, rng.permutation(faulty))) for _ in range(_SHUFFLES)]
    return {each.issue for each in find_faults(heard)[:3]}, invented


def _likeness(songs: Sequence[KaraokeSong], tops: Sequence[set[str]]) -> Target:
    shared = defaultdict(list)
    for (one, first), (other, second) in combinations(zip(songs, tops, strict=True), 2):
        shared[one.singer == other.singer].append(len(first & second))
    more = fmean(shared[True]) - fmean(shared[False])
    title = "Of the first three issues, how many more two songs share when one singer sang both"
    return Target(title, more, f"{more:.2f}", f"{len(shared[True])} pairs", "0.59")


def measure(claims: Sequence[Claim], judged: Sequence[Judged]) -> list[Target]:
    def made(column: str, *issues: str) -> list[bool]:
        own = (
            c
            for c in claims
            if (c.following == "music" and c.issue in issues) or (c.ear_test and not issues)
        )
        return [each.made for each in own if each.column == column]

    marks = in_parallel(_marks, [each for each in load_exercises() if each.held_out])
    clips = [
        c for c in load_clips() if c.held_out and c.kind == "solo" and c.duration_s > _MIN_CLIP_S
    ]
    kept = [k for own in (*in_parallel(_clip_kept, clips), *(j.kept for j in judged)) for k in own]
    songs = [each for each in load_karaoke() if each.held_out]
    tops, invented = zip(*in_parallel(_of_song, songs), strict=True)
    named = [each for own in in_parallel(planted_patterns, songs[::4]) for each in own]
    again = list(retakes.judge(retakes.make_trials()))
    turned = [each.backwards for each in again if each.has_direction]
    return [
        *_with_listeners(judged),
        _share(
            "Notes marked flat or sharp, with no melody, that are so",
            [bool(n) for own in marks for n in own],
            "80%",
        ),
        _share("Planted faults found", made("found"), "85%"),
        _share("The same claim on their controls", made("control"), "at most 8%"),
        _share("The first category survives a harmless change", kept, "90%"),
        _share("Retakes judged rightly", [each.right for each in again], "80%"),
        _share("Retakes judged backwards", turned, "none"),
        _share("Music moved 1.5 semitones, told so", made("found", "off_the_music"), "90%"),
        _share("True music, told so", made("control", "off_the_music"), "at most 10%"),
        _share(
            "Early or late, said backwards", made("backwards", "rushing", "dragging"), "at most 10%"
        ),
        _share("Planted patterns named", named, "most"),
        _share(
            "Patterns named in shuffled places", [n for own in invented for n in own], "at most 5%"
        ),
        _likeness(songs, tops),
        *(
            _share(
                f"Faults given a confidence of {low:.0%} to {high:.0%} that survive a change",
                [held for j in judged for said, held in j.held if low <= said < high],
                "within that",
            )
            for low, high in ((0.5, 0.8), (0.8, 1.0))
        ),
    ]
