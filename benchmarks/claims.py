"""What the coach claims where a fault was planted in a real take, and where none was."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from functools import cache, partial
from itertools import compress

import numpy as np

from benchmark_bridge.ear.plants import Excerpt
from benchmark_bridge.ear.results import MIN_IOU, iou
from benchmark_bridge.ear.trials import make_trials
from benchmarks import karaoke
from benchmarks.edits import EDITS, MELODY_EDITS
from benchmarks.panels import CHANGES, analysed, performed
from benchmarks.songs import KaraokeSong
from coach.arrays import smooth
from coach.audio.decoding import load_take
from coach.audio.psola import reshape
from coach.audio.take import RATE_HZ, Take
from coach.issues.choice import find_faults
from coach.issues.definition import Event
from coach.issues.finding import Finding
from coach.issues.patterns import kinds_of
from coach.reference.performance import Performance, line_of
from coach.reference.reading import from_line
from coach.reference.song import NO_SONG, Song
from coach.schema import N_SLOTS, Region

AUDIBLE = ("clear", "gross")
_MOVED_SEMITONES = 1.5
_LATE_S = 0.15
_PATTERN_S, _PATTERN_NOTES, _PATTERN_CENTS = 45.0, 4, 50


@dataclass(frozen=True)
class Claim:
    """One answer, for one row and column of the ledger."""

    singer: str
    issue: str
    following: str  # as `coach.issues.cues.following` gives it
    column: str  # "found", "control", "best", "kept", or for timing "backwards"
    made: bool
    ear_test: bool = False


def faults_in(heard: Performance | None) -> dict[str, Finding]:
    """Those that reach a card."""
    return (
        {each.issue: each for each in find_faults(heard)[:N_SLOTS] if each.is_fault}
        if heard
        else {}
    )


def _named(heard: Performance | None, issue: str, truth: Region | None = None) -> bool:
    found = faults_in(heard).get(issue)
    return bool(found and (not truth or any(iou(each, truth) >= MIN_IOU for each in found.regions)))


def planted(singer: str, take: Take, strengths: Collection[str] = AUDIBLE) -> Iterator[Claim]:
    """The ear test's faults, which must be placed as well as named."""
    if not (plain := analysed(take)):
        return
    heard = cache(lambda version: performed(analysed(version.make())))
    for turn, flip in enumerate(make_trials(Excerpt(take, plain), strengths).flips):
        claim = partial(Claim, singer, flip.issue, "nothing", ear_test=True)
        yield claim("found", found := _named(heard(flip.planted), flip.issue, flip.truth))
        yield claim("control", _named(heard(flip.control), flip.issue, flip.truth))
        if found and flip.strength == AUDIBLE[-1]:
            yield claim("kept", _survives(flip.planted.make(), flip.issue, turn // 2))


def _survives(take: Take, issue: str, turn: int, song: Song = NO_SONG) -> bool:
    change = CHANGES[(turn + len(take.name)) % len(CHANGES)]
    return _named(performed(analysed(change.version(take)), song), issue)


def edited(singer: str, take: Take, only: str = "") -> Iterator[Claim]:
    """The other faults. A control is the take in a room, which its own melody does not match."""
    if not (plain := analysed(take)):
        return
    control, melody = analysed(CHANGES[-1].version(take)), Song(from_line("", line_of(plain)))
    for following, edits, song in (("nothing", EDITS, NO_SONG), ("melody", MELODY_EDITS, melody)):
        unedited = faults_in(performed(control, song))
        for turn, (issue, edit) in enumerate(edits.items()):
            if only in issue and (samples := edit(take.samples, plain)) is not None:
                claim, again = partial(Claim, singer, issue, following), take.with_samples(samples)
                yield claim("found", found := _named(performed(analysed(again), song), issue))
                yield claim("control", issue in unedited)
                if found:
                    yield claim("kept", _survives(again, issue, turn, song))


def with_music(source: KaraokeSong, seed: int) -> Iterator[Claim]:
    """Through a loudspeaker and a room. Amateurs are not always with the music to begin with."""
    from librosa.effects import pitch_shift  # its import compiles for seconds

    song = karaoke.Excerpt.of(source, seed)
    music = song.backing[: round((song.start_s + karaoke.EXCERPT_S + 1) * RATE_HZ)]
    moved = pitch_shift(music, sr=RATE_HZ, n_steps=_MOVED_SEMITONES * (-1) ** seed)
    true = faults_in(performed(analysed(karaoke.take_of(song.heard(0), music))))
    trials: list[tuple[str, str, Callable[[], Take]]] = [
        ("off_the_music", "", lambda: karaoke.take_of(song.heard(0, moved), moved)),
        ("dragging", "rushing", lambda: karaoke.take_of(song.heard(0, late_s=_LATE_S), music)),
        ("rushing", "dragging", lambda: karaoke.take_of(song.heard(0, late_s=-_LATE_S), music)),
    ]
    for issue, opposite, make in trials:
        claim = partial(Claim, source.singer, issue, "music")
        said = faults_in(performed(analysed(take := make())))
        yield claim("found", issue in said)
        yield claim("control", issue in true)
        if opposite and (issue in said or opposite in said):
            yield claim("backwards", opposite in said)
        if issue in said:  # it has been through a room and a codec, and a retuning is not harmless
            noisy = next(each for each in CHANGES if each.name == "noise").version(take)
            yield claim("kept", _named(performed(analysed(noisy)), issue))


def planted_patterns(source: KaraokeSong) -> list[bool]:
    """For each kind of place: with its notes flat, is that kind named, given the melody?"""
    take = load_take(source.path).span(0, _PATTERN_S)
    if not (plain := analysed(take)):
        return []
    song, notes = Song(from_line("", line_of(plain))), [n for n in plain.notes if n.held]
    named = []
    for name, inside in kinds_of(plain, [Event.on(note, 0) for note in notes]).items():
        # A whole last third that is flat has drifted, so there only every other note is.
        chosen = [*compress(notes, inside)][:: 1 + (name == "late_in_the_song")]
        if len(chosen) >= _PATTERN_NOTES:
            cents = np.zeros(len(plain.frames))
            for note in chosen:
                cents[note.first : note.stop] = -_PATTERN_CENTS
            bent = take.with_samples(reshape(take, plain, smooth(cents, 3)))
            faults = faults_in(performed(analysed(bent), song))
            found = (
                faults[each].pattern for each in faults.keys() & {"flat_notes", "off_centre_notes"}
            )
            named.append(any(each and each.name == name for each in found))
    return named
