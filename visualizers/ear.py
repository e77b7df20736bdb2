"""An ear test's result as plain rows, and as one file with both versions of every trial."""

import base64
from dataclasses import dataclass
from html import escape

from benchmark_bridge.ear.ear_test import EarTest
from benchmark_bridge.ear.results import EarResult, Rates, answered
from benchmark_bridge.ear.trials import Version
from coach.audio.take import Take
from coach.notation import span_label
from coach.schema import Region
from visualizers.playback import to_mp3
from visualizers.report import PAGE_STYLE

HEADLINE = "Planted faults named, less the same claims on controls. Ignoring the audio scores 0."
_CONTEXT_S = 1.5  # heuristic: played on each side of a planted fault


@dataclass(frozen=True)
class Pair:
    """One trial, to listen to."""

    title: str
    outcome: str
    changed: Version
    unchanged: Version
    place: Region | None

    def sounds(self) -> list[tuple[str, Take]]:
        """Both versions, cut to the place with a little before and after."""
        span = (
            (max(self.place.start_s - _CONTEXT_S, 0), self.place.end_s + _CONTEXT_S)
            if self.place
            else ()
        )
        return [(each.label, each.make().span(*span)) for each in (self.changed, self.unchanged)]


def share(value: float | None) -> str:
    return "N/A" if value is None else f"{value:.0%}"


def points(value: float | None) -> str:
    return "N/A" if value is None else f"{100 * value:.0f} of 100"


def overlap(value: float | None) -> str:
    return "N/A" if value is None else f"{value:.2f}"


def rate_rows(result: EarResult) -> list[dict[str, str]]:
    groups: dict[str, Rates] = {name.area: own for name, own in result.by_category.items()}
    groups |= {f"All {name} faults": own for name, own in result.by_strength.items()}
    return [
        {
            "Faults": name,
            "Trials": str(own.trials),
            "Missed": share(own.miss_rate),
            "On controls": share(own.control_rate),
            "Score": points(own.headline),
            "Overlap": overlap(own.mean_iou),
        }
        for name, own in groups.items()
    ]


def summary(result: EarResult) -> dict[str, str]:
    return {
        "Ear-test score": points(result.headline),
        "Faults missed": share(result.miss_rate),
        "False flips": share(result.false_flip_rate),
        "Region overlap": overlap(result.mean_iou),
    }


def pairs(ear_test: EarTest, result: EarResult) -> list[Pair]:
    trials, found = ear_test.trials, []
    for flip, own in zip(answered(trials, ear_test.heard), result.flips, strict=True):
        verdict = "Heard" if own.hit else "Named, but in another place" if own.said else "Missed"
        control = " It said so of the control too." if own.control_hit else ""
        where = span_label(own.truth.start_s, own.truth.end_s)
        outcome = f"{verdict}.{control} {own.said or own.error or ''}".strip()
        found.append(
            Pair(
                f"{own.change.capitalize()}, at {where}",
                outcome,
                flip.planted,
                flip.control,
                own.truth,
            )
        )
    versions = {condition.name: version for condition, version in trials.stays}
    for stay in result.stays:
        before, after = ((name or "nothing").lower() for name in (stay.before, stay.after))
        outcome = f"Flipped, from {before} to {after}." if stay.flipped else f"Stayed on {before}."
        found.append(
            Pair(
                f"No fault: {stay.change}", outcome, versions[stay.condition], trials.original, None
            )
        )
    return found


def build_ear_report(ear_test: EarTest, result: EarResult) -> str:
    def player(label: str, take: Take) -> str:
        sound = base64.b64encode(to_mp3(take)).decode()
        audio = f'<audio controls preload="none" src="data:audio/mpeg;base64,{sound}"></audio>'
        return f"<td>{escape(label.capitalize())}<br>{audio}</td>"

    def bars(own: Rates) -> str:
        return "".join(
            f'<td><meter value="{value or 0:.3f}"></meter> {share(value)}</td>'
            for value in (own.hit_rate, own.control_rate)
        )

    figures = " · ".join(f"{name}: <b>{value}</b>" for name, value in summary(result).items())
    chart = "".join(
        f"<tr><th>{name.area}</th>{bars(own)}<td>{overlap(own.mean_iou)}</td></tr>"
        for name, own in result.by_category.items()
    )
    trials = "".join(
        f"<tr><td><b>{escape(pair.title)}</b><br>{escape(pair.outcome)}</td>"
        f"{''.join(player(*sound) for sound in pair.sounds())}</tr>"
        for pair in pairs(ear_test, result)
    )
    notes = "".join(f"<p>{escape(text)}</p>" for text in (HEADLINE, *result.warnings))
    return f"""<!doctype html>
<html lang="en"><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy"
 content="default-src 'none'; style-src 'unsafe-inline'; media-src data:">
<title>Ear test</title>
<style>{PAGE_STYLE} td, th {{ padding: .4rem .8rem; text-align: left; }}
meter {{ width: 14rem; }}</style></head><body>
<h1>Ear test of {escape(result.model)} on {escape(result.take.name)}</h1>
<p>{figures}</p>{notes}
<table><tr><th></th><th>Named when planted</th><th>Named on controls</th><th>Overlap</th></tr>
{chart}</table>
<h2>Each trial</h2><table>{trials}</table>
</body></html>
"""
