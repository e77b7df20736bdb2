"""Timing against what the singer is following: the music's beat, or the melody's pace.

With neither, nothing is claimed: free time passed for a change of tempo as often as a real one did.
"""

from dataclasses import replace
from functools import partial
from weakref import WeakKeyDictionary

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from coach.audio.take import RATE_HZ
from coach.issues.definition import Detector, Drill, Event, Measure, Said, Scale
from coach.listening.backing import Backing, Placing
from coach.listening.backing.beat import find_lateness
from coach.listening.backing.music import STEPS
from coach.listening.backing.singing import Sung
from coach.reference.performance import Performance

_PASSAGE_GAPS = 6  # heuristic: fewer notes show no tempo
_MEMORY_GAPS = 48  # heuristic: how far back a listener carries the tempo
_LAST_NOTES = 2  # heuristic: slowing into these is ordinary musicianship
_OFF_BEAT_MS = 110.0  # sung note starts are too uncertain to claim less than about 100
_BEAT_DRILL = Drill(
    do="Play the backing for the phrase at {time}, and tap its beat. Speak the words over it, "
    "then sing them. Breathe a beat before each line. Where a syllable falls on a tap, put its "
    "vowel there.",
    dose="Twice spoken and three times sung, about three minutes.",
    check="each line starts together with your tap.",
    tones=("count", "chant", "phrase"),
)

_estimated: WeakKeyDictionary[Performance, tuple[str, Measure]] = WeakKeyDictionary()


def _timing(heard: Performance) -> tuple[str, Measure]:
    """The one estimate of how far ahead the singer is, and what it is against.

    The music comes first: it has a clock of its own, and its changes of tempo are no fault.
    """
    if heard not in _estimated:
        beat = _against_the_beat(heard)
        _estimated[heard] = ("beat", beat) if beat else ("tune", _against_the_tune(heard))
    return _estimated[heard]


def _one_way(heard: Performance, variant: str, sign: int) -> Measure | None:
    against, ahead = _timing(heard)
    events = [replace(event, value=sign * event.value) for event in ahead.events]
    worst = sorted(events, key=lambda event: -event.value)[:1]
    return replace(ahead, events=worst) if against == variant else None


def _against_the_tune(heard: Performance) -> Measure:
    """Percent by which each passage's pace against the melody passes the pace before. Heuristic."""
    events = []
    for outcomes in heard.match.passes if heard.match else []:
        started = [each for each in outcomes if each.note]
        if heard.match and len(started) > 2 * _PASSAGE_GAPS:
            written_s = heard.match.melody.starts_s[[each.index or 0 for each in started]]
            sung_s = np.array([each.start_s for each in started])
            # Over two gaps, so that a dotted pair which is sung evenly is no change of pace.
            paces = (sung_s[2:] - sung_s[:-2]) / (written_s[2:] - written_s[:-2])
            passages = np.median(sliding_window_view(paces, _PASSAGE_GAPS - 1), axis=1)
            for at in range(_PASSAGE_GAPS, len(passages)):
                before = np.median(paces[max(at - _MEMORY_GAPS, 0) : at - 1])
                faster = 100 * float(before / passages[at] - 1)
                if at >= len(passages) - _LAST_NOTES:
                    faster = max(faster, 0)
                events.append(Event.of(heard, started[at], faster, started[at + _PASSAGE_GAPS]))
    return Measure(events)


def _with_the_record(heard: Performance, backing: Backing) -> bool:
    """A song's own singer may sit ahead of its beat or behind it, and so may a follower."""
    if not (heard.match and heard.match.melody.lifted and backing.pieces):
        return False
    started = [each for each in heard.targets if each.note]
    at_s = np.array([each.start_s for each in started]) - heard.start_s
    rows = np.searchsorted([piece.first for piece in backing.pieces], at_s * RATE_HZ, "right") - 1
    at_s += np.array([piece.lag for piece in backing.pieces])[rows] / RATE_HZ
    late_s = at_s - heard.match.melody.starts_s[[each.index or 0 for each in started]]
    return bool(1000 * abs(np.median(late_s)) < _OFF_BEAT_MS)


def _against_the_beat(heard: Performance) -> Measure | None:
    """Milliseconds by which syllables start before the music's accents, over the whole take."""
    backing = heard.backing
    if not (backing and backing.music and heard.harmony) or backing.placing == Placing.BY_SINGING:
        return None
    if _with_the_record(heard, backing):
        return None
    sung, shift = Sung.of(heard.frames, heard.notes), round(STEPS * heard.harmony.shift_semitones)
    if not (found := find_lateness(sung, backing.music, shift)):
        return None
    together = sung.accents * np.roll(backing.music.accents, found.frames)
    phrase = max(heard.phrases, key=lambda each: together[each.first : each.stop].sum())
    value, facts = round(-found.late_ms, -1), {"headphones": backing.voice is None}
    event = Event(value, phrase.first, phrase.stop, phrase.notes[0].midi, facts)
    return Measure([event], throughout=True)


def timing_detectors(sign: int) -> list[Detector]:
    """1 for early or faster, and -1 for late or slower."""
    way, when, does, pace = (
        ("ahead of", "early", "speed up", "faster")
        if sign > 0
        else ("behind", "late", "slow down", "slower")
    )
    meant = " If you meant it, ignore this."
    beat = Detector(
        partial(_one_way, variant="beat", sign=sign),
        Scale(f"time {way} the music's beat", "ms", 0, _OFF_BEAT_MS, 300, whole_take=True),
        Said(
            f"You sing {way} the music's beat: your syllables land about {{value:.0f}} ms {when}. "
            "Listen to yourself against it from {time}.{headphones}",
            f"You are {{much}} {way} the music's beat. Listen to yourself against it {{in}}."
            "{headphones}",
        ),
        clauses={"headphones": " Wireless headphones can add a delay of their own." * (sign < 0)},
        variant="beat",
        gist=f"you sing {way} the music's beat",
        drill=_BEAT_DRILL,
    )
    tune = Detector(
        partial(_one_way, variant="tune", sign=sign),
        Scale("change of tempo", "%", 0, 18, 60, whole_take=True),
        Said(
            f"You {does}: the passage from {{time}} runs about {{value:.0f}}% {pace} than what "
            f"came before it.{meant}",
            f"{{Around}}, you {does}.{meant}",
        ),
        variant="tune",
    )
    return [beat, tune]
