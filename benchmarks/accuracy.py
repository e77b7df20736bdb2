"""Pitch, notes, refusals and sound behind the voice, on singers left out of all tuning."""

from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor

from benchmark_bridge.ear.results import MIN_IOU, iou
from benchmarks import mixed, pitch, tone
from benchmarks.clips import Clip, excerpt, load_clips
from benchmarks.figures import Figure, mean_of, share_of
from coach.audio.take import Take
from coach.errors import NoSingingError
from coach.pipeline import Request, run
from coach.schema import Diagnosis, Review

Rows = list[tuple[str, float]]  # a row of the table, and one outcome for it

_MIXED_FROM_S = 4.0  # heuristic: a whole phrase
_CHECKED_FROM_S = 2.0  # heuristic: a shorter clip may be refused for its length
TABLE = {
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
    return rows + (_mixed(take, review) if clip.duration_s > _MIXED_FROM_S else [])


def pair_wins() -> dict[str, bool]:
    """A take with no score wins nothing and loses nothing, so its pair counts against us."""
    scores: dict[str, dict[str, float | None]] = defaultdict(dict)
    for clip in (each for each in load_clips() if each.dataset == "popbutfy"):
        review = _review(excerpt(clip))
        scores[clip.pair][clip.label] = review.score if isinstance(review, Review) else None
    return {
        pair: None not in own.values() and (own["professional"] or 0) > (own["amateur"] or 0)
        for pair, own in scores.items()
    }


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


if __name__ == "__main__":
    main()
