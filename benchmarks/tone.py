"""Breathiness, on singers left out of all tuning. With `--tuning`, on the others.

python -m benchmarks.tone     prints the table of docs/accuracy.md
"""

import sys
from collections.abc import Callable
from functools import cache

import numpy as np
from scipy.signal import fftconvolve
from scipy.stats import spearmanr

from benchmarks.clips import Clip, load_clips, share
from benchmarks.figures import Figure, auc, resampled
from benchmarks.songs import load_karaoke, load_vowels, songs_folder
from coach.audio import effects
from coach.audio.decoding import load_take
from coach.audio.take import Take
from coach.errors import NoSingingError
from coach.issues.finding import measure_faults
from coach.listening import tone
from coach.listening.frames import measure_frames
from coach.reference.performance import listen

Change = Callable[[Take, int], Take]  # given the take and its place in the list

_PLAIN = ("straight", "belt", "control")
_NOISE_UNDER_DB = 30  # as in the ear test


def _as_recorded(take: Take, _: int) -> Take:
    return take


def _in_real_room(take: Take, number: int) -> Take:
    rooms = sorted((songs_folder() / "rooms").glob("*.flac"))
    response = load_take(rooms[number % len(rooms)]).samples
    return take.with_samples(fftconvolve(take.samples, response / np.linalg.norm(response)))


_CHANGES: dict[str, Change] = {
    "As recorded": _as_recorded,
    "In five real rooms": _in_real_room,
    "With noise 30 dB under": lambda take, _: take.with_samples(
        effects.with_noise(take.samples, _NOISE_UNDER_DB)
    ),
}


def _labelled(held_out: bool, datasets: tuple[str, ...] = ("vocalset", "gtsinger")) -> list[Clip]:
    return [
        clip
        for clip in load_clips()
        if clip.dataset in datasets and clip.label in ("breathy", *_PLAIN)
        if clip.held_out == held_out
    ]


def _rating(take: Take) -> float:
    """Without the recording check, which refuses one-second excerpts and spoken vowels."""
    odds = tone.hear_breathiness(take, measure_frames(take))
    return np.nan if np.isnan(odds).all() else tone.rating(odds)


def _heard(take: Take) -> tuple[bool, float] | None:
    """Whether breathiness is a fault, and its passages' mean rating; None if it is refused."""
    try:
        found = [each for each in measure_faults(listen(take)) if each.issue == "breathy_tone"]
    except NoSingingError:
        return None
    ratings = [event.value for each in found for event in each.events] or [np.nan]
    return any(each.severity != "polish" for each in found), float(np.mean(ratings))


@cache
def told_breathy(
    held_out: bool = True, change: Change = _as_recorded
) -> tuple[list[bool], list[bool]]:
    """Whether it is a fault in each breathy take, and in each plain one, of those reviewed."""
    told: dict[bool, list[bool]] = {True: [], False: []}
    for number, clip in enumerate(_labelled(held_out)):
        if clip.duration_s > 1 and (heard := _heard(change(load_take(clip.path), number))):
            told[clip.label == "breathy"].append(heard[0])
    return told[True], told[False]


def labelled_auc(dataset: str, held_out: bool = True, change: Change = _as_recorded) -> Figure:
    clips = _labelled(held_out, (dataset,))
    values = np.array([_rating(change(load_take(c.path), n)) for n, c in enumerate(clips)])
    breathy = np.array([clip.label == "breathy" for clip in clips])
    bounds = resampled([c.singer for c in clips], lambda rows: auc(values[rows], breathy[rows]))
    count = f"{breathy.sum()} against {(~breathy).sum()}"
    return Figure(auc(values, breathy), *bounds, count, is_share=False)


def _print_vowels(held_out: bool) -> None:
    vowels = [vowel for vowel in load_vowels() if vowel.held_out == held_out]
    rows = np.array([(_rating(load_take(v.path)), v.breathiness) for v in vowels])
    rows = rows[~np.isnan(rows[:, 0])]
    print(f"Spearman with clinicians: {spearmanr(rows)[0]:.2f} ({len(rows)} of {len(vowels)})")


def _print_songs(held_out: bool) -> None:
    songs = [song for song in load_karaoke() if song.held_out == held_out]
    heard = [(song.singer, each) for song in songs if (each := _heard(load_take(song.path)))]
    print("Amateur songs with the fault:", share([fault for _, (fault, _) in heard]))
    rated = [(singer, rating) for singer, (_, rating) in heard if not np.isnan(rating)]
    gaps: dict[bool, list[float]] = {True: [], False: []}
    for at, (singer, rating) in enumerate(rated):
        for other, theirs in rated[:at]:
            gaps[singer == other].append(abs(rating - theirs))
    print(
        f"Two of those {len(rated)} songs differ by {np.mean(gaps[True]):.0f} points from one "
        f"singer, by {np.mean(gaps[False]):.0f} from two"
    )
    if professional := _heard(load_take(songs_folder() / "rated" / "teacher.flac")):
        print(f"The professional rates {professional[1]:.0f}; a fault: {professional[0]}")


def main() -> None:
    held_out = "--tuning" not in sys.argv
    print("| Takes | Breathy, told so | Plain, told so | AUC, VocalSet | AUC, GTSinger |")
    print("| --- " * 5 + "|")
    for name, change in _CHANGES.items():
        aucs = (labelled_auc(dataset, held_out, change) for dataset in ("vocalset", "gtsinger"))
        cells = [*map(share, told_breathy(held_out, change))]
        cells += [f"{each.value:.2f} ({each.count})" for each in aucs]
        print(f"| {name} | {' | '.join(cells)} |", flush=True)
    _print_vowels(held_out)
    _print_songs(held_out)


if __name__ == "__main__":
    main()
