"""What only the tune can show: wrong, missed, early, late and short notes, and the true tempo."""

from functools import partial

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from coach.issues.finding import Event, Measure, Tally, name_of
from coach.issues.rhythm import tempo_words
from coach.listening.analysis import Analysis
from coach.notation import clock, counted
from coach.reference.matching import ON_TIME_MS, Outcome

_PASSAGE_GAPS, _MEMORY_GAPS = 6, 48  # heuristic


def _targets(analysis: Analysis) -> list[Outcome]:
    return analysis.match.targets if analysis.match else []


def _event(
    analysis: Analysis, outcome: Outcome, value: float, last: Outcome | None = None
) -> Event:
    return Event(
        value, *analysis.frames_between(outcome.start_s, (last or outcome).end_s), outcome.midi
    )


def wrong_notes(analysis: Analysis) -> Measure | None:
    if not (targets := _targets(analysis)):
        return None
    # The longest first: it is the surest, and the easiest to hear.
    lost = sorted(
        (each for each in targets if not each.hit), key=lambda each: each.start_s - each.end_s
    )
    wrong, missed = ([each for each in lost if each.status == kind] for kind in ("wrong", "missed"))

    def word(_: Tally) -> str:
        parts = [f"Of {counted(len(targets), 'note')} in the tune,"]
        for group, what in ((wrong, "wrong"), (missed, "left out")):
            for each in group[:1]:
                sung = name_of(analysis, each.midi + (each.error_cents or 0) / 100)
                instead = f"you sing {sung} for" if group is wrong else "there is no"
                parts.append(
                    f"{'and ' * (len(parts) > 1)}{counted(len(group), 'note')} "
                    f"{'is' if len(group) == 1 else 'are'} {what}: at {clock(each.start_s)} "
                    f"{instead} {name_of(analysis, each.midi)};"
                )
        return " ".join(parts).rstrip(";") + "." if lost else "Every note of the tune is there."

    percent = 100 * len(lost) / len(targets)
    return Measure(
        "wrong_notes", [_event(analysis, each, percent) for each in lost or targets[:1]], word
    )


def uneven_pulse(analysis: Analysis) -> Measure | None:
    # Beside a long note a slip must be larger to be heard, and is left out until it is.
    timed = [
        each
        for each in _targets(analysis)
        if each.late_ms is not None and not ON_TIME_MS <= abs(each.late_ms) < each.on_time_ms
    ]
    ways = {
        abs(each.late_ms or 0): "late" if (each.late_ms or 0) > 0 else "early" for each in timed
    }

    def word(t: Tally) -> str:
        slip = f"{t.where}, about {t.value:.0f} ms {ways[t.value]}"
        if t.fault:
            return (
                f"{t.of('notes', 'comes', 'come')} in off the tune's rhythm, at your own tempo: "
                f"{slip}."
            )
        return f"You keep to the tune's rhythm. The note furthest from it is {slip}."

    return Measure(
        "uneven_pulse", [_event(analysis, each, abs(each.late_ms or 0)) for each in timed], word
    )


def short_notes(analysis: Analysis) -> Measure | None:
    def word(t: Tally) -> str:
        short = f"{t.where} stops with about {t.value:.0f}% of its written length to go"
        if t.fault:
            return f"{t.of('notes', 'is', 'are')} cut short: {short}."
        return f"You mostly hold notes for their length. At most, {short}."

    held = [each for each in _targets(analysis) if each.short_percent is not None]
    events = [_event(analysis, each, each.short_percent or 0) for each in held]
    return Measure("abrupt_endings", events, word, scale="short_notes")


def _tempo(analysis: Analysis, issue: str, sign: int) -> Measure | None:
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
            events.append(_event(analysis, started[at], changes[at], started[at + _PASSAGE_GAPS]))
    return Measure(issue, events, partial(tempo_words, sign), scale="tempo_against_tune")


def rushing(analysis: Analysis) -> Measure | None:
    return _tempo(analysis, "rushing", 1)


def dragging(analysis: Analysis) -> Measure | None:
    return _tempo(analysis, "dragging", -1)
