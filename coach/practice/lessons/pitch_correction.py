"""The singer's own phrase with one pitch fault put right, or a line with all of them."""

from collections.abc import Sequence

import numpy as np

from coach.arrays import HOP_S, Floats, bridge, n_frames, smooth
from coach.audio.psola import reshape
from coach.audio.take import Take
from coach.issues import ISSUES
from coach.issues.definition import Event
from coach.issues.finding import Finding
from coach.issues.pitch import tuned_songs
from coach.practice.sing_along.guide_tones import phrase_of
from coach.reference.performance import Performance
from coach.schema import Region

MARGIN_S = 0.25  # round the phrase, so that it is not clipped
_REACH = n_frames(4.0)  # heuristic: enough of a long phrase to hear the fault in
_MAX_CENTS = 700.0  # heuristic: a voice moved further is no longer the singer's
_MAX_PLACES = 8  # as many as a card shows
_HEARD_CENTS = 15.0  # heuristic: a line that needs less would sound the same


def _corrections(analysis: Performance, finding: Finding) -> list[tuple[Event, Floats]]:
    """For each place, worst first, the cents by which each of its frames must move."""
    tuned = analysis.tuning.notes if analysis.tuning else []
    errors = {each.note: each.error_cents for each in tuned}
    if finding.issue == "wrong_notes" and analysis.match:
        errors = {
            o.note: o.error_cents or 0 for o in analysis.match.targets if o.note and not o.hit
        }
    elif finding.issue == "key_drift" and tuned:
        began = float(
            np.median([t.offset_cents + t.error_cents for t in tuned[: len(tuned) // 4 + 1]])
        )
        errors = {each.note: each.offset_cents + each.error_cents - began for each in tuned}
    found, centre = list[tuple[Event, Floats]](), bridge(analysis.centre)
    for event in finding.events[: max(finding.past_limit, 1)]:
        cents = np.zeros(len(centre))
        if ISSUES[finding.issue].mend == "level":
            _level(cents, centre, analysis, finding.issue, event)
        else:
            for note, error_cents in errors.items():
                if event.first < (note.first + note.stop) / 2 < event.stop:
                    cents[note.first : note.stop] = -error_cents
        if cents.any():
            found.append((event, np.clip(cents, -_MAX_CENTS, _MAX_CENTS)))
        if len(found) == _MAX_PLACES:
            break
    return found


def _level(cents: Floats, centre: Floats, analysis: Performance, issue: str, event: Event) -> None:
    """Sets the cents that hold the event at its own pitch. Any vibrato stays."""
    span = slice(max(event.first, 0), event.stop)
    wavers = issue == "unsteady_pitch" and not _has_vibrato(analysis, event)
    cents[span] = np.nan_to_num(100 * (event.midi - (analysis.midi if wavers else centre)[span]))


def _has_vibrato(analysis: Performance, event: Event) -> bool:
    return any(
        v.rate_hz > 4.5 and v.turns[0] < event.stop and v.turns[-1] > event.first
        for v in analysis.vibratos
    )


def is_mendable(finding: Finding) -> bool:
    return ISSUES[finding.issue].mend is not None


def mend(take: Take, analysis: Performance, finding: Finding) -> tuple[Take, Take] | None:
    """The phrase as sung, and mended. None where there is nothing to move, as for a missed note."""
    if not is_mendable(finding) or not (corrections := _corrections(analysis, finding)):
        return None
    worst = corrections[0][0]
    phrase = phrase_of(analysis, worst)
    first = max(phrase.first, worst.first - _REACH)
    stop = min(max(phrase.stop, worst.stop), worst.first + 2 * _REACH)
    start_s = max(analysis.frames.time_s(first) - MARGIN_S, 0)
    sung = take.span(start_s, start_s + (stop - first) * HOP_S + 2 * MARGIN_S)
    tracks = np.array([cents for _, cents in corrections])
    cents = np.take_along_axis(tracks, np.abs(tracks).argmax(axis=0)[None], axis=0)[0]
    return sung, sung.with_samples(reshape(sung, analysis, smooth(cents, 3)))


def mend_line(
    take: Take, analysis: Performance, findings: Sequence[Finding], line: Region
) -> Take | None:
    """Each note on the pitch that was meant, with no faulty slide or waver. None if it was so."""
    centre = bridge(analysis.centre)
    cents = np.zeros(len(centre))
    for finding in findings:
        if finding.is_fault and ISSUES[finding.issue].mend == "level":
            for event in finding.events[: finding.past_limit]:
                _level(cents, centre, analysis, finding.issue, event)
    errors = {t.note: t.error_cents for song in tuned_songs(analysis) for t in song}
    errors |= {t.note: t.error_cents or 0 for t in analysis.targets if t.note and not t.hit}
    for note, error_cents in errors.items():
        cents[note.first : note.stop] -= error_cents
    first, stop = analysis.frames_between(line.start_s, line.end_s)
    if np.abs(cents[max(first, 0) : stop]).max(initial=0) < _HEARD_CENTS:
        return None
    sung = take.span(max(line.start_s - MARGIN_S, 0), line.end_s + MARGIN_S)
    moves = smooth(np.clip(cents, -_MAX_CENTS, _MAX_CENTS), 3)
    return sung.with_samples(reshape(sung, analysis, moves))
