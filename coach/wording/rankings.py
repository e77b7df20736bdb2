"""Why a take stands where it does in a ranking."""

from coach.issues import ISSUES
from coach.issues.choice import counted_findings
from coach.issues.cues import vibrato_share
from coach.issues.finding import measure_faults
from coach.reference.grading import follows_tune, was_hidden
from coach.reference.performance import Performance
from coach.schema import Grade, Review
from coach.wording.grades import grade_lines
from coach.wording.warnings import backing_warnings

Reviewed = tuple[Review, Performance]

_CLEAR_SIZE = 0.3  # heuristic: a smaller gap between findings is no reason
_CLEAR_SHARE = 0.15  # heuristic: nor between shares of vibrato
_MAX_REASONS = 3  # more are not read
_CLOSE_SCORE = 0.15  # about how far a score moves when the same singing is recorded differently


def _advantages(better: Performance, worse: Performance, name: str) -> list[str]:
    ours, theirs = measure_faults(better), counted_findings(worse)
    gaps = []
    for fault in (each for each in theirs if each.severity != "polish"):
        own = next((each for each in ours if each.issue == fault.issue), None)
        if own and (gap := fault.size - own.size) >= _CLEAR_SIZE:
            how = (
                f"less of a fault here than in {name}"
                if own.is_fault
                else f"a fault in {name} alone"
            )
            gaps.append((1 + gap, f"{ISSUES[fault.issue].heading}: {how}."))
    habits = {each.issue: each.habit for each in ours}
    gaps += [
        (gap, f"It does better than {name} at this: {ISSUES[each.issue].polish_heading.lower()}.")
        for each in theirs
        if not each.is_fault
        and (gap := each.habit - habits.get(each.issue, each.habit)) >= _CLEAR_SIZE
    ]
    if (gap := (vibrato_share(better) or 0) - (vibrato_share(worse) or 1)) >= _CLEAR_SHARE:
        gaps.append((gap, f"More of its long notes have a vibrato than in {name}."))
    return [text for _, text in sorted(gaps, reverse=True)[:_MAX_REASONS]]


def _astray(grade: Grade) -> str:
    if was_hidden(grade):
        return f"It is put last, as too little of the voice was heard to follow {grade.reference}."
    if not grade.same_song:
        return (
            f"It is put last, as it does not follow {grade.reference}: it is a different song, or "
            "too far off to follow."
        )
    notes = [note for note in grade.notes if note.number]
    lost = round(len(notes) * (1 - grade.notes_hit))
    return (
        f"It does not follow the melody: {lost} of its {len(notes)} notes are wrong or left out. "
        "So it goes below every take that does."
    )


def explain_place(
    own: Reviewed, below: Reviewed | None, other_song: Review | None
) -> tuple[list[str], list[str]]:
    """Reasons and warnings."""
    (review, heard), reasons, warnings = own, [], []
    if (grade := review.melody) and not follows_tune(grade):
        return [_astray(grade)], []
    if grade:
        headline, detail = grade_lines(grade)
        reasons.append(f"Against the melody: {headline[0].lower()}{headline[1:]}. {detail}.")
    if below and (not below[0].melody or follows_tune(below[0].melody)):
        reasons += _advantages(heard, below[1], below[0].take.name)
        if abs((review.score or 0) - (below[0].score or 0)) < _CLOSE_SCORE:
            warnings.append(f"It is too close to {below[0].take.name} to be sure of their order.")
    worst = next((each for each in review.diagnoses if each.severity != "polish"), None)
    reasons.append(f"Its main fault: {worst.text}" if worst else "No fault was found in it.")
    if review.score is None:
        warnings.append("Too little could be measured to score it, so it is put last.")
    if other_song:
        warnings.append(f"It does not sound like the same song as {other_song.take.name}.")
    warnings += backing_warnings(heard)
    if heard.hazards:
        warnings.append("Its recording kept some things from being judged, which can flatter it.")
    return reasons, warnings
