"""Retakes of real singing: planted faults made better, partly fixed, left and made worse.

A retake is also resynthesised, in another tempo and tuning, at another level and after another
silence, so that it shares no sample with its first take. Its melody is the untouched take's notes.

python -m benchmarks.retakes [--tuning]     --tuning uses the singers that limits were set on
"""

import random
import sys
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from benchmarks.clips import excerpt, load_clips
from benchmarks.figures import Figure, share_of
from benchmarks.songs import load_karaoke
from coach.arrays import HOP_S, Floats, smooth
from coach.audio import effects, psola
from coach.audio.decoding import load_take
from coach.audio.take import RATE_HZ, Take
from coach.listening.analysis import Analysis, analyse
from coach.listening.notes import Note
from coach.pipeline import Request, Result, run
from coach.practice.retake.verdict import Verdict, compare
from coach.reference.performance import line_of
from coach.reference.reading import from_line
from coach.reference.song import NO_SONG, Song

_SONG_S = 20.0  # as the clips' excerpts
_SONGS_EACH = 2  # of a karaoke singer's
_PLANTED = 4  # notes
# Each issue's amount at first and when made worse, in cents, and the shortest note that takes it.
_FAULTS = {
    "flat_notes": (-50, -90, 0.35),
    "scooping": (200, 300, 0.45),
    "sharp_notes": (40, 70, 0.35),
    "unsteady_pitch": (40, 75, 0.7),
}
_TRUTH: dict[str, Verdict] = {
    "fixed": "better",
    "three of four fixed": "better",
    "left": "same",
    "made worse": "worse",
    "another song": "not_comparable",
}


@dataclass(frozen=True)
class Trial:
    singer: str
    issue: str
    plain: Analysis
    first: Result
    retakes: dict[str, Result]


@dataclass(frozen=True)
class Judged:
    singer: str
    issue: str
    change: str
    asked: str
    verdict: Verdict

    @property
    def right(self) -> bool:
        return self.verdict == _TRUTH[self.change]

    @property
    def has_direction(self) -> bool:
        return _TRUTH[self.change] in ("better", "worse")

    @property
    def backwards(self) -> bool:
        return {self.verdict, _TRUTH[self.change]} == {"better", "worse"}


def _takes(held_out: bool) -> Iterator[tuple[str, Take]]:
    """Amateurs' songs, and one clip of each other singer."""
    songs = defaultdict(list)
    for song in (each for each in load_karaoke() if each.held_out == held_out):
        songs[song.singer].append(song.path)
    for singer, paths in songs.items():
        yield from ((singer, load_take(path).span(0, _SONG_S)) for path in paths[:_SONGS_EACH])
    clips = sorted(load_clips(), key=lambda clip: clip.duration_s)
    longest = {c.singer: c for c in clips if c.is_plain and c.held_out == held_out}
    yield from ((s, excerpt(clip)) for s, clip in longest.items() if clip.duration_s >= _SONG_S / 2)


def _bend(issue: str, note: Note, amount: float) -> Floats:
    at_s = np.arange(note.stop - note.first) * HOP_S
    if issue == "scooping":
        length_s = min(0.1 + amount / 1100, 0.7 * at_s[-1])
        return np.asarray(-amount * np.cos(np.pi / 2 * np.clip(at_s / length_s, 0, 1)) ** 2)
    return amount * (np.sin(2 * np.pi * 2.8 * at_s) if issue == "unsteady_pitch" else 1 + 0 * at_s)


def _version(
    take: Take, plain: Analysis, issue: str, amounts: dict[Note, float], rng: random.Random | None
) -> Result:
    cents = np.zeros(len(plain.frames))
    for note, amount in amounts.items():
        cents[note.first : note.stop] = _bend(issue, note, amount)
    key_cents, pace = (rng.uniform(-40, 40), rng.uniform(0.93, 1.07)) if rng else (3.0, 1.0)
    samples = psola.reshape(take, plain, smooth(cents, 3) + key_cents, np.full(len(cents), pace))
    if rng:
        samples = np.pad(rng.uniform(0.4, 1) * samples, (round(rng.random() * RATE_HZ), 0))
    noisy = effects.with_noise(samples, 55, rng.randrange(99) if rng else 0)
    return run(Request(take.with_samples(noisy)))


def make_trials(*, held_out: bool = True) -> list[Trial]:
    """One issue for each take: the least used that it has room for."""
    trials = list[Trial]()
    for singer, take in _takes(held_out):
        plain, rng = analyse(take), random.Random(take.name)
        true = [
            t.note for t in (plain.tuning.notes if plain.tuning else []) if abs(t.error_cents) < 20
        ]
        room = {name: [n for n in true if n.duration_s >= f[2]] for name, f in _FAULTS.items()}
        if not (issues := [name for name in room if len(room[name]) >= _PLANTED]):
            continue
        issue = min(issues[::-1], key=[each.issue for each in trials].count)
        notes, (amount, worse, _) = rng.sample(room[issue], _PLANTED), _FAULTS[issue]
        changes = [dict.fromkeys(notes[:count], float(amount)) for count in (0, 1, _PLANTED)]
        changes.append(dict.fromkeys(notes, float(worse)))
        retakes = {
            name: _version(take, plain, issue, amounts, rng)
            for name, amounts in zip(_TRUTH, changes, strict=False)
        }
        trials.append(
            Trial(singer, issue, plain, _version(take, plain, issue, changes[2], None), retakes)
        )
    return trials


def _against(result: Result, song: Song) -> Result:
    return run(Request(result.performance.take(), song=song, analysis=result.performance))


def judge(trials: Sequence[Trial]) -> Iterator[Judged]:
    for at, trial in enumerate(trials):
        # Singers of one data set may share a song, and those of two do not.
        retakes = trial.retakes | {"another song": trials[at - len(trials) // 2].retakes["fixed"]}
        for song in (NO_SONG, Song(from_line("the tune", line_of(trial.plain)))):
            first, how = _against(trial.first, song), "with" if song.melody else "without"
            for change, result in retakes.items():
                again = _against(result, song)
                for issue in (trial.issue, None):
                    asked = f"{'The issue' if issue else 'The take'}, {how} a melody"
                    verdict = compare(first, again, issue).verdict
                    yield Judged(trial.singer, trial.issue, change, asked, verdict)


def table_rows(judged: Sequence[Judged]) -> dict[str, tuple[Figure, str]]:
    """Each row's figure and target."""
    turned = [(j.singer, j.backwards) for j in judged if j.has_direction]
    return {
        "Retakes judged rightly": (share_of([(j.singer, j.right) for j in judged]), "80%"),
        "Retakes judged backwards": (share_of(turned), "none"),
    }


def report(judged: Sequence[Judged]) -> None:
    print("| Measure | Result | Count | 95% interval | Target |\n| --- | --- | --- | --- | --- |")
    for title, (figure, target) in table_rows(judged).items():
        print(f"| {title} | {figure} | {target} |")
    print(f"\n| Judged rightly | {' | '.join(map(str.capitalize, _TRUTH))} | Backwards |")
    print("| --- " * (len(_TRUTH) + 2) + "|")
    for group in (*dict.fromkeys(j.asked for j in judged), *_FAULTS):
        own = [j for j in judged if group in (j.asked, j.issue)]
        rights = ([j.right for j in own if j.change == change] for change in _TRUTH)
        cells = " | ".join(f"{sum(each)}/{len(each)}" for each in rights)
        print(f"| {group} | {cells} | {sum(j.backwards for j in own)} |")


if __name__ == "__main__":
    report(list(judge(make_trials(held_out="--tuning" not in sys.argv))))
