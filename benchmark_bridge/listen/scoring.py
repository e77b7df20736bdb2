"""The benchmark's four figures. A missing answer, or one that is no letter, is wrong."""

from typing import get_args

from benchmark_bridge.listen.items import LETTERS, N_OF_A_KIND, ItemSet, Kind
from benchmark_bridge.listen.submission import Submission
from benchmark_bridge.own_results import ListenResult, keep
from coach.errors import CoachError

_FAULTS_SHOWN = 5  # heuristic: enough to see the kind


def score(submission: Submission, items: ItemSet) -> ListenResult:
    answers = {name: each for name, each in submission.answers.items() if name in items.items}
    if not answers:
        raise CoachError("None of the file's item ids is in this test set. Check --data.")
    right = {
        kind: [answers.get(i.id) == i.answer for i in items.items.values() if i.kind == kind]
        for kind in get_args(Kind)
    }
    if absent := [kind for kind, marks in right.items() if not marks]:
        raise CoachError(f"The test set has no {absent[0]} items, so it cannot be scored.")
    clean, flip, stay = (sum(marks) / len(marks) for marks in right.values())
    counts = {
        "Items with no answer, which count as wrong": len(items.items) - len(answers),
        "Answers that are neither A nor B, which count as wrong": sum(
            each not in LETTERS for each in answers.values()
        ),
        "Ids that are not in the test set": len(submission.answers) - len(answers),
    }
    notes = [f"{what}: {count:,}." for what, count in counts.items() if count]
    if any(len(marks) != N_OF_A_KIND for marks in right.values()):
        notes.append(
            f"These {len(items.items):,} items are not the benchmark's {3 * N_OF_A_KIND:,}, so "
            "this is not a benchmark score."
        )
    if faults := submission.faults:
        more = f"; and {len(faults) - _FAULTS_SHOWN} more" * (len(faults) > _FAULTS_SHOWN)
        shown = "; ".join(faults[:_FAULTS_SHOWN])
        notes.append(f"The benchmark's scorer would fail this file: {shown}{more}.")
    return ListenResult(
        clean=clean,
        miss_rate=1 - flip,
        false_flip_rate=1 - stay,
        acc_fs=(flip + stay) / 2,
        items={kind: len(marks) for kind, marks in right.items()},
        date=str(submission.meta.get("date", "")),
        notes=notes,
    )


def keep_on_scorecard(result: ListenResult, submission: Submission, items: ItemSet) -> bool:
    """Only a finished run of ours: an unfinished one would show its gaps as the model's misses."""
    model, finished = submission.scored_as, items.items.keys() <= submission.answers.keys()
    if model and finished:
        keep(model, result)
    return bool(model and finished)
