"""Is each note where the singer's own scale puts it, and does it stay there?"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from coach.arrays import HOP_S, bridge, n_frames, runs, smooth
from coach.issues.finding import Event, Measure, Tally
from coach.listening.analysis import Analysis
from coach.listening.notes import EDGE, Note
from coach.listening.tuning import NEARLY_NEXT_CENTS, TunedNote
from coach.listening.vibrato import turning_points
from coach.notation import clock

# All heuristic.
_JUDGED_CORE_S = 0.2  # a shorter note is heard as passing
_LONG_CORE_S = 0.45
_WOBBLE_HZ, _MIN_WOBBLE_TURNS = 4.1, 3  # well under vibrato's 4.5 to 7.5 Hz, a swing is a wobble
_ORNAMENT_CENTS = 150.0  # a bigger dip in a note is an ornament, or the tracker's slip
_MASKED = 0.65  # of a vibrato's extent
_HALF_SWING_S, _SWING_SEMITONES, _SYLLABLE_DB = (0.14, 0.3), (0.6, 1.9), 9.0
_LEAP_SEMITONES = 3
_LEAP_GAP_S = 0.3
_MIN_DRIFT_NOTES, _MIN_DRIFT_S = 16, 12.0
_UNCLEAR_TRUST = 0.7  # when the key itself is uncertain


def judged_notes(analysis: Analysis) -> list[TunedNote]:
    notes = analysis.tuning.notes if analysis.tuning else ()
    # The cards must cover every held note that the melody's own list can call flat or sharp.
    targets = analysis.match.targets if analysis.match else []
    listed = {each.note for each in targets if not each.quick}
    return [each for each in notes if each.note.core_s >= _JUDGED_CORE_S or each.note in listed]


def _trust(analysis: Analysis) -> float:
    return 1.0 if analysis.tuning and analysis.tuning.clear else _UNCLEAR_TRUST


def _off_centre(analysis: Analysis, issue: str, sign: int, side: str) -> Measure | None:
    def word(t: Tally) -> str:
        if not t.fault:
            opening = (
                f"Held notes are rarely {side}" if t.count else f"No held note is clearly {side}"
            )
            return f"{opening}. The furthest that way is {t.where}, by about {t.value:.0f} cents."
        text = (
            f"{t.of('held notes', 'sits', 'sit')} {side}: {t.where}, about {t.value:.0f} cents "
            f"{side}."
        )
        if _trust(analysis) < 1:
            text += " Your key was hard to pin down, so check it against the tune."
        elif t.value >= NEARLY_NEXT_CENTS and not analysis.match:
            text += (
                " That is nearly the next note, so ignore this if the tune leaves the key there."
            )
        return text

    events = []
    last_notes = {phrase.notes[-1].first for phrase in analysis.phrases}
    for tuned in judged_notes(analysis):
        note = tuned.note
        error_cents = sign * tuned.error_cents
        if note.first in last_notes and note.duration_s >= _LONG_CORE_S:
            # A last note that starts true and then sinks is a sagging ending, not a flat note.
            early = analysis.centre[note.first + EDGE : (note.first + note.stop) // 2]
            early_cents = sign * (100 * (np.nanmedian(early) - note.midi) + tuned.error_cents)
            error_cents = min(error_cents, float(early_cents))
        events.append(Event(error_cents, note.first, note.stop, _meant(analysis, tuned)))
    return Measure(issue, events, word, trust=_trust(analysis))


def _meant(analysis: Analysis, tuned: TunedNote) -> float:
    return tuned.target + (analysis.tuning.offset_cents / 100 if analysis.tuning else 0)


def flat_notes(analysis: Analysis) -> Measure | None:
    return _off_centre(analysis, "flat_notes", -1, "flat")


def sharp_notes(analysis: Analysis) -> Measure | None:
    return _off_centre(analysis, "sharp_notes", 1, "sharp")


def long_notes(analysis: Analysis) -> list[Note]:
    return [note for note in analysis.notes if note.core_s >= _LONG_CORE_S]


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


def unsteady_pitch(analysis: Analysis) -> Measure | None:
    def word(t: Tally) -> str:
        if t.fault:
            return (
                f"{t.of('long notes', 'wavers', 'waver')}: {t.where} wanders up and down by about "
                f"{t.value:.0f} cents, not counting an ordinary vibrato."
            )
        return (
            f"Your long notes are mostly steady. The one that moves most is {t.where}, by about "
            f"{t.value:.0f} cents."
        )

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
    return Measure("unsteady_pitch", events, word)


def _drift_cents(song: Sequence[TunedNote]) -> float:
    """From the first quarter of a song's notes to the last."""
    keys_cents = [tuned.offset_cents + tuned.error_cents for tuned in song]
    return float(np.median(keys_cents[-len(song) // 4 :]) - np.median(keys_cents[: len(song) // 4]))


def key_drift(analysis: Analysis) -> Measure | None:
    if not analysis.tuning or not analysis.tuning.clear:
        return None
    songs = [
        song
        for song in analysis.tuning.songs
        if len(song) >= _MIN_DRIFT_NOTES
        and (song[-1].note.stop - song[0].note.first) * HOP_S >= _MIN_DRIFT_S
    ]
    if not songs:
        return None
    song = max(songs, key=lambda each: abs(_drift_cents(each)))
    drift_cents = _drift_cents(song)
    start = clock(analysis.frames.time_s(song[0].note.first))
    way = "higher" if drift_cents > 0 else "lower"

    def word(t: Tally) -> str:
        opening = "The key drifts" if t.fault else "You hold the key well"
        return (
            f"{opening}: from {t.time} on, you sing about {t.value:.0f} cents {way} than at "
            f"{start}."
        )

    late = song[-len(song) // 4].note
    event = Event(abs(drift_cents), late.first, song[-1].note.stop, _meant(analysis, song[0]))
    return Measure("key_drift", [event], word)


def missed_leaps(analysis: Analysis) -> Measure | None:
    events, ways = [], {}
    for before, after in pairwise(analysis.tuning.notes if analysis.tuning else ()):
        leap = after.target - before.target
        joined = (after.note.first - before.note.stop) * HOP_S < _LEAP_GAP_S
        if joined and abs(leap) >= _LEAP_SEMITONES and after.note.core_s >= _JUDGED_CORE_S:
            error_cents = 100 * (after.note.midi - before.note.midi - leap)
            # Coming back to the key from an off note is no miss.
            if abs(after.error_cents) >= abs(before.error_cents):
                size_cents = abs(error_cents)
            else:
                size_cents = min(abs(error_cents), abs(after.error_cents))
            events.append(
                Event(size_cents, before.note.first, after.note.stop, _meant(analysis, after))
            )
            ways[size_cents] = "too wide" if error_cents * leap > 0 else "too narrow"

    def word(t: Tally) -> str:
        leap = f"the leap to {t.where}, about {t.value:.0f} cents {ways[t.value]}"
        if t.fault:
            return f"{t.of('leaps', 'lands', 'land')} off the note. The worst is {leap}."
        return f"Missing leaps is not a habit of yours. The least exact is {leap}."

    return Measure("missed_leaps", events, word, trust=_trust(analysis))
