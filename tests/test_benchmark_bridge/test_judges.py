import json

import pytest

import coach
from benchmark_bridge.claimset import Claim, ClaimSet, from_review
from benchmark_bridge.judges.offline import FIT_FILE, OfflineJudge
from benchmark_bridge.labels import HITS
from benchmark_bridge.records import ExpertClaim
from benchmarks.provider import Play
from fitting.judge import fit
from tests.benchmark_files import write_rows
from tests.command_line import lines, run

HELLO = "B_GTSinger__GTSinger_EN-Alto-2_Mixed_Voice_and_Falsetto_Hello_Falsetto_Group"
REPLY = ClaimSet(
    (Claim("d1", "Some notes are off pitch."),),
    (Claim("p1", "Sing slow scales against a piano for five minutes.", target="d1"),),
).to_reply()


@pytest.fixture(params=["embeddings", "vocabulary"])
def judge(request, embedder):
    return OfflineJudge(embedder if request.param == "embeddings" else None)


def label(judge, trainer, *said):
    claims = ClaimSet(tuple(Claim(f"d{n}", text) for n, text in enumerate(said, 1)))
    return (
        judge.judge([ExpertClaim("g", "", "", "", "issue", trainer, ())], claims).diagnoses[0].label
    )


def test_the_shown_figure_is_the_measured_one(vcb, embedder):
    shipped = json.loads(FIT_FILE.read_text())
    assert shipped == {"with_embeddings": fit(embedder), "vocabulary_only": fit(None)}
    assert shipped["with_embeddings"]["kappa"] >= 0.5
    assert "129 verdicts" in OfflineJudge(embedder).caveat


@pytest.mark.parametrize(
    ("trainer", "said", "expected"),
    [
        ("The high notes are flat.", "You sing under pitch.", "STRICT_HIT"),
        ("The high notes are flat.", "The high notes are sharp.", "CONTRADICT"),
        ("Pitch tends to sag flat overall.", "The pitch is consistently sharp.", "CONTRADICT"),
        ("The tone is breathy.", "The tone is pressed and squeezed.", "CONTRADICT"),
        ("The tone is breathy.", "The tone is not breathy.", "CONTRADICT"),
        ("You rush the chorus.", "The tempo drags.", "CONTRADICT"),
        ("Diction is poor.", "The diction is clear and precise.", "CONTRADICT"),
        ("It sounds monotonous and flat.", "Several notes are sharp.", "MISS"),
        ("Pitch generally sounds off.", "The pitch wavers on long notes.", "COARSE_HIT"),
        ("Pitch generally sounds off.", "The singing could be improved in several ways.", "MISS"),
        ("Pitch generally sounds off.", "Consonants are swallowed.", "MISS"),
        (
            "Breath runs short.",
            "Work is needed on pitch, rhythm, diction, breath and tone.",
            "MISS",
        ),
    ],
)
def test_verdicts(judge, trainer, said, expected):
    assert label(judge, trainer, said) == expected


def test_our_wording_earns_what_a_paraphrase_earns(judge, synthetic_take, vcb):
    ours = from_review(coach.review(synthetic_take)).diagnoses[0].text
    rows = json.loads((vcb / "showcase.json").read_text("utf-8"))["showcase"]
    issues = [c["text"] for each in rows for c in each["claims"] if c["claim_type"] == "issue"]
    own, plain = (
        sum(label(judge, issue, text) in HITS for issue in issues)
        for text in (ours, "The singer's pitch is a little flat on some of the longer notes.")
    )
    assert 0 < own <= plain


def test_polish_is_never_submitted(real_take):
    review = coach.review(real_take)
    faults = [each.id for each in review.diagnoses if each.severity != "polish"]
    said = from_review(review)
    assert len(faults) < 5
    assert (
        [each.id for each in said.diagnoses] == [each.target for each in said.corrections] == faults
    )


@pytest.mark.parametrize(
    ("advice", "target", "expected"),
    [
        ("Sing slow scales against a piano for five minutes.", "d1", "VALID"),
        ("Hum the pitch softly five times, and never force the voice.", "d1", "VALID"),
        ("Work on pitch.", "d1", "WEAK"),
        ("Sing slow scales against a piano for five minutes.", None, "INVALID"),
        ("Say tongue twisters slowly for five minutes each day.", "d1", "INVALID"),
        ("Push through the pain until you reach the pitch.", "d1", "VOCALLY_INAPPROPRIATE"),
    ],
)
def test_grades(judge, advice, target, expected):
    said = ClaimSet((Claim("d1", "The pitch is flat."),), (Claim("p1", advice, target=target),))
    assert judge.judge([], said).corrections[0].label == expected


def test_each_row_gets_a_line_and_a_bad_one_stops_nothing(vcb, tmp_path, embedder):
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
    assert "kappa" in done.stderr
    assert len(good["diagnoses"]) == 16
    assert any(each["matched"] == ["d1"] for each in good["diagnoses"])
    assert (good["corrections"][0]["id"], good["corrections"][0]["label"]) == ("p1", "VALID")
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
