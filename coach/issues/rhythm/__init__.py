"""Changes of tempo, and whether the notes join up."""

from functools import partial

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from coach.arrays import runs
from coach.issues.definition import (
    Detector,
    Drill,
    Event,
    Measure,
    Scale,
)
from coach.listening.analysis import Analysis
from coach.listening.backing import Placing
from coach.listening.backing.beat import find_lateness
from coach.listening.backing.singing import Sung
from coach.listening.tempo import find_new_tempo
from coach.reference.performance import Performance

_PASSAGE_GAPS = 6  # heuristic: fewer notes show no tempo
_MEMORY_GAPS = 48  # heuristic: how far back a listener carries the tempo
_PULSE_LAG_PERCENT = 5.0  # heuristic: the fitted pulse trails a real change by this much
_PASSAGE_SHARE = 0.8  # heuristic: the region covers all that comes this near the worst change

ALONE = Scale("change of tempo", "%", 0, 10, 20, 0.75, whole_take=True)
AGAINST_TUNE = Scale("change of tempo", "%", 0, 18, 45, 0.8, whole_take=True)
_AHEAD_MS = 120.0  # heuristic: the tuning singers lean about 20 ms ahead,
_BEHIND_MS = 80.0  # heuristic: and 100 ms from that is heard
BEAT_MEASURES = ("time ahead of the music's beat", "time behind the music's beat")
_BEAT_DOUBTS = {
    "rival": " Its beats are so alike that you may instead be {rival_ms:.0f} ms {other_way} the "
    "{other_beat} one.",
    "headphones": " This takes the recording and the backing to start together; wireless "
    "headphones add a delay of their own.",
}
_BEAT_DRILL = Drill(
    do="Play the backing from just before {time}, and tap its beat. Speak the words over it, then "
    "sing them. Breathe a beat before each line, and put each vowel on the tap.",
    dose="Twice spoken and three times sung, about three minutes.",
    check="each line starts together with your tap.",
    tones=("count", "chant", "phrase"),
)


def _tempo_change(analysis: Analysis, sign: int) -> Measure | None:
    pulse = analysis.pulse
    if pulse is None:
        return None
    # Slowing into the last note is ordinary musicianship.
    units_s = (pulse.gaps_s / pulse.units)[: -1 if sign < 0 else None]
    if len(units_s) < 2 * _PASSAGE_GAPS:
        return None
    passages_s = np.median(sliding_window_view(units_s, _PASSAGE_GAPS), axis=1)
    # Each passage is set against all that came before it.
    starts = np.arange(_PASSAGE_GAPS, len(passages_s))
    before_s = np.array(
        [np.median(units_s[max(start - _MEMORY_GAPS, 0) : start]) for start in starts]
    )
    change = sign * 100 * (before_s / passages_s[starts] - 1)
    # Short notes whose starts were missed can mimic a new tempo, so the pulse itself must move too.
    moved = np.array([np.median(pulse.unit_s[max(s - _MEMORY_GAPS, 0) : s]) for s in starts])
    moved = sign * 100 * (moved / pulse.unit_s[starts + _PASSAGE_GAPS - 1] - 1)
    change = np.minimum(change, moved + _PULSE_LAG_PERCENT)
    worst = int(change.argmax())
    nearly = change >= min(_PASSAGE_SHARE * change[worst], change[worst])
    begin, end = next(run for run in runs(nearly) if run[0] <= worst < run[1])
    first, stop = (
        int(pulse.first[starts[begin]]),
        int(pulse.stop[starts[end - 1] + _PASSAGE_GAPS - 1]),
    )
    event = Event(float(change.max()), first, stop, analysis.pitch_at(first))
    return Measure([event])


def tempo_alone(analysis: Performance, sign: int) -> Measure | None:
    """Percent by which a passage's pace leaves the pulse, or the accents, before it. Heuristic;
    note starts are uncertain by about 50 ms."""
    if analysis.match:  # the tune says what the tempo should do
        return None
    by_pulse = _tempo_change(analysis, sign)
    if by_pulse and by_pulse.events[0].value >= ALONE.minor:
        return by_pulse
    if (new := find_new_tempo(analysis.frames, analysis.phrases, sign)) is None:
        return by_pulse
    event = Event(new.percent, new.first, new.stop, analysis.pitch_at(new.first))
    return Measure([event], sure=False)


def tempo_against_tune(analysis: Performance, sign: int) -> Measure:
    """Percent by which a passage's pace against the melody leaves the pace before it. Heuristic."""
    events = []
    for outcomes in analysis.match.passes if analysis.match else []:
        # Slowing into the last note is ordinary musicianship.
        started = [each for each in outcomes if each.note][: -2 if sign < 0 else None]
        if analysis.match and len(started) > 2 * _PASSAGE_GAPS:
            written_s = analysis.match.melody.starts_s[[each.index or 0 for each in started]]
            paces = np.diff([each.start_s for each in started]) / np.diff(written_s)
            passages = np.median(sliding_window_view(paces, _PASSAGE_GAPS), axis=1)
            changes = {
                at: sign
                * 100
                * float(np.median(paces[max(at - _MEMORY_GAPS, 0) : at]) / passages[at] - 1)
                for at in range(_PASSAGE_GAPS, len(passages))
            }
            at = max(changes, key=changes.__getitem__)
            events.append(Event.of(analysis, started[at], changes[at], started[at + _PASSAGE_GAPS]))
    return Measure(events)


def _against_the_beat(heard: Performance, sign: int) -> Measure | None:
    """Milliseconds between the starts of syllables and the music's accents, over the whole take.
    Heuristic; the tuning singers spread by about 70."""
    backing = heard.backing
    if not backing or not backing.music or backing.placing == Placing.BY_SINGING:
        return None
    sung = Sung.of(heard.frames, heard.notes)
    if not (found := find_lateness(sung, backing.music)):
        return None
    together = sung.accents * np.roll(backing.music.accents, found.frames)
    phrase = max(heard.phrases, key=lambda each: together[each.first : each.stop].sum())
    facts = {
        "rival": found.rival_ms is not None,
        "rival_ms": abs(round(found.rival_ms or 0, -1)),
        "other_way": "behind" if sign > 0 else "ahead of",
        "other_beat": "last" if sign > 0 else "next",
        "headphones": backing.placing == Placing.TOGETHER,
    }
    value = round(-sign * found.late_ms, -1)
    event = Event(value, phrase.first, phrase.stop, phrase.notes[0].midi, facts)
    return Measure([event], sure=False, throughout=True)


def beat_detector(sign: int) -> Detector:
    """1 for ahead of the music, and -1 for behind it."""
    way, side, when = ("ahead of", "before", "early") if sign > 0 else ("behind", "after", "late")
    limit_ms = _AHEAD_MS if sign > 0 else _BEHIND_MS
    return Detector(
        partial(_against_the_beat, sign=sign),
        Scale(BEAT_MEASURES[sign < 0], "ms", 0, limit_ms, 2 * limit_ms, 0.7, whole_take=True),
        fault=f"You sing {way} the music's beat: your syllables land about {{value:.0f}} ms "
        f"{when}. Hear it with the music from {{time}}.{{rival}}{{headphones}}",
        fine=f"You keep with the music's beat: your syllables land about {{value:.0f}} ms {side} "
        "it overall.",
        clauses=_BEAT_DOUBTS,
        variant="beat",
        gist=f"you sing {way} the music's beat",
        drill=_BEAT_DRILL,
    )
