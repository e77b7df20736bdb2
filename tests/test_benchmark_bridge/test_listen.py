"""MusicListenBench's layout, filled with tones made here: wiring, and no score of any model."""

import base64
import io
import json

import numpy as np
import pytest
import soundfile
from hypothesis import given
from hypothesis import strategies as st

from benchmark_bridge.listen.contestant import letter_of
from benchmark_bridge.scorecard import scorecard, scored_as
from benchmarks.provider import Play
from coach.coaches.catalogue import all_models, find_model
from tests.benchmark_files import rows, write_rows
from tests.command_line import lines, run

QUESTION = "Two tones. Say A if they have one pitch, and B if not."
RATE_HZ = 22_050
N_ITEMS = 12
GPT = "gpt-audio-1.5"


def two_tones(second_hz, hiss):
    time_s = np.arange(RATE_HZ) / RATE_HZ
    first, second = (0.3 * np.sin(2 * np.pi * hz * time_s) for hz in (220, second_hz))
    second += hiss * np.random.default_rng(0).standard_normal(RATE_HZ)
    return np.concatenate([first, np.zeros(RATE_HZ), second])


@pytest.fixture
def data(tmp_path, home):
    """Four items, one of them with tones that differ, each with its FLIP and its STAY."""
    folder, tables = tmp_path / "mlb" / "data", {"": [], "_perturb": []}
    for number, differ in enumerate([False, False, False, True]):
        for ending in ("base", "flip__note_identity", "stay__hiss"):
            part, differs = "_perturb" * (ending != "base"), differ != ("flip" in ending)
            voice = f"Q1_melody/Q1_melody__test__100__{number:06}__{ending}.wav"
            (path := folder / f"audio{part}" / voice).parent.mkdir(parents=True, exist_ok=True)
            soundfile.write(
                path, two_tones(330 if differs else 220, 0.02 * ("hiss" in ending)), RATE_HZ
            )
            turns = [{"from": "human", "value": f"{QUESTION} <audio>"}]
            turns.append({"from": "gpt", "value": "AB"[differs]})
            tables[part].append({"voice": [voice], "conversations": turns})
    for part, items in tables.items():
        (folder / f"eval{part}.json").write_text(json.dumps(items))
    return folder.parent


def listening(call):
    """Answers from the sound that it was sent."""
    wav = base64.b64decode(call.clips[0]["data"].rpartition(",")[2])
    samples, _ = soundfile.read(io.BytesIO(wav))
    first, _, second = (abs(np.fft.rfft(each)).argmax() for each in np.array_split(samples, 3))
    return Play(f"The answer is: {'AB'[int(first != second)]}")


@pytest.fixture
def out(tmp_path):
    return tmp_path / "answers.jsonl"


@pytest.fixture
def start(data, out, provider):
    provider.script = listening
    command = ("bench", "listen", "run", "--data", data, "--out", out)
    return lambda *more, model=GPT: (*command, "--model", model, *more)


@pytest.fixture
def score(data, out):
    return ("bench", "listen", "score", out, "--data", data)


def own_section(model):
    sections = scorecard(scored_as(find_model(*model)))
    return next((each for each in sections if "own run of MusicListen" in each.title), None)


def test_from_run_to_scorecard(start, score, out, provider):
    lines(*start("--base-url", provider.url("vllm"), model="qwen2.5-omni"))
    meta, *answers = rows(out)
    assert {"model", "version", "used_training_split", "date"} < meta["meta"].keys()
    assert meta["meta"]["readout"] == "generated" and "127.0.0.1" not in out.read_text()
    assert len({row["item_id"] for row in answers}) == len(answers) == N_ITEMS
    assert {call.prompt for call in provider.received} == {QUESTION}
    assert rows(out.with_suffix(".replies.jsonl"))[0]["response_text"] == "The answer is: A"
    section = own_section(("qwen2.5-omni", provider.url("vllm")))
    assert [line.shown for line in section.lines] == ["100.0%", "100.0%", "0.0%", "0.0%"]
    assert "not a benchmark score" in " ".join(section.notes)
    assert own_section(("qwen2.5-omni",)) is None  # a copy lends its namesake nothing
    assert lines(*score) == [{"clean": 1, "miss_rate": 0, "false_flip_rate": 0, "acc_fs": 1}]


def test_ignoring_the_sound_scores_half_and_stands_apart_from_the_paper(start, score, provider):
    provider.script = lambda _: Play("A")
    lines(*start(model="kimi-audio"))
    expected = {"clean": 0.75, "miss_rate": 0.75, "false_flip_rate": 0.25, "acc_fs": 0.5}
    assert lines(*score) == [expected]
    assert "Listens: 50.0% (8 items)" in run(*score).stdout
    assert [each.title for each in scorecard("kimi-audio")] == [
        "On VocalCoachBench",
        "Your own run of MusicListenBench",
    ]


def test_every_served_model_is_called_by_its_providers_rules(start, out, provider):
    served = [spec.id for spec in all_models() if spec.abilities.served]
    for model in served:
        assert lines(*start("--limit", 1, model=model))[0]["saved"] == 1, model
        out.unlink()
    assert len(provider.received) == len(served) > 5
    assert not any("response_format" in call.body for call in provider.received)
    assert "answers no questions" in str(run(*start(model="acoustic")).exception)


def test_the_cost_comes_first(start, out, provider):
    done = run(*start("--dry-run"), "--json")
    plan = json.loads(done.stdout)
    # 30 tokens of audio at $32 a million, 70 of text at $2.50, and 5 out at $10.
    assert plan["estimate_usd"] == pytest.approx(N_ITEMS * 0.001185)
    assert "12 calls to make, 0 already saved. Estimated cost: $0.014" in done.stderr
    assert "nothing was sent" in str(run(*start("--max-cost", 0.01)).exception)
    assert (provider.received, out.exists()) == ([], False)


def test_a_failed_call_is_asked_again_and_a_useless_reply_is_not(start, score, out, provider):
    provider.plays["openai"] = [Play("I cannot hear."), Play(status=500, body={})]
    done = run(*start("--workers", 1, "--limit", 4), "--json")
    assert (done.exit_code, json.loads(done.stdout)["pending"]) == (1, 9)
    assert "no answer, which count as wrong: 9" in run(*score).stderr
    assert own_section((GPT,)) is None
    out.write_text(out.read_text() + '{"item_id": "Q1_mel')  # as a kill leaves it
    assert lines(*start("--workers", 1))[0]["saved"] == 9
    assert rows(out)[-1]["item_id"].endswith("000001__base")  # the failure held nothing up
    assert lines(*start())[0]["saved"] == 0
    assert (len(provider.received), len(rows(out))) == (N_ITEMS + 1, N_ITEMS + 1)
    assert lines(*score)[0]["clean"] == 0.75
    assert "neither A nor B, which count as wrong: 1" in " ".join(own_section((GPT,)).notes)


def test_nothing_is_sent_or_overwritten_after_a_refusal(start, data, out, provider):
    out.write_text("my notes")
    assert "not written by" in str(run(*start()).exception)
    assert out.read_text() == "my notes"
    out.unlink()
    lines(*start("--limit", 1))
    saved = out.read_text()
    assert "other settings" in str(run(*start(model="kimi-audio")).exception)
    next(data.rglob("*stay*.wav")).unlink()
    assert "audio of 1 of 11 items is missing" in str(run(*start()).exception)
    assert (len(provider.received), out.read_text()) == (1, saved)


def test_anyones_file_is_scored_by_the_benchmarks_rules(score, out):
    name = "Q1_melody__test__100__000000__{}".format
    given = [(name("base"), " a "), (name("base"), "B"), (name("stay__hiss"), "C"), ("other", "A")]
    write_rows(out, [{"item_id": item, "answer": answer} for item, answer in given] + [[], {}])
    assert lines(*score) == [{"clean": 0.25, "miss_rate": 1, "false_flip_rate": 1, "acc_fs": 0}]
    said = run(*score).stderr
    assert all(
        words in said
        for words in ("lack model", "line 2 repeats", "line 5 is not", "6 has no", "test set: 1")
    )
    write_rows(out, [{"item_id": name("base"), "response_text": "A"}])  # the raw replies' file
    assert "holds no answers" in str(run(*score).exception)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("[", "{", "not a JSON array"),
        ('"Q1_melody/', '"../', "inside its audio folder"),
        ("__base", "__other", "ends in none"),
        ("000001", "000000", "item 2, repeats"),
        ('"A"}', '"C"}', "A or B"),
    ],
)
def test_a_damaged_item_file_is_explained(start, data, old, new, cause):
    path = data / "data" / "eval.json"
    path.write_text(path.read_text().replace(old, new))
    assert cause in str(run(*start()).exception)


@pytest.mark.parametrize(
    ("text", "letter"),
    [
        ("b.", "B"),
        ("The answer is b", "B"),
        ('{"answer": "a"}', "A"),
        ("They differ, so **B**, not A", "B"),
        ("I hear a change, so B", "A"),  # as the benchmark's own parser reads it
        ("<think>A or B?</think><answer>B</answer>", "B"),
        ("Both are alike, but I cannot answer.", None),
    ],
)
def test_a_letter_is_read_from_a_reply(text, letter):
    assert letter_of(text) == letter


@given(st.text("ABab .'\n"))
def test_any_reply_gives_one_of_its_own_letters_or_none(text):
    assert letter_of(text) in {None, *(set(text.upper()) & {"A", "B"})}
