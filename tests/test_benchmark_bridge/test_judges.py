import json

import pytest

import coach
from benchmark_bridge.claimset import Claim, ClaimSet, from_reply, from_review
from benchmark_bridge.demo import read_demo
from benchmark_bridge.judges.control import not_listening, over_all
from benchmark_bridge.judges.offline import OfflineJudge, figures
from benchmark_bridge.records import ExpertClaim, Recording
from benchmark_bridge.scorecard import scorecard
from benchmarks.provider import Play
from coach import Category
from fitting.judge import measure
from tests.benchmark_files import write_rows
from tests.command_line import lines, run

HELLO = "B_GTSinger__GTSinger_EN-Alto-2_Mixed_Voice_and_Falsetto_Hello_Falsetto_Group"
REPLY = ClaimSet(
    (Claim("d1", "Some notes are off pitch."),),
    (Claim("p1", "Sing slow scales against a piano for five minutes.", target="d1"),),
).to_reply()


def trainer(*categories):
    return ExpertClaim("g", "", "", "", "issue", "A fault.", tuple(map(Category, categories)))


def reply(*rows):
    return from_reply(json.dumps({"diagnosis_claims": rows}))


def naming(category):
    return reply({"text": "A fault.", "category": category})


def test_the_shown_figures_are_the_measured_ones(vcb):
    """The sample holds the replies on three of the demo's four recordings."""
    here, shipped = measure(read_demo(vcb / "demo_sample/data.js"))["recordings"], figures()
    assert len(here) == 3 and here.items() < shipped["recordings"].items()
    for name in ("verdicts", "official_hits", "our_hits"):
        assert shipped[name] == sum(each[name] for each in shipped["recordings"].values())
        assert str(shipped[name]) in OfflineJudge().caveat
    assert "categories only" in OfflineJudge().caveat


@pytest.mark.parametrize(
    ("row", "hit"),
    [
        ({"text": "The vibrato wobbles.", "category": "PITCH"}, ["PITCH"]),
        ({"text": "Airy.", "category": "VOCALIZATION"}, ["PHONATION"]),
        ({"text": "Pitch, rhythm and breath.", "category": list(Category)[::-1]}, ["EXPRESSION"]),
        ({"text": "The timing is loose, and so is the pitch."}, ["RHYTHM"]),
        ({"text": "The singing could be improved in several ways."}, []),
        (
            {"text": "Flat, with vibrato aside, and out of breath.", "issue": "flat_notes"},
            ["PITCH"],
        ),
    ],
)
def test_a_diagnosis_meets_one_category_and_never_strictly(row, hit):
    judged = OfflineJudge().judge([trainer(each) for each in Category], reply(row))
    assert [each.label for each in judged.diagnoses] == [
        "COARSE_HIT" if each in hit else "MISS" for each in Category
    ]


def test_the_built_in_coach_is_judged_by_its_issue_ids(synthetic_take):
    review = coach.review(synthetic_take)
    said = from_reply(from_review(review).to_reply())  # as a run stores it
    faults = [each for each in review.diagnoses if each.severity != "polish"]
    assert faults and [each.issue for each in said.diagnoses] == [each.issue for each in faults]
    hits = {each for each in Category if OfflineJudge().judge([trainer(each)], said).hits}
    assert hits == {each.category for each in faults}


def test_a_model_that_ignores_the_sound_gains_nothing_over_its_control():
    claims = {"a": ["PITCH", "PITCH"], "b": ["BREATH"], "c": ["PITCH", "RHYTHM"]}
    a, *_ = every = [Recording(n, n, claims=list(map(trainer, own))) for n, own in claims.items()]
    deaf = over_all(every, dict.fromkeys(claims, naming("PITCH")))
    assert (deaf.own, deaf.other_reviews) == (0.6, 0.6)
    said = {"a": naming("PITCH"), "b": naming("BREATH"), "c": naming("RHYTHM")}
    hearing = over_all(every, said)
    assert (hearing.own, hearing.other_reviews) == (0.8, 0.1)  # a meets one of c, once in two
    alone = not_listening(a, {"a": said["a"]}, every)
    assert (alone.own_hits, alone.other_hits, alone.swapped) == (2, 0.5, True)
    assert not_listening(a, {"a": said["a"]}, [a]) is over_all([a], said) is None


def test_published_hit_rates_have_their_control_beside_them():
    assert "GPT-Audio 1.5 meets 93.8%" in scorecard("gpt-audio-1.5")[0].notes[0]
    assert "give no hit rate" in scorecard("kimi-audio")[0].notes[0]
    assert "Qwen3-Omni meets" in " ".join(run("bench", "leaderboard").stdout.split())


def test_polish_is_never_submitted(real_take):
    review = coach.review(real_take)
    faults = [each.id for each in review.diagnoses if each.severity != "polish"]
    said = from_review(review)
    assert len(faults) < 5
    assert (
        [each.id for each in said.diagnoses] == [each.target for each in said.corrections] == faults
    )


def test_each_row_gets_a_line_and_a_bad_one_stops_nothing(vcb, tmp_path):
    rows = [
        {"recording_id": HELLO, "response_text": REPLY},
        {"recording_id": "typo"},
        [],
        {"audio_id": "URSing__URSing_NOOO", "response_text": "prose"},
    ]
    path = write_rows(tmp_path / "claims.jsonl", rows)
    done = run("bench", "judge", path, "--release", vcb / "release_sample", "--json")
    good, unknown, broken, empty = map(json.loads, done.stdout.splitlines())
    assert done.exit_code == 1
    assert "categories only" in done.stderr
    assert len(good["diagnoses"]) == 16
    assert any(each["matched"] == ["d1"] for each in good["diagnoses"])
    assert good["corrections"] == []  # only a language model grades advice
    assert (good["not_listening"]["other_hits"], good["not_listening"]["others"]) == (0, 1)
    assert empty["not_listening"]["other_hits"] > empty["not_listening"]["own_hits"] == 0
    shown = run("bench", "judge", path, "--release", vcb / "release_sample").stdout
    assert " ".join(shown.split()).count("come without listening") == 2
    assert "typo" in unknown["error"] and "JSON" in broken["error"]
    assert [each["label"] for each in empty["diagnoses"]] == ["MISS"] * 21


def scripted_judge(call):
    task = json.loads(call.body["messages"][1]["content"])
    rows = [
        {"gt_id": each["id"], "label": "COARSE_HIT", "matched_model_claim_ids": ["d1"]}
        for each in task.get("ground_truth_claims", [])[::-1]
    ] + [
        {"prescription_id": each["id"], "label": "WEAK"}
        for each in task.get("model_prescriptions", [])
    ]
    return Play(json.dumps({"judgments": rows}))


@pytest.fixture
def judged(vcb, tmp_path):
    path = write_rows(tmp_path / "c.jsonl", [{"recording_id": HELLO, "response_text": REPLY}])
    return (
        "bench",
        "judge",
        path,
        "--release",
        vcb / "release_sample",
        "--judge",
        "openai/gpt-oss-120b",
    )


def test_the_language_judge_follows_the_protocol(provider, judged):
    provider.plays["openrouter"] = [Play('{"judgments": []}')]
    provider.script = scripted_judge
    (line,) = lines(*judged)
    first, retry, advice = (call.body for call in provider.received)
    assert {each["label"] for each in line["diagnoses"]} == {"COARSE_HIT"}
    assert line["corrections"][0]["label"] == "WEAK"
    assert (first["model"], first["temperature"], first["reasoning"]) == (
        "openai/gpt-oss-120b",
        0,
        {"effort": "low"},
    )
    assert (first["max_tokens"], retry["max_tokens"], advice["max_completion_tokens"]) == (
        2048,
        4096,
        4096,
    )
    assert not {"temperature", "response_format"} & advice.keys()
    assert "VOCALIZATION" not in json.dumps(first)


def test_a_failing_judge_gives_no_verdict(provider, judged):
    done = run(*judged, "--json")
    assert (done.exit_code, len(provider.received)) == (1, 3)
    assert "3 tries" in json.loads(done.stdout)["error"]
