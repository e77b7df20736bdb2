import json

import pytest

from benchmark_bridge.scorecard import scorecard, scored_as
from coach.coaches.catalogue import all_models, find_model
from tests.command_line import lines, run


def benchmark_section(spec):
    return next(each for each in scorecard(scored_as(spec)) if "VocalCoachBench" in each.title)


def test_the_shipped_figures_are_the_published_ones(vcb):
    source = json.loads((vcb / "leaderboard.json").read_text())
    expected = {
        row["model_id"]: row["metrics"] for row in source["rows"] + source["reference_rows"]
    }
    assert {row["model_id"]: row["metrics"] for row in lines("bench", "leaderboard")} == expected
    assert "N/A" in run("bench", "leaderboard").stdout


def test_every_catalogued_model_but_ours_has_nine_lines():
    counts = {spec.id: len(benchmark_section(spec).lines) for spec in all_models()}
    assert counts.pop("acoustic") == 0
    assert list(counts.values()) == [9] * 13


def test_places_ties_baselines_and_not_evaluated():
    top3, _, _, by_score, direct, *_ = benchmark_section(find_model("covo-audio")).lines
    assert (direct.value, direct.shown, direct.beside) == (None, "N/A", "not evaluated")
    assert (by_score.shown, by_score.beside, by_score.baselines) == (
        "0.0%",
        "11th of 13",
        {"chance": 0.5},
    )
    assert top3.baselines == pytest.approx({"no audio": 0.327, "chance": 0.429}, abs=0.001)
    assert benchmark_section(find_model("qwen3.5-omni-plus")).lines[4].beside == "1st of 12"


@pytest.mark.parametrize(
    "model", [("llamacpp:qwen2.5-omni",), ("qwen2.5-omni", "http://127.0.0.1:1/v1"), ("ollama:x",)]
)
def test_a_custom_copy_borrows_no_row(model):
    section = benchmark_section(find_model(*model))
    assert section.lines == []
    assert "no published row" in section.notes[0]
