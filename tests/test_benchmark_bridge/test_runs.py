"""Runs on the sample release, with other clips as its audio: wiring, and no score of any model."""

import csv
import json
import subprocess
import sys
import threading
import time

import pytest

from benchmark_bridge.leaderboard import METRICS
from benchmark_bridge.predictions import FILE_OF
from benchmark_bridge.release import TABLE_SHA256, read_release
from benchmark_bridge.runs.folder import RunFolder
from benchmark_bridge.scorecard import scorecard
from benchmarks.provider import Play
from tests.benchmark_files import copy_tree, rows, write_rows
from tests.command_line import lines, run
from tests.test_benchmark_bridge.test_judges import REPLY, scripted_judge

GPT = ("--model", "gpt-audio-1.5")
ANSWER = {
    "top3_issues": ["BREATH", "PHONATION", "PITCH"],
    "quality_score_0_5": 3,
    "category": "PHONATION",
    "winner": "A",
}


@pytest.fixture(autouse=True)
def answering(provider, home):
    provider.script = lambda _: Play(json.dumps(ANSWER | json.loads(REPLY)))


@pytest.fixture
def start(sample_release, tmp_path):
    return lambda *more, out="run": (
        "bench",
        "run",
        "--release",
        sample_release,
        "--out",
        tmp_path / out,
        *more,
    )


@pytest.fixture
def withheld(sample_release):
    return "--audio", sample_release.parent / "withheld"


def test_the_built_in_coach_from_run_to_export(start, withheld, sample_release, tmp_path):
    (summary,) = lines(*start(*withheld))
    (score,) = lines("bench", "score", tmp_path / "run")
    (export,) = lines("bench", "export", tmp_path / "run")
    assert (summary["pending"], summary["spent_usd"]) == (0, 0)
    unjudged = {name for name, value in score["metrics"].items() if value is None}
    assert unjudged == {"dx_strict", "rx_valid", "e2e"}
    hit, (line,) = score["figures"]["dx_hit"], scorecard("acoustic")[-1].lines
    assert (line.value, line.baselines) == (hit["value"], {"not listening": hit["other_reviews"]})
    assert set(METRICS) < score["metrics"].keys()
    assert not score["comparable"]
    assert (score["figures"]["dx_hit"]["units"], score["unfamiliar"]["dx_hit"]["value"]) == (
        4,
        None,
    )
    assert any("pinned hashes" in problem for problem in export["problems"])

    submission = tmp_path / "run" / "submission"
    (again,) = lines("bench", "score", submission, "--release", sample_release)
    same = [name for name in score["metrics"] if "segment" not in name]
    assert [again["metrics"][name] for name in same] == [score["metrics"][name] for name in same]
    (row,) = csv.DictReader((submission / "leaderboard_row.csv").read_text().splitlines())
    assert (row["status"], row["dx_strict"], row["rx_valid"]) == ("unverified", "N/A", "N/A")
    assert (row["dx_hit"], float(row["by_category"])) == ("N/A", hit["value"])
    assert float(row["by_category_not_listening"]) == hit["other_reviews"]
    judged = lines(
        "bench", "judge", submission / "claims_predictions.jsonl", "--release", sample_release
    )
    assert sum(len(each["diagnoses"]) for each in judged) == 65


def test_a_subset_says_so_and_has_its_own_baselines(start, provider, vcb, tmp_path):
    lines(*start(*GPT))
    (score,) = lines("bench", "score", tmp_path / "run")
    official = {path.read_text().strip() for path in (vcb / "prompts" / "main").iterdir()}
    assert {call.prompt for call in provider.received} < official
    assert (score["metrics"]["direct"], score["metrics"]["score_rank"]) == (None, None)
    assert "side by side 0 of 1 triplets" in " ".join(score["notes"])
    top3 = score["figures"]["top3_macro_f1"]
    assert top3["interval"][0] <= top3["value"] <= top3["interval"][1]
    assert 0 < top3["majority"] < top3["chance"] < 0.6
    hit = score["figures"]["dx_hit"]  # the stand-in says the same of every recording
    assert 0 < hit["value"] == pytest.approx(hit["other_reviews"])
    assert "(by category only)" in run("bench", "score", tmp_path / "run").stdout


def test_a_bad_reply_counts_and_an_unreached_call_waits(start, provider, tmp_path):
    quota = Play(status=429, body={"error": {"code": "insufficient_quota"}})
    provider.plays["openai"] = [Play("I cannot hear."), quota, Play(status=413, body={})]
    command = start(*GPT, "--tasks", "top3", "--workers", "1")
    done = run(*command, "--json")
    assert (done.exit_code, json.loads(done.stdout)["pending"]) == (1, 1)
    assert "pending" in " ".join(lines("bench", "score", tmp_path / "run")[0]["notes"])
    assert lines(*command)[0]["saved"] == 1
    assert len(provider.received) == 5
    assert (
        lines("bench", "score", tmp_path / "run")[0]["figures"]["valid_top3_rate"]["value"] == 0.5
    )


def test_a_call_that_broke_down_is_no_reply(start, provider, tmp_path, monkeypatch):
    path = provider.write_catalogue(tmp_path / "models.toml")
    catalogue = f'{path.read_text()}[models.own]\nroute = "vllm"\n'
    monkeypatch.setenv("VOCAL_COACH_MODELS", str(path))
    command = start("--model", "own", "--tasks", "top3", "--workers", "1", "--json")
    path.write_text(f"{catalogue}timeout_s = 600")
    provider.plays["vllm"] = [Play(status=500, body={})]
    summary = json.loads(run(*command).stdout)
    assert (summary["saved"], summary["failed"], summary["pending"]) == (3, 0, 1)
    path.write_text(f"{catalogue}timeout_s = 0.01")
    provider.script = lambda _: Play(json.dumps(ANSWER), delay_s=0.5)
    done = run(*command)
    assert "did not answer within" in done.stderr and json.loads(done.stdout)["pending"] == 1
    path.write_text(f"{catalogue}timeout_s = 600")
    assert json.loads(run(*command).stdout)["pending"] == 0
    (score,) = lines("bench", "score", tmp_path / "run")
    assert score["figures"]["valid_top3_rate"]["value"] == 1
    lines("bench", "export", tmp_path / "run")
    receipt = json.loads((tmp_path / "run/submission/provenance.json").read_text())
    assert receipt["calls_without_a_reply"] == 2


def test_items_that_always_break_down_hold_up_no_others(start, provider, tmp_path):
    command = start(*GPT, "--tasks", "top3", "--workers", "1")
    provider.plays["openai"] = [Play(status=500, body={}) for _ in range(3)]
    assert json.loads(run(*command, "--json").stdout)["spent_usd"] > 0
    lines(*command)
    asked = [row["id"] for row in rows(tmp_path / "run/replies.jsonl")]
    assert asked[4:] == asked[:3] and asked[3] not in asked[:3]


def test_a_timeout_that_version_0_1_saved_as_a_reply_is_asked_again(start, tmp_path):
    command, log = start(*GPT, "--tasks", "top3", "--limit", "2"), tmp_path / "run/replies.jsonl"
    lines(*command)
    causes = ["GPT did not answer within 300 seconds.", "OpenAI refused the take in moderation."]
    ids = [row["id"] for row in rows(log)]
    write_rows(
        log, [{"task": "top3", "id": i, "error": e} for i, e in zip(ids, causes, strict=True)]
    )
    assert lines(*command)[0]["saved"] == 1
    assert rows(log)[-1]["id"] == ids[0]


def test_a_wrong_key_costs_no_item(start, tmp_path, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-a-wrong-one")
    done = run(*start(*GPT))
    assert (done.exit_code, RunFolder(tmp_path / "run").replies()) == (1, {})
    assert "did not accept the key" in done.stderr and "sk-a-wrong-one" not in done.stderr


def test_a_killed_run_resumes(start, provider, tmp_path):
    gate, log = threading.Event(), tmp_path / "run" / "replies.jsonl"
    provider.plays["openai"] = [Play("PITCH"), Play("RHYTHM"), Play(gate=gate), Play(gate=gate)]
    command = start(*GPT, "--tasks", "top3")
    with subprocess.Popen([sys.executable, "-m", "app", *map(str, command)]) as process:
        # Both held calls must be in flight together, which only concurrent calls can be.
        while len(provider.received) < 4 or not log.exists() or log.read_text().count("\n") < 2:
            assert process.poll() is None
            time.sleep(0.05)
        assert "Another command" in str(run(*command).exception)
        process.kill()
    gate.set()
    saved = log.read_text()
    log.write_text(saved + '{"task": "top3", "id": "URS')
    assert lines(*command)[0]["saved"] == 2
    assert (len(provider.received), len(rows(log))) == (6, 4)
    assert log.read_text().startswith(saved)


def test_changed_settings_or_audio_are_refused(sample_release, tmp_path, provider, real_take):
    release = copy_tree(sample_release, tmp_path / "release")
    command = ("bench", "run", "--release", release, "--out", tmp_path / "run", "--tasks", "top3")
    lines(*command, *GPT, "--limit", "1")
    assert "other settings (" in str(run(*command, "--model", "gemini-3-flash-preview").exception)
    assert lines(*command, *GPT, "--limit", "2")[0]["saved"] == 1
    next(release.rglob("GTSinger*.wav")).write_bytes(real_take.read_bytes())
    assert "the audio of B_GTSinger" in str(run(*command, *GPT).exception)
    assert len(provider.received) == 2


def test_the_cost_is_estimated_and_capped(start, provider):
    (plan,) = lines(*start(*GPT, "--tasks", "top3", "--dry-run"))
    assert "nothing was sent" in str(
        run(*start(*GPT, "--max-cost", plan["estimate_usd"])).exception
    )
    assert provider.received == []
    # The stand-in bills more tokens than the estimate allows for.
    done = run(
        *start(*GPT, "--tasks", "top3", "--workers", "1", "--max-cost", plan["estimate_usd"] * 1.01)
    )
    assert "would pass --max-cost" in done.stderr
    assert 0 < len(provider.received) < 4


@pytest.mark.parametrize(
    ("model", "n_clips"), [("gpt-audio-1.5", 2), ("qwen3.5-omni-plus", 2), ("kimi-audio", 1)]
)
def test_two_takes_go_as_the_model_can_hear_them(start, withheld, provider, model, n_clips):
    assert lines(*start("--model", model, "--tasks", "direct", *withheld))[0]["failed"] == 0
    assert [len(call.clips) for call in provider.received] == [n_clips] * 3
    assert ("Audio B from" in provider.received[0].prompt) == (n_clips == 1)


def test_the_simple_protocol(start, withheld, provider, sample_release, tmp_path):
    prose = "The pitch is flat. Practise slow scales against a piano every day."
    provider.script = lambda call: Play("3.5" if "one number" in call.prompt else prose)
    lines(*start("--model", "covo-audio", "--tasks", "score,claims", "--limit", "1", *withheld))
    lines("bench", "export", tmp_path / "run", "--out", tmp_path / "out")
    assert {row["quality_score_0_5"] for row in rows(tmp_path / "out/score_predictions.jsonl")} == {
        3.5
    }
    (row,) = rows(tmp_path / "out/claims_predictions.jsonl")
    assert row["response_text"] == prose and "own rules" in row["parsed_by"]
    assert row["parsed"]["prescription_claims"][0]["target_diagnosis_id"] == "d1"
    claims = tmp_path / "out/claims_predictions.jsonl"
    (judged,) = lines("bench", "judge", claims, "--release", sample_release)
    assert any(each["matched"] == ["d1"] for each in judged["diagnoses"])


def test_two_runs_are_compared_in_pairs_and_a_paid_judge_is_asked_once(start, provider, tmp_path):
    lines(*start(*GPT, "--tasks", "top3,claims", out="a"))
    lines(*start(*GPT, "--tasks", "top3", "--limit", "3", out="b"))
    provider.script, calls = scripted_judge, len(provider.received)
    for _ in range(2):
        first, _, gap = lines("bench", "score", tmp_path / "a", tmp_path / "b", "--judge", "llm")
        assert len(provider.received) == calls + 8
    assert (first["metrics"]["dx_hit"], first["figures"]["dx_hit"]["other_reviews"]) == (1, None)
    assert first["metrics"]["rx_valid"] == 0 and "not listening earns" in " ".join(first["notes"])
    top3 = gap["difference"]["top3_macro_f1"]
    assert (top3["value"], top3["interval"], top3["units"]) == (0, [0, 0], 3)


def test_unknown_labels_are_counted_and_aliases_are_not(sample_release, tmp_path):
    known = read_release(sample_release).recordings.values()
    given = [{"audio_id": each.audio_id, "top3_issues": ["tone", "vibes", 7]} for each in known]
    write_rows(tmp_path / "top3_predictions.jsonl", given[:2])
    said = " ".join(lines("bench", "score", tmp_path, "--release", sample_release)[0]["notes"])
    assert "Dropped four labels" in said
    assert "'vibes', '7'." in said


def test_a_label_dropped_from_a_raw_reply_is_named(start, provider, tmp_path):
    provider.script = lambda _: Play('{"top3_issues": ["PITCH", "Vibes"]}')
    lines(*start(*GPT, "--tasks", "top3", "--limit", "1"))
    assert "'Vibes'" in " ".join(lines("bench", "score", tmp_path / "run")[0]["notes"])


def test_rows_of_raw_text_score_as_their_parsed_twins_do(sample_release, tmp_path):
    release = read_release(sample_release)
    (triplet,) = release.triplets.values()
    best = triplet.orders[0]
    answers = {
        "top3": [
            ({"audio_id": r.audio_id}, {"top3_issues": r.top3[0][1]})
            for r in release.recordings.values()
            if r.top3
        ],
        "segment": [
            ({"sample_id": s.id}, {"category": s.labels[0]}) for s in release.segments.values()
        ],
        "score": [({"audio_id": name}, {"score": 4 - best.index(name)}) for name in best],
        "direct": [
            ({"pair_id": name}, {"winner": "AB"[best.index(b) < best.index(a)]})
            for name, (a, b) in triplet.pairs.items()
        ],
    }
    for name, form in {"parsed": dict, "raw": lambda a: {"response_text": json.dumps(a)}}.items():
        (tmp_path / name).mkdir()
        for task, given in answers.items():
            write_rows(tmp_path / name / FILE_OF[task], [ids | form(a) for ids, a in given])
    lines("bench", "export", tmp_path / "raw", "--release", sample_release)
    parsed, raw, exported = (
        lines("bench", "score", tmp_path / name, "--release", sample_release)[0]
        for name in ("parsed", "raw", "raw/submission")
    )
    assert raw["metrics"] == parsed["metrics"] == exported["metrics"]
    assert all(
        raw["metrics"][n] > 0.5 for n in ("top3_macro_f1", "segment_match", "score_rank", "direct")
    )
    assert ["raw text" in str(each["notes"]) for each in (raw, exported)] == [True, False]


def test_an_empty_file_and_an_unreadable_row_are_named(sample_release, tmp_path):
    (tmp_path / "top3_predictions.jsonl").touch()
    write_rows(
        tmp_path / "score_predictions.jsonl", [{"audio_id": "URSing__URSing_NOOO", "score": 9}]
    )
    said = " ".join(run("bench", "score", tmp_path, "--release", sample_release).stdout.split())
    assert "top3_predictions.jsonl is empty" in said
    assert "has 1 of 8 rows" in said and "1 of 1 rows hold no full answer" in said


@pytest.mark.parametrize(
    ("setting", "cause"),
    [
        ("", None),
        ("greedy = false", "temperature was the provider's default"),
        ("extra_body = { temperature = 0.7 }", "temperature was 0.7"),
        ('extra_body = { response_format = { type = "json_object" } }', "JSON mode"),
        ('protocol = "simple"', "split into claims by our own rules"),
    ],
)
def test_only_the_official_method_is_called_comparable(
    sample_release, vcb, provider, tmp_path, monkeypatch, setting, cause
):
    """The sample without its made-up rows plays the whole release."""
    root = copy_tree(vcb / "release_sample", copy_tree(sample_release, tmp_path / "release"))
    for name, digest in read_release(root).sha256.items():
        monkeypatch.setitem(TABLE_SHA256, name, digest)
    path = provider.write_catalogue(tmp_path / "models.toml")
    path.write_text(f'{path.read_text()}[models.own]\nroute = "vllm"\n{setting}')
    monkeypatch.setenv("VOCAL_COACH_MODELS", str(path))
    lines("bench", "run", "--model", "own", "--release", root, "--tasks", "top3,claims")
    (exported,) = lines("bench", "export", "own", "--out", tmp_path / "out")
    (row,) = csv.DictReader((tmp_path / "out/leaderboard_row.csv").read_text().splitlines())
    assert row["comparable"] == ("false" if cause else "true")
    assert not cause or (cause in row["notes"] and cause in " ".join(exported["problems"]))


def test_a_rejected_file_is_explained(sample_release, tmp_path):
    write_rows(tmp_path / "top3_predictions.jsonl", [{"audio_id": "URSing__URSing_NOOO"}] * 2)
    error = run("bench", "export", tmp_path, "--release", sample_release).exception
    assert "top3_predictions.jsonl is rejected" in str(error) and "two rows" in str(error)
