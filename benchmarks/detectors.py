"""The detectors that the ear test leaves out, on faults planted in held-out singers' takes.

With `--tuning`, uses the singers on whom the limits may be tuned instead.
"""

import sys
from collections import defaultdict

from benchmarks.clips import excerpt, load_clips, share
from benchmarks.edits import EDITS
from coach.audio.take import Take
from coach.errors import NoSingingError
from coach.listening.analysis import analyse
from coach.pipeline import Request, run


def faults(take: Take) -> set[str]:
    try:
        return {f.issue for f in run(Request(take)).findings if f.severity != "polish"}
    except NoSingingError:
        return set()


def main() -> None:
    before, after = defaultdict(list), defaultdict(list)
    clips = [c for c in load_clips() if c.kind == "solo" and c.held_out != ("--tuning" in sys.argv)]
    for take in (excerpt(clip) for clip in clips if clip.is_plain):
        analysis, untouched = analyse(take), faults(take)
        for issue, edit in EDITS.items():
            if (edited := edit(take.samples, analysis)) is not None:
                before[issue].append(issue in untouched)
                after[issue].append(issue in faults(take.with_samples(edited)))
    print(f"{'issue':<22}{'named when planted':<22}named in untouched takes")
    for issue in EDITS:
        print(f"{issue:<22}{share(after[issue]):<22}{share(before[issue])}")


if __name__ == "__main__":
    main()
