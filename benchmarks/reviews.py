"""The recording check, open slots and leading issues on every real clip."""

from collections import Counter
from dataclasses import dataclass

import coach
from benchmarks.clips import Clip, load_clips, share
from coach.listening.check import MIN_SOUND_S
from coach.schema import N_SLOTS

REVIEWED_FROM_S = 4.0  # heuristic: a whole phrase
FULL_FROM_S = 8.0  # heuristic: long enough to fill five slots


@dataclass(frozen=True)
class Result:
    clip: Clip
    review: coach.Review | None
    error: str = ""


def review_clip(clip: Clip) -> Result:
    try:
        return Result(clip, coach.review(clip.path))
    except coach.CoachError as error:
        return Result(clip, None, str(error))


def leading_issues(results: list[Result]) -> Counter[str]:
    return Counter(
        str(r.review.diagnoses[0].issue) for r in results if r.review and r.review.diagnoses
    )


def _report(title: str, results: list[Result]) -> None:
    solo = [r for r in results if r.clip.kind == "solo"]
    long = [r for r in solo if r.clip.duration_s > REVIEWED_FROM_S]
    songs = [r for r in solo if r.clip.duration_s > FULL_FROM_S]
    reviews = [r.review for r in long if r.review]
    controls = [r.review for r in solo if r.clip.label == "control" and r.review]
    rows = {
        "solo over 2 s reviewed": [r.review is not None for r in solo],
        "solo over 4 s reviewed": [r.review is not None for r in long],
        "solo over 8 s with five slots": [
            r.review is not None and len(r.review.diagnoses) == N_SLOTS for r in songs
        ],
        "solo over 4 s with a stretch left out": [bool(review.excluded) for review in reviews],
        "solo over 4 s said to have backing or noise": [
            any("behind the voice" in warning for warning in review.warnings) for review in reviews
        ],
        "solo over 4 s with only polish items": [
            all(d.severity == "polish" for d in review.diagnoses) for review in reviews
        ],
        "professional controls with a major fault": [
            any(d.severity == "major" for d in review.diagnoses) for review in controls
        ],
        "accompanied reviewed": [bool(r.review) for r in results if r.clip.kind == "accompanied"],
    }
    for kind in ("speech", "instrument"):
        rows[f"{kind} refused"] = [not r.review for r in results if r.clip.kind == kind]
        rows[f"{kind} named"] = [kind in r.error for r in results if r.clip.kind == kind]
    print(f"\n{title}")
    for name, outcomes in rows.items():
        print(f"  {name:<46}{share(outcomes)}")
    for issue, count in leading_issues(long).most_common():
        print(f"  leads: {issue:<39}{count}/{len(long)} ({count / len(long):.0%})")


def main() -> None:
    results = [review_clip(clip) for clip in load_clips() if clip.duration_s > MIN_SOUND_S]
    _report("Held-out singers", [result for result in results if result.clip.held_out])
    _report("All clips", results)


if __name__ == "__main__":
    main()
