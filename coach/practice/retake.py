"""Sets a new take, or one phrase of it, against each finding of the first."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from coach.arrays import mean_db
from coach.issues.definition import LEVEL_HAZARDS
from coach.issues.finding import Finding, measure_faults
from coach.listening.analysis import Analysis
from coach.pipeline import Result
from coach.reference.matching import match
from coach.reference.melody import MIN_NOTES, Melody, Target
from coach.reference.performance import line_of, with_melody
from coach.schema import N_SLOTS

Verdict = Literal["better", "same", "worse", "not measured"]

# In sizes: about twice the spread of a finding when the same singing is recorded differently.
_NOISE = 0.4
_WHOLE_SHARE = 0.75  # heuristic: a retake that covers less is of a part
_SLACK_S = 0.5  # heuristic: round that part
_COLOUR_DB = 7.0  # heuristic: more than one singer's own change of tone
_FLOOR_DB = 12.0  # heuristic: a background that is plainly louder
_SILENT_DB = -60.0  # heuristic: quieter backgrounds are all alike
_ECHO_MS = 120.0  # heuristic: more than a singer's own change of release
_BANDS_HZ = ((60.0, 1000.0), (1000.0, 3600.0), (3600.0, 8000.0))  # bass, ring and hiss


@dataclass(frozen=True)
class Change:
    issue: str
    verdict: Verdict
    measure: str
    unit: str
    before: float
    after: float | None
    note: str = ""


@dataclass(frozen=True)
class Retake:
    changes: list[Change]
    warnings: list[str]


def _as_melody(analysis: Analysis) -> Melody | None:
    """The notes that the first take aimed at."""
    tuned = analysis.tuning.notes if analysis.tuning else []
    meant = {each.note: each.target + each.offset_cents / 100 for each in tuned}
    sung = zip(analysis.notes, line_of(analysis).targets(), strict=True)
    notes = tuple(Target(t.start_s, t.end_s, meant.get(note, t.midi)) for note, t in sung)
    return Melody("your first take", notes, performed=True) if len(notes) >= MIN_NOTES else None


def _conditions(analysis: Analysis) -> tuple[np.ndarray, float, float | None]:
    """The balance of the bands in the singing, the background's level, and how long sound rings."""
    frames, sung = analysis.frames, ~np.isnan(analysis.midi)
    colour_db = [
        np.median((frames.level_between_db(*band) - frames.level_db)[sung]) for band in _BANDS_HZ
    ]
    between = ~sung & ~analysis.foreign
    floor_db = float(np.percentile(frames.level_db[between], 10)) if between.any() else _SILENT_DB
    decays_ms = [each for each in analysis.decay_ms.values() if each is not None]
    floor_db = max(floor_db - mean_db(frames.level_db[sung]), _SILENT_DB)
    return np.array(colour_db), floor_db, min(decays_ms, default=None)


def _differences(first: Analysis, second: Analysis) -> list[str]:
    (colour_a, floor_a, ring_a), (colour_b, floor_b, ring_b) = map(_conditions, (first, second))
    found = {
        "the balance of bass and treble": np.abs(colour_a - colour_b).max() > _COLOUR_DB,
        "the background noise": abs(floor_a - floor_b) > _FLOOR_DB,
        "the echo": ring_a is not None and ring_b is not None and abs(ring_a - ring_b) > _ECHO_MS,
        "clipping, backing or treble": first.hazards.keys() != second.hazards.keys(),
    }
    return [name for name, differs in found.items() if differs]


def compare(earlier: Result, later: Result) -> Retake:
    """One change for each card of `earlier`. Both must be reviews against the same song."""
    first, second, findings = earlier.performance, later.performance, earlier.findings[:N_SLOTS]
    warnings, covered_s = [], (first.start_s, first.end_s)
    if melody := _as_melody(first):
        found = match(line_of(second), melody)
        sung = [melody.notes[each.index or 0] for each in found.targets if each.note]
        part_s = min(each.start_s for each in sung), max(each.end_s for each in sung)
        if not found.same_song:
            warnings.append(
                "This does not sound like the same song, so the numbers may not compare."
            )
        elif part_s[1] - part_s[0] < _WHOLE_SHARE * melody.duration_s:
            covered_s = part_s[0] - _SLACK_S, part_s[1] + _SLACK_S
            # One phrase has too few notes to show its own key, so the first take lends it one.
            second = second if second.match else with_melody(second, melody)
    if differences := _differences(first, second):
        warnings.append(
            f"The room or microphone seems to differ ({'; '.join(differences)}). Changes in tone, "
            "consonants, breaths and loudness may be the recording's."
        )
    now = {each.issue: each for each in measure_faults(second, earlier.preferences)}

    def change(finding: Finding) -> Change:
        scale, again = finding.scale, now.get(finding.issue)
        inside = [
            e
            for e in finding.events
            if covered_s[0] <= first.frames.time_s((e.first + e.stop) / 2) <= covered_s[1]
        ]
        before = (inside or finding.events)[0].value
        if not inside or again is None or again.scale.measure != scale.measure:
            why = (
                "Not in the part that you sang again."
                if not inside
                else "The new take gave no chance to measure this."
            )
            return Change(
                finding.issue,
                "not measured",
                scale.measure,
                scale.unit,
                round(before, 1),
                None,
                why,
            )
        if finding.issue == "wrong_notes" and first.match:  # a share, so of the same notes
            there = [o for o in first.match.targets if covered_s[0] <= o.start_s <= covered_s[1]]
            before = 100 * sum(not each.hit for each in there) / max(len(there), 1)
        after = again.events[0].value
        before, after = (max(value, 0) if scale.ideal == 0 else value for value in (before, after))
        # One wrong note more or less is no noise, however long the song.
        gain, noise = (
            scale.size(before) - scale.size(after),
            1e-6 if finding.issue == "wrong_notes" else _NOISE,
        )
        verdict: Verdict = "same" if abs(gain) < noise else "better" if gain > 0 else "worse"
        doubt = "May be the recording." * bool(
            differences and finding.detector.hazards >= LEVEL_HAZARDS
        )
        return Change(
            finding.issue,
            verdict,
            scale.measure,
            scale.unit,
            round(before, 1),
            round(after, 1),
            doubt,
        )

    return Retake([change(finding) for finding in findings], warnings)
