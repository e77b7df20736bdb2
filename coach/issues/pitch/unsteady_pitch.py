"""Long notes that waver."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from coach.arrays import HOP_S, bridge, n_frames, runs, smooth
from coach.issues.definition import (
    Detector,
    Drill,
    Event,
    Issue,
    Measure,
    Said,
    Scale,
    Stretch,
)
from coach.issues.pitch import long_notes
from coach.listening.analysis import Analysis
from coach.listening.notes import EDGE, Note
from coach.listening.vibrato import turning_points

_WOBBLE_HZ = 4.1  # heuristic: well under vibrato's 4.5 to 7.5 Hz, a swing is a wobble
_MIN_WOBBLE_TURNS = 3  # heuristic: fewer may be an ornament
_ORNAMENT_CENTS = 150.0  # heuristic: a bigger dip in a note is an ornament, or the tracker's slip
_MASKED = 0.65  # heuristic: the share of a vibrato's extent that hides its centre's movement
_HALF_SWING_S = (0.14, 0.3)  # heuristic: slower than vibrato, quicker than a tune
_SWING_SEMITONES = (0.6, 1.9)  # heuristic: wide enough to be cut into notes, short of a trill
_SYLLABLE_DB = 9.0  # heuristic: a deeper dip in level is a new syllable


def _wander_cents(analysis: Analysis, note: Note) -> float:
    """How far the centre line moves to and fro. A lean one way is a scoop or a sag instead."""
    first, stop = max(note.core.start, note.first + EDGE), min(note.core.stop, note.stop - EDGE)
    # Averaging over one vibrato cycle removes any swing that was too irregular to be found.
    line = smooth(bridge(analysis.centre[note.core]), n_frames(0.17))
    line = line[first - note.core.start : stop - note.core.start]
    rise, fall = line - np.minimum.accumulate(line), np.maximum.accumulate(line) - line
    # A wide vibrato hides small movements of its centre, from us as from a listener.
    extents_cents = [
        each.extent_cents
        for each in analysis.vibratos
        if each.turns[0] < note.stop and each.turns[-1] > note.first and each.rate_hz >= _WOBBLE_HZ
    ]
    return max(
        100 * float(min(rise.max(), fall.max())) - _MASKED * max(extents_cents, default=0), 1.0
    )


def _slow_swings(analysis: Analysis) -> Iterator[Event]:
    """A wobble so wide that it was cut into notes: even swings, with no new syllable."""
    for first, stop in runs(~np.isnan(analysis.midi)):
        line = smooth(analysis.midi[first:stop], 5)
        turns = turning_points(line, _SWING_SEMITONES[0] / 2)
        for three in sliding_window_view(turns, 3) if len(turns) >= 3 else ():
            gaps_s, swings = np.diff(three) * HOP_S, np.abs(np.diff(line[three]))
            slow = _HALF_SWING_S[0] <= gaps_s.min() and gaps_s.max() <= _HALF_SWING_S[1]
            wide = _SWING_SEMITONES[0] <= swings.min() and swings.max() < _SWING_SEMITONES[1]
            level_db = analysis.frames.level_db[first + three[0] : first + three[-1]]
            if (
                slow
                and wide
                and swings.max() < 1.7 * swings.min()
                and np.ptp(level_db) < _SYLLABLE_DB
            ):
                begin, end = (
                    max(first, first + three[0] - EDGE),
                    min(stop, first + three[-1] + EDGE),
                )
                # Averaged over a cycle, as `_wander_cents` is, so that the two compare.
                yield Event(
                    60 * float(swings.min()), int(begin), int(end), float(line[three[:2]].mean())
                )


def _measure(analysis: Analysis) -> Measure:
    """Cents by which each long note's centre moves to and fro. Heuristic; the centre is what
    listeners hear through a vibrato (Timmers and Desain 2000)."""
    events = [Event.on(note, _wander_cents(analysis, note)) for note in long_notes(analysis)]
    events = [each for each in events if each.value < _ORNAMENT_CENTS]
    for vibrato in analysis.vibratos:
        if vibrato.rate_hz < _WOBBLE_HZ and len(vibrato.cycles_s) >= _MIN_WOBBLE_TURNS:
            for index, event in enumerate(events):
                if event.first <= np.median(vibrato.turns) < event.stop:
                    events[index] = replace(event, value=max(event.value, 2 * vibrato.extent_cents))
    for swing in _slow_swings(analysis):
        met = [each for each in events if each.first < swing.stop and swing.first < each.stop]
        if not met or max(each.value for each in met) < swing.value:
            first, stop = min(e.first for e in [swing, *met]), max(e.stop for e in [swing, *met])
            events = [each for each in events if each not in met]
            events.append(replace(swing, first=first, stop=stop))
    return Measure(events)


_DETECTOR = Detector(
    _measure,
    Scale("wander of the held pitch", "cents", 0, 42, 100),
    Said(
        "{some:long notes|wavers|waver}: {for_one}{where} wanders up and down by about "
        "{value:.0f} cents, not counting an ordinary vibrato.",
        "{On}, a long note wanders up and down {by}.",
    ),
    Said(
        "Your least steady long note is {where}, which wanders by about {value:.0f} cents.",
        "{On}, a long note wanders up and down {by}.",
    ),
    Stretch(
        Said(
            "You hold {where} steady for {length_s:.1f} seconds. The next step is to keep it as "
            "steady while it grows and fades.",
            "You hold a note steady {on}. The next step is to keep it as steady while it "
            "grows and fades.",
        ),
        Drill(
            do="On {easy}, grow from soft to medium over four counts and back over four. Then do "
            "the same on {note}, in the phrase at {time}.",
            dose="Four swells on each, about two minutes. Stay well short of your loudest.",
            check="the pitch line, or the centre of any vibrato, stays level while the waveform "
            "widens and narrows.",
            tones=("swell", "note"),
        ),
    ),
    several="{some} long notes wobble.",
    by_note=True,
)
ISSUE = Issue(
    "Unsteady pitch",
    "Steadier held notes",
    [_DETECTOR],
    Drill(
        do="Hum {easy} for five seconds at an easy volume, then open to “oo” without changing "
        "anything. Do the same on {note}, then sing the phrase at {time}.",
        dose="Five holds on each note, with a relaxed breath between: about two minutes.",
        check="the pitch line stays level for the whole hold, or any vibrato swings evenly round "
        "it.",
        tones=("easy", "note", "phrase"),
    ),
    mend="level",
    spoils=True,
    moment="wavering note",
    gist="some long notes waver",
    praise="your long notes are steady",
)
