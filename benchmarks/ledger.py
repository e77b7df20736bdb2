"""Every claim that the built-in coach makes, against the bars that it must clear; and the targets.

python -m benchmarks.ledger            prints the first two tables of docs/accuracy.md
python -m benchmarks.ledger --write    also rewrites the scorecard's figures

It fails if a claim misses a bar. Each panel is judged by a fit that left it out.
"""

import json
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from benchmark_bridge.scorecard import OWN_FIGURES
from benchmarks import targets
from benchmarks.claims import Claim, edited, faults_in, planted, with_music
from benchmarks.clips import Clip, excerpt, load_clips
from benchmarks.panels import Heard, hear_panels, in_parallel, load_panels
from benchmarks.songs import KaraokeSong, load_karaoke, load_rated
from coach.audio.decoding import load_take
from coach.issues import ISSUES
from coach.issues.cues import following
from fitting.ratings import fit, hear_tuning_singers, using

# Each column's title, and the least and the most that its share may be. All heuristic.
BARS = {
    "found": ("Found", 0.4, 1.0),
    "control": ("On controls", 0.0, 0.2),
    "best": ("In the best third", 0.0, 1 / 3),
    "kept": ("Survives a change", 0.7, 1.0),
    "backwards": ("Backwards", 0.0, 0.1),
}
# A melody shows slips for certain, and good singers make them too.
_NO_BAR = {("melody", "best")}
_TIMING_FOUND = 0.2  # against the music: it keeps silent unless the direction is sure
_MIN_COUNT = 5  # heuristic: fewer neither pass nor fail
_KNOWN_BY_RATING = "off_centre_notes"  # it is taken to be in the worst third of each panel
_DRIFT_S = 40.0  # of a song, which is long enough for its key to drift

Row = tuple[str, str]  # an issue, and what the singer was following
Ledger = dict[Row, dict[str, list[bool]]]


def of_rated(take: Heard, rows: Iterable[Row]) -> Iterator[Claim]:
    assert take.rated
    said = {str(following(each)): faults_in(each) for each in (take.following, take.alone) if each}
    for issue, follows in (row for row in rows if row[1] in said):
        if take.rated.third == 2:
            yield Claim(take.singer, issue, follows, "best", issue in said[follows])
        elif not take.rated.third and issue == _KNOWN_BY_RATING:
            # Singing in another key is the same complaint.
            found = not said[follows].keys().isdisjoint({issue, "off_the_music"})
            yield Claim(take.singer, issue, follows, "found", found)
    for again in map(faults_in, take.changed):
        for issue in said.get("nothing", ()):
            yield Claim(take.singer, issue, "nothing", "kept", issue in again)


def ledger_of(claims: Iterable[Claim]) -> Ledger:
    found: Ledger = defaultdict(lambda: defaultdict(list))
    for each in claims:
        found[each.issue, each.following][each.column].append(each.made)
    return found


def misses(ledger: Ledger) -> list[str]:
    def least(columns: dict[str, list[bool]], column: str) -> float:
        return min(BARS[column][1], _TIMING_FOUND if "backwards" in columns else 1)

    return [
        f"{issue}, following {follows}: {BARS[column][0].lower()} {sum(made)}/{len(made)}"
        for (issue, follows), columns in ledger.items()
        for column, made in columns.items()
        if len(made) >= _MIN_COUNT
        and (follows, column) not in _NO_BAR
        and not least(columns, column) <= sum(made) / len(made) <= BARS[column][2]
    ]


def _of_source(numbered: tuple[int, Clip | KaraokeSong]) -> list[Claim]:
    seed, source = numbered
    if isinstance(source, Clip):
        return [*planted(source.singer, take := excerpt(source)), *edited(source.singer, take)]
    claims = [*with_music(source, seed)]
    if source.path.name.endswith("_1.voice.opus"):
        claims += edited(source.singer, load_take(source.path).span(0, _DRIFT_S))
    return claims


def _drifting(path: Path) -> list[Claim]:
    """Few of the held-out singers hold a key for long enough, so the musicians' ten serve."""
    return [*edited(path.stem, load_take(path).span(0, _DRIFT_S), only="key_drift")]


def _print(ledger: Ledger) -> None:
    print(f"| Issue | Following | {' | '.join(title for title, *_ in BARS.values())} |")
    print("| --- " * (len(BARS) + 2) + "|")
    for issue, follows in sorted(ledger, key=lambda row: ([*ISSUES].index(row[0]), row[1])):
        cells = (ledger[issue, follows].get(column) for column in BARS)
        print(f"| `{issue}` | {follows} |", *(f"{sum(c)}/{len(c)} |" if c else "|" for c in cells))


def _write(figures: Sequence[targets.Target]) -> None:
    own = [
        {
            "title": t.title,
            "target": t.target,
            "value": round(t.value, 4),
            "shown": t.shown,
            "count": t.count,
        }
        for t in figures
    ]
    text = json.dumps(own, indent=1, ensure_ascii=False) + "\n"
    Path(str(OWN_FIGURES)).write_text(text, encoding="utf-8")


def main() -> None:
    every: list[Clip | KaraokeSong] = [*load_karaoke(), *(c for c in load_clips() if c.is_plain)]
    sources = enumerate(each for each in every if each.held_out)
    claims = [claim for own in in_parallel(_of_source, sources) for claim in own]
    claims += [claim for own in in_parallel(_drifting, load_rated()) for claim in own]
    # The ear test plants rushing for any model; with nothing to follow, the coach never claims it.
    listed = [each for each in claims if (each.issue, each.following) != ("rushing", "nothing")]
    rows = {*ledger_of(listed), (_KNOWN_BY_RATING, "nothing"), (_KNOWN_BY_RATING, "music")}
    rated, others = hear_panels(load_panels()), hear_tuning_singers()
    judged: list[targets.Judged] = []
    for panel in dict.fromkeys(take.rated.panel for take in rated if take.rated):
        own = [take for take in rated if take.rated and take.rated.panel == panel]
        with using(fit([take for take in (*rated, *others) if take not in own])):
            listed += [claim for take in own for claim in of_rated(take, rows)]
            judged += map(targets.judge, own)
    _print(ledger := ledger_of(listed))
    figures = targets.measure(claims, judged)
    print("\n| Measure | Result | Count | Target |\n| --- | --- | --- | --- |")
    print(*(f"| {t.title} | {t.shown} | {t.count} | {t.target} |" for t in figures), sep="\n")
    print("\n" + targets.areas_table(judged))
    if "--write" in sys.argv:
        _write(figures)
    if missed := misses(ledger):
        sys.exit("\n".join(["", "These miss a bar:", *missed]))


if __name__ == "__main__":
    main()
