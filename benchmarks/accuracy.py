"""The built-in coach against its targets, on singers left out of all tuning.

python -m benchmarks.accuracy            prints the tables of docs/accuracy.md
python -m benchmarks.accuracy --write    also rewrites the scorecard's figures and the plot
"""

import json
import sys
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from pathlib import Path

from benchmark_bridge.ear.plants import PLANTS, Excerpt
from benchmark_bridge.ear.results import MIN_IOU, find_claim, iou
from benchmark_bridge.ear.trials import make_trials
from benchmark_bridge.scorecard import OWN_FIGURES
from benchmarks import calibration, mixed, pitch, tone
from benchmarks.clips import Clip, excerpt, load_clips
from benchmarks.edits import tape
from benchmarks.figures import Figure, mean_of, share_of
from benchmarks.singers import pair_wins
from coach.audio.conditions import CONDITIONS
from coach.audio.take import Take
from coach.errors import NoSingingError
from coach.issues import CATEGORY_OF
from coach.listening.analysis import analyse
from coach.pipeline import Request, run
from coach.schema import Diagnosis, Review
from fitting import confidence

Rows = list[tuple[str, float]]  # a row of the table, and one outcome for it

_AUDIBLE = ("clear", "gross")
_BENT = (
    "flat_notes",
    "sharp_notes",
    "unsteady_pitch",
    "scooping",
    "sagging_phrase_ends",
    "rushing",
)
_CHECKED_FROM_S = 2.0  # heuristic: a shorter clip may be refused for its length
TABLE = {
    "hit": ("Planted fault named and placed", "85%"),
    "control": ("The same claim on its control", "at most 10%"),
    "stay": ("First category kept after a harmless change", "90%"),
    "pitch 50": ("Pitch within 50 cents †", "95%"),
    "pitch 20": ("Pitch within 20 cents †", "88%"),
    "notes": ("Note F1 †", "0.92"),
    "breathy": ("Breathy against straight and belt, AUC", "0.90"),
    "vibrato": ("Vibrato called unsteady", "at most 5%"),
    "pairs": ("Professional take of a pair scores higher †", "80%"),
    "major": ("Professional plain takes given a major fault", "at most 15%"),
    "refused": ("Speech and instruments refused", "90%"),
    "sung refused": ("Singing refused", "at most 2%"),
    "kept": ("Pitch findings kept under a piano or crowd", "80%"),
    "new major": ("New major fault under a piano or crowd", "at most 10%"),
}


def _review(take: Take) -> Review | str:
    try:
        return run(Request(take)).review
    except NoSingingError as error:
        return str(error)


def _faults(review: Review | str) -> list[Diagnosis]:
    return (
        [d for d in review.diagnoses if d.severity != "polish"]
        if isinstance(review, Review)
        else []
    )


def _planted(take: Take) -> Rows:
    analysis, rows = analyse(take), list[tuple[str, float]]()
    heard = cache(lambda version: _review(version.make()))
    for way, original in (("", Excerpt(take, analysis)), (" other", Excerpt(take, analysis, tape))):
        for flip in make_trials(original, _AUDIBLE).flips:
            if not way or flip.issue in _BENT:
                for row, version in (("hit", flip.planted), ("control", flip.control)):
                    claimed = find_claim(heard(version), flip.issue, flip.truth)[0]
                    rows += [(f"{row}{way}", claimed), (f"{row}{way} {flip.issue}", claimed)]
                    rows += [(f"{row}{way} {flip.issue} {flip.strength}", claimed)]
    return rows


def _stayed(take: Take, review: Review) -> Rows:
    changed = {
        condition: confidence.findings_in(condition.version(take)) for condition in CONDITIONS
    }
    rows: Rows = []
    for condition, findings in changed.items():
        kept = bool(findings) and CATEGORY_OF[findings[0].issue] == review.diagnoses[0].category
        rows += [("stay", kept), (f"stay {condition.name}", kept)]
    return rows + [(calibration.row_of(f), held) for f, held in confidence.verdicts(take, changed)]


def _mixed(take: Take, review: Review) -> Rows:
    rows: Rows = []
    for sound in mixed.backgrounds().values():
        after = _faults(_review(take.with_samples(mixed.behind(take.samples, sound))))
        for fault in (each for each in _faults(review) if each.category == "PITCH"):
            regions = [
                region for each in after if each.issue == fault.issue for region in each.regions
            ]
            rows.append(("kept", any(iou(a, b) >= MIN_IOU for a in fault.regions for b in regions)))
        majors = [
            {d.issue for d in each if d.severity == "major"} for each in (after, _faults(review))
        ]
        rows.append(("new major", bool(majors[0] - majors[1])))
    return rows


def _of_clip(clip: Clip) -> Rows:
    take, rows = excerpt(clip), list[tuple[str, float]]()
    review = _review(take)
    if clip.duration_s > _CHECKED_FROM_S:
        row = "refused" if clip.kind in ("speech", "instrument") else "sung refused"
        rows.append((row, isinstance(review, str)))
    if isinstance(review, str) or clip.kind != "solo":
        return rows
    if clip.label == "vibrato":
        rows.append(("vibrato", any(d.issue == "unsteady_pitch" for d in _faults(review))))
    if clip.label == "control":
        rows.append(("major", any(d.severity == "major" for d in _faults(review))))
        rows.append(("minor", bool(_faults(review))))
    if clip.duration_s > confidence.MIN_S:
        rows += _stayed(take, review) + _mixed(take, review)
    return rows + (_planted(take) if clip.is_plain else [])


def measure() -> dict[str, Figure]:
    clips, outcomes = load_clips(), defaultdict(list)
    held_out = [clip for clip in clips if clip.held_out]
    with ProcessPoolExecutor() as pool:
        for clip, rows in zip(held_out, pool.map(_of_clip, held_out), strict=True):
            for row, outcome in rows:
                outcomes[row].append((clip.singer or clip.path.name, outcome))
    solo = [clip for clip in clips if clip.kind == "solo"]
    tracks = {clip.path.name: pitch.pitch_accuracy(clip) for clip in solo if clip.f0_path}
    notes = [(clip.path.name, pitch.note_f1(clip)) for clip in solo if clip.notes_path]
    return {row: share_of(own) for row, own in outcomes.items()} | {
        "pitch 50": mean_of([(name, both[0]) for name, both in tracks.items()], "clips"),
        "pitch 20": mean_of([(name, both[1]) for name, both in tracks.items()], "clips"),
        "notes": mean_of(notes, "clips", is_share=False),
        "breathy": tone.labelled_auc("vocalset"),
        "pairs": share_of([*pair_wins().items()]),
    }


def main() -> None:
    figures = measure()
    print("| Measure | Result | Count | 95% interval | Target |\n| --- | --- | --- | --- | --- |")
    for row, (title, target) in TABLE.items():
        print(f"| {title} | {figures[row]} | {target} |")
    print("\n| Fault | Clear | Gross | Controls | Planted another way | Its controls |")
    print("| --- " * 6 + "|")
    for issue in (plant.issue for plant in PLANTS):
        rows = (
            f"hit {issue} clear",
            f"hit {issue} gross",
            f"control {issue} clear",
            f"hit other {issue}",
            f"control other {issue} clear",
        )
        print(f"| `{issue}` |", *(f"{figures[r].count if r in figures else ''} |" for r in rows))
    print(
        "\nFirst category kept:",
        *(f"{c.name} {figures[f'stay {c.name}'].count};" for c in CONDITIONS),
    )
    print(f"Professional plain takes given any fault: {figures['minor'].count}")
    print(calibration.table(figures))
    if "--write" in sys.argv:
        own = [
            {
                "title": title,
                "target": target,
                "value": round(f.value, 4),
                "shown": f.text(f.value),
                "count": f.count,
            }
            for row, (title, target) in TABLE.items()
            for f in [figures[row]]
        ]
        Path(str(OWN_FIGURES)).write_text(
            json.dumps(own, indent=1, ensure_ascii=False) + "\n", encoding="utf-8"
        )
        plot = Path(__file__).parents[1] / "docs" / "calibration.svg"
        plot.write_text(calibration.plot(figures), encoding="utf-8")


if __name__ == "__main__":
    main()
