"""Does each detector hear its fault when it is planted in a held-out singer's take?

With `--tuning`, uses the singers on whom the limits may be tuned instead.
"""

import sys
from collections import defaultdict
from dataclasses import replace

import numpy as np

from benchmarks.clips import load_clips, share
from benchmarks.edits import EDITS
from coach.decoding import load_take
from coach.errors import NoSingingError
from coach.faults import find_faults
from coach.listening.analysis import analyse
from coach.take import RATE_HZ, Take

_MIN_S, _MAX_S = 6.0, 20.0


def faults(take: Take) -> set[str]:
    try:
        return {f.issue for f in find_faults(analyse(take)) if f.severity != "polish"}
    except NoSingingError:
        return set()


def main() -> None:
    before, after = defaultdict(list), defaultdict(list)
    for clip in load_clips():
        plain = clip.kind == "solo" and clip.label in ("", "control", "straight", "professional")
        if not plain or clip.duration_s < _MIN_S or clip.held_out == ("--tuning" in sys.argv):
            continue
        sound = np.trim_zeros(load_take(clip.path).samples)[: round(_MAX_S * RATE_HZ)]
        take = Take(clip.path.name, sound, len(sound) / RATE_HZ)
        analysis, untouched = analyse(take), faults(take)
        for issue, edit in EDITS.items():
            if (edited := edit(take.samples, analysis)) is not None:
                before[issue].append(issue in untouched)
                after[issue].append(
                    issue in faults(replace(take, samples=np.asarray(edited, np.float32)))
                )
    print(f"{'issue':<22}{'named when planted':<22}named in the untouched take")
    for issue in EDITS:
        print(f"{issue:<22}{share(after[issue]):<22}{share(before[issue])}")


if __name__ == "__main__":
    main()
