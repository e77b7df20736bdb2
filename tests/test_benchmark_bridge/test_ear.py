import json
import random
from pathlib import Path

import numpy as np
import pytest

from benchmark_bridge.ear.ear_test import EarTest
from benchmark_bridge.ear.plants import PLANTS, Excerpt
from benchmark_bridge.ear.results import find_claim, score
from benchmark_bridge.ear.trials import make_trials
from benchmark_bridge.scorecard import OWN_FIGURES, scorecard
from benchmarks.provider import Play
from coach import Diagnosis, Region, Review
from coach.audio.decoding import load_take
from coach.coaches import get_coach
from coach.coaches.catalogue import find_model
from coach.issues import CATEGORY_OF
from coach.listening.analysis import analyse
from tests.command_line import lines, run
from tests.support import write_wav
from tests.test_coach.test_review import FORMAT_1


@pytest.fixture(scope="module")
def bench(singing):
    take = load_take(singing / "csd" / "headshoulder_en_0u.flac")
    return Excerpt(take, analyse(take))


def review_naming(issues, regions=(), severity="major"):
    diagnoses = [
        Diagnosis(
            id=f"d{n}",
            category=CATEGORY_OF[issue],
            issue=issue,
            severity=severity,
            text="x",
            regions=regions,
        )
        for n, issue in enumerate(issues, 1)
    ]
    return Review.model_validate_json(FORMAT_1).model_copy(update={"diagnoses": diagnoses})


def test_a_planted_note_moves_by_its_amount_and_nothing_else_does(bench):
    flip = make_trials(bench, ["clear"]).flips[0]
    times_s = bench.analysis.frames.times_s
    inside = (times_s > flip.truth.start_s + 0.05) & (times_s < flip.truth.end_s - 0.05)
    for version, expected_cents in ((flip.planted, -50), (flip.control, -2)):
        heard = analyse(version.make())
        cents = 100 * (np.interp(times_s, heard.frames.times_s, heard.midi) - bench.analysis.midi)
        assert np.nanmedian(cents[inside]) == pytest.approx(expected_cents, abs=3)
        assert np.nanpercentile(np.abs(cents[~inside]), 80) < 3
    assert not np.allclose(flip.control.make().samples, bench.take.samples, atol=1e-3)


@pytest.mark.parametrize("regions", [(), (Region(start_s=0, end_s=19),)])
def test_a_coach_that_ignores_the_audio_scores_0(bench, regions):
    trials = make_trials(bench)
    fixed = review_naming(["flat_notes", "flat_dynamics", "rushing", "weak_consonants"], regions)
    result = score(trials, dict.fromkeys(trials.versions, fixed), "deaf")
    assert result.hit_rate > 0
    assert (result.headline, result.false_flip_rate) == (0, 0)


def test_guessing_scores_0_on_average_and_knowing_scores_1(bench):
    trials, rng, issues = make_trials(bench), random.Random(0), [plant.issue for plant in PLANTS]
    guesses = [
        score(
            trials, {v: review_naming(rng.sample(issues, 5)) for v in trials.versions}, ""
        ).headline
        for _ in range(100)
    ]
    assert np.mean(guesses) == pytest.approx(0, abs=0.05)
    known = {flip.planted: review_naming([flip.issue], [flip.truth]) for flip in trials.flips}
    result = score(trials, dict.fromkeys(trials.versions, review_naming([])) | known, "")
    assert (result.headline, result.mean_iou, result.miss_rate) == (1, 1, 0)


def test_polish_and_the_wrong_place_are_no_hit():
    truth, far = Region(start_s=1, end_s=2), Region(start_s=1.8, end_s=3)
    assert not find_claim(review_naming(["scooping"], [truth], "polish"), "scooping", truth)[0]
    assert find_claim(review_naming(["scooping"], [far]), "scooping", truth) == (
        False,
        pytest.approx(0.1),
    )


def test_a_scripted_model_scores_0_after_the_stated_number_of_calls(real_take, provider, tmp_path):
    done = run(
        "ear-test",
        write_wav(tmp_path / "take.wav", load_take(real_take).span(0, 6).samples),
        "--model",
        "gpt-audio-1.5",
        "--quick",
        "--json",
        "--report",
        tmp_path / "r.html",
    )
    result = json.loads(done.stdout)
    assert f"{len(provider.received)} paid calls" in done.stderr.splitlines()[0]
    assert (result["headline"], result["calls"]) == (0, len(provider.received))
    assert len({call.prompt for call in provider.received}) <= 4  # they differ only in the length
    assert (tmp_path / "r.html").read_text("utf-8").count("<audio") == 2 * (result["trials"] + 6)


def test_a_model_that_cannot_review_the_take_is_asked_once(real_take, provider):
    provider.plays["openai"] = [Play("I cannot hear the audio.")]
    assert run("ear-test", real_take, "--model", "gpt-audio-1.5").exit_code == 1
    assert len(provider.received) == 1


@pytest.mark.parametrize(("status", "tries"), [(404, 1), (500, 2)])
def test_a_failed_call_is_no_miss_and_the_test_resumes(bench, provider, status, tries):
    take = bench.take.span(0, 6)
    trials = make_trials(Excerpt(take, analyse(take)), ["clear"])
    trials.flips, trials.stays = trials.flips[:2], trials.stays[:1]
    ear_test, coach = EarTest(trials, find_model("ollama:a")), get_coach("ollama:a")
    provider.plays["ollama"] = [Play() for _ in range(3)]
    provider.script = lambda _: Play(status=status, body={"error": {"message": "Gone"}})
    partial = ear_test.run(coach, lambda *_: None)
    assert (partial.trials, partial.headline, partial.stays) == (1, 0, [])
    assert (len(provider.received), ear_test.left) == (3 + tries, 3)
    assert "3 of 6" in partial.warnings[0]
    assert "Gone" in partial.warnings[0]

    provider.script = None
    whole = ear_test.run(coach, lambda *_: None)
    assert (whole.trials, len(whole.stays), len(provider.received)) == (2, 1, 6 + tries)
    assert not [each for each in whole.warnings if "early" in each or "left out" in each]


def test_the_built_in_coach_listens(singing):
    (result,) = lines("ear-test", singing / "csd" / "headshoulder_en_0u.flac", "--quick")
    assert result["headline"] > 0.6
    assert [
        each["flipped"] for each in result["stays"] if each["condition"] in ("level", "silence")
    ] == [False] * 2


def test_scorecards_carry_our_figures_and_musiclistenbench():
    own = json.loads(OWN_FIGURES.read_text("utf-8"))
    manual = (Path(__file__).parents[2] / "docs" / "accuracy.md").read_text("utf-8")
    for row in own:
        assert "| {title} | {shown} | {count} | {target} |".format(**row) in manual
    assert "Our own measurements" in scorecard("acoustic")[0].notes[0]
    assert [line.shown for line in scorecard("audio-flamingo-3")[1].lines] == [
        "52.7%",
        "51.4%",
        "49.6%",
        "47.6%",
    ]
    assert len(scorecard("gpt-audio-1.5")) == 1
