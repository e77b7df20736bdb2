"""Is a new take, or one phrase of it, better than the first? The same places are compared."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from pydantic import BaseModel

from coach.errors import CoachError
from coach.issues import ISSUES, issue_named
from coach.issues.definition import LEVEL_HAZARDS, MINOR, Scale
from coach.issues.finding import Finding, measure_faults
from coach.issues.preferences import Preferences
from coach.notation import clock, counted, number
from coach.pipeline import Result
from coach.practice.retake import recording_conditions
from coach.practice.retake.note_pairs import Pairing, pair
from coach.practice.retake.places import (
    NOTE_ERROR,
    Place,
    event_places,
    known_errors,
    pitch_places,
    tune_places,
)
from coach.schema import N_SLOTS

Verdict = Literal["better", "same", "worse", "not_comparable"]
VERDICT_WORDS = {
    "better": "Better",
    "same": "The same",
    "worse": "Worse",
    "not_comparable": "Not comparable",
}

_TUNING = "off_centre_notes"  # flat, sharp or both: the notes' own errors decide
_WRONG = "wrong_notes"
# All heuristic, and in sizes: see `Scale`.
_NOISE = 0.4  # about twice the spread of one place when the same singing is recorded differently
_CLEAN = 0.3  # cleaner than this is no better
_WORST = 5.0  # so that one place cannot decide all
_NEAR = 0.2  # places this near to a fault are compared too; with none, those near the worst
_SPREADS = 1.35  # by which the sum of the changes must beat their chance spread
_LEAST_SHARE = 0.07  # of all that was wrong: a smaller change is not heard
_HABIT_PLACES = 2  # fewer are a slip
_PLAIN_GAIN = 1.0  # a fault that changes by this much counts, if only at one place
_TAKE_NOISE = 0.6  # what the issues must add up to
_OUTWEIGHS = 1.5  # how far the gains must pass the losses, or these the gains
_OTHER_SONG = "This does not sound like the same song as the first take, so nothing was compared."


class Change(BaseModel):
    """One issue. `before` and `after` are means over the same places: those that were worst."""

    issue: str
    verdict: Verdict
    text: str
    measure: str = ""
    unit: str = ""
    before: float | None = None
    after: float | None = None
    places: int = 0  # sung and measured in both takes
    faults_before: int = 0
    faults_after: int = 0
    new: bool = False  # a fault that the first take did not have
    new_at_s: list[float] = []  # places that are newly at fault, on the retake's clock

    @property
    def heading(self) -> str:
        issue, clean = (
            ISSUES[self.issue],
            self.places and not self.faults_before + self.faults_after,
        )
        return f"{issue.polish_heading if clean else issue.heading}{' (new)' * self.new}"

    @property
    def in_brief(self) -> str:
        was, now = self.faults_before, self.faults_after
        if not self.places:
            return self.text
        if was == now:
            moved = {"better": "It shows less.", "worse": "It shows more."}
            return moved.get(
                self.verdict, "It is much as before." if now else "It is fine in both."
            )
        before = f"in {counted(was, 'place')}" if was else "nowhere"
        return f"It showed {before} before, and {f'in {number(now)}' if now else 'nowhere'} now."


class Retake(BaseModel):
    verdict: Verdict
    issues: list[Change]
    warnings: list[str]


@dataclass(frozen=True)
class _Weighed:
    change: Change
    gain: float = 0.0  # towards the verdict on the take
    doubt: float = 0.0  # a gain or a loss that could not be told apart
    moved: int = 0  # how many places changed that way


def _gain(before: np.ndarray, after: np.ndarray, counts: np.ndarray) -> float:
    """The sum of the changes at the places that count, or 0 if chance would give as much.

    A place counts if it is nearly at fault in either take. The first take's worst alone would
    seem to improve however it was sung again.
    """
    spread = 3.14 * float(np.percentile(np.abs(before - after), 25))  # as a standard deviation
    before, after = (np.clip(each[counts], _CLEAN, _WORST) for each in (before, after))
    gains = (before - after)[np.abs(before - after) >= _NOISE]
    chance = min(spread * np.sqrt(len(before)), np.sqrt(gains @ gains))
    heard = _LEAST_SHARE * float(np.maximum(before, after).sum())
    lesser = min(gains[gains > 0].sum(), -gains[gains < 0].sum())
    return float(gains.sum()) if abs(gains.sum()) >= max(_SPREADS * chance, heard, lesser) else 0.0


def _weigh(issue: str, scale: Scale, places: Sequence[Place], noun: str) -> _Weighed:
    if not places:
        text = "The two takes share no place where this could be measured."
        return _Weighed(Change(issue=issue, verdict="not_comparable", text=text))
    values = np.array([(each.before, each.after) for each in places])
    before, after = np.vectorize(scale.size)(values).T
    worst = np.maximum(before, after)
    counts = worst >= min(worst.max(), MINOR) - _NEAR
    gain, was, now = _gain(before, after, counts), before >= MINOR, after >= MINOR
    # A place that only crept across the limit is counted as it was.
    now = np.where(np.abs(before - after) < _NOISE, was, now)
    gain = gain if now.any() else max(gain, 0)  # what is still no fault is no worse
    shown = values[was if was.any() and gain >= 0 else counts].mean(axis=0)
    shown = np.maximum(shown, 0) if scale.ideal == 0 else shown
    new_at_s = sorted(round(p.at_s, 2) for p, new in zip(places, now & ~was, strict=True) if new)
    lead = (
        "The"
        if scale.whole_take
        else f"{_tally(was, now, noun, new_at_s)} Over the worst, the mean"
    )
    text = f"{lead} {scale.measure} {_amounts(shown[0], shown[1], scale.unit)}."
    change = Change(
        issue=issue,
        verdict="better" if gain > 0 else "worse" if gain < 0 else "same",
        text=text,
        measure=scale.measure,
        unit=scale.unit,
        before=round(shown[0], 1),
        after=round(shown[1], 1),
        places=len(places),
        faults_before=int(was.sum()),
        faults_after=int(now.sum()),
        new=gain < 0 and bool(now.any()) and not was.any(),
        new_at_s=new_at_s,
    )
    moved = int(((before - after)[counts] * np.sign(gain) >= _NOISE).sum())
    return _Weighed(change, gain * bool(moved and (was.any() or now.any())), moved=moved)


def _amounts(before: float, after: float, unit: str) -> str:
    digits = int(max(abs(before), abs(after)) < 10 and unit != "cents")
    was, now, unit = f"{before:.{digits}f}", f"{after:.{digits}f}", " " * (unit != "%") + unit
    return f"stayed at {now}{unit}" if was == now else f"went from {was} to {now}{unit}"


def _tally(was: np.ndarray, now: np.ndarray, noun: str, new_at_s: Sequence[float]) -> str:
    if not (was.any() or now.any()):
        return f"No fault in either take, over {counted(len(was), noun)}."
    text = (
        f"At fault: {was.sum()} of {len(was)} {noun}{'s' * (len(was) > 1)} before, {now.sum()} now."
    )
    if fixed := int((was & ~now).sum()):
        text += f" You fixed {number(fixed)}."
    if new_at_s:
        times = list(dict.fromkeys(map(clock, new_at_s)))
        text += f" New at {', '.join(times[:N_SLOTS])}{' and later' * (len(times) > N_SLOTS)}."
    return text


def _kind(issue: str) -> str:
    return ISSUES[issue].narrows or issue


def _pitch(pairing: Pairing, issue: str, preferences: Preferences) -> _Weighed:
    scale = preferences.moved(_TUNING, ISSUES[_TUNING].detectors[-1].scale)
    places, doubtful = pitch_places(pairing)
    found = _weigh(issue, scale, list(places.values()), "note")
    if not doubtful:
        return found
    why = (
        f"{counted(doubtful, 'note').capitalize()} moved, but the singing does not show which "
        "pitch was meant. Add the melody to have every note judged."
    )
    judged = sum(abs(scale.size(p.before) - scale.size(p.after)) >= _NOISE for p in places.values())
    has_key = pairing.first.tuning and pairing.first.tuning.has_key
    if doubtful > max(judged, 1) or not has_key:
        return _Weighed(Change(issue=issue, verdict="not_comparable", text=why), doubt=doubtful)
    text = f"{found.change.text} {why}"
    return replace(found, change=found.change.model_copy(update={"text": text}))


def _compared(
    pairing: Pairing, issue: str, preferences: Preferences, finding: Finding | None
) -> _Weighed:
    if _kind(issue) == _TUNING:
        return _pitch(pairing, issue, preferences)
    if issue == _WRONG or finding is None:
        return _weigh(issue, NOTE_ERROR, tune_places(pairing) if issue == _WRONG else [], "note")
    places = event_places(pairing, issue, finding.detector, finding.scale)
    return _weigh(issue, finding.scale, places, "place")


def _counts(found: _Weighed, finding: Finding | None) -> bool:
    """Towards the verdict on the take. A slip does not."""
    change = found.change
    if _kind(change.issue) == _TUNING or finding is None:
        return True
    plain = abs(found.gain) >= _PLAIN_GAIN or change.places == 1
    return found.moved >= _HABIT_PLACES or (plain and finding.is_fault)


def _verdict(weighed: Sequence[_Weighed]) -> Verdict:
    gains, losses = (sum(max(way * each.gain, 0) for each in weighed) for way in (1, -1))
    doubt = sum(each.doubt for each in weighed)
    if abs(gains - losses) < doubt or not any(each.change.places for each in weighed):
        return "not_comparable"
    if abs(gains - losses) < _TAKE_NOISE or max(gains, losses) < _OUTWEIGHS * min(gains, losses):
        return "same"
    # One place, which may have been misheard, does not overrule a change the other way.
    moved = sum(each.moved for each in weighed if each.gain * (gains - losses) > 0)
    if gains and losses and moved < _HABIT_PLACES:
        return "same"
    return "better" if gains > losses else "worse"


def known_issue(name: str) -> str:
    if not (issue := issue_named(name)):
        raise CoachError(f"There is no issue {name!r}. Choose from {', '.join(ISSUES)}.")
    return issue


def _pair(earlier: Result, later: Result, issue: str | None) -> Pairing | None:
    """A phrase that the song repeats is taken to be the one that needed singing again."""
    first, faults = earlier.performance, list[tuple[float, float]]()
    for each in measure_faults(first, earlier.preferences):
        if _kind(each.issue) != _TUNING and (each.issue == issue or (not issue and each.is_fault)):
            sizes = [(e, each.scale.size(e.value)) for e in each.events[: each.past_limit or 1]]
            faults += [((e.first + e.stop) / 2, min(size, _WORST)) for e, size in sizes]
    if not issue or _kind(issue) == _TUNING:
        scale = ISSUES[_TUNING].detectors[-1].scale
        errors = [(n, scale.size(abs(cents))) for n, cents in known_errors(first).items()]
        faults += [(n.first, min(size, _WORST)) for n, size in errors if size >= MINOR]

    def interest(pairing: Pairing) -> float:
        from_s, to_s = pairing.span_s
        return sum(size for frame, size in faults if from_s <= first.frames.time_s(frame) <= to_s)

    return pair(first, later.performance, interest)


def compare(earlier: Result, later: Result, issue: str | None = None) -> Retake:
    """Both must be reviews against the same song. The verdict is on `issue`, or on the take.

    It lists that issue, or the first take's five, and then whatever else has changed.
    """
    first, second, preferences = earlier.performance, later.performance, earlier.preferences
    asked = [issue] if issue else [each.issue for each in earlier.findings[:N_SLOTS]]
    if not (pairing := _pair(earlier, later, issue)):
        return Retake(verdict="not_comparable", issues=[], warnings=[_OTHER_SONG])
    # An issue is read by the detector that found most, in either take.
    measured = [f for each in (second, first) for f in measure_faults(each, preferences)]
    findings = {f.issue: f for f in sorted(measured, key=lambda each: each.size * each.is_fault)}
    faults = [f.issue for each in (earlier, later) for f in each.findings if f.is_fault]
    names: dict[str, str] = {}
    for name in (*asked, *faults, _TUNING, *findings):
        if name in asked or not preferences.excuses(name):
            names.setdefault(_kind(name), name)
    warnings, weighed = [], list[_Weighed]()
    if not pairing.whole:
        part = " to ".join(map(clock, pairing.span_s))
        warnings.append(f"Compared with {part} of the first take, the part that you sang again.")
    if differences := recording_conditions.differences(first, second):
        warnings.append(
            f"The room or microphone seems to differ ({'; '.join(differences)}). Changes in tone, "
            "consonants, breaths and loudness may be the recording's."
        )
    for name in names.values():
        found = _compared(pairing, name, preferences, finding := findings.get(name))
        if differences and finding and finding.detector.hazards >= LEVEL_HAZARDS:
            if found.change.verdict in ("better", "worse"):
                found.change.text += " That may be the recording."
            found = _Weighed(found.change)
        weighed.append(found if _counts(found, finding) else _Weighed(found.change))
    changed = ("worse",) if issue else ("better", "worse")
    return Retake(
        verdict=weighed[0].change.verdict if issue else _verdict(weighed),
        issues=[
            w.change
            for w in weighed
            if w.change.issue in asked
            or (w.doubt and not issue)
            or (w.gain and w.change.verdict in changed)
        ],
        warnings=warnings,
    )
