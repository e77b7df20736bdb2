import json
import os
import shutil
import socket

import mido
import pytest

import coach
from benchmarks.provider import Play
from tests.command_line import run, run_process


def test_json_has_one_line_for_each_take_in_order(tmp_path, synthetic_take):
    (tmp_path / "bad.mp3").write_text("not audio")
    done = run_process("review", tmp_path / "bad.mp3", synthetic_take, tmp_path / "gone", "--json")
    bad, good, gone = map(json.loads, done.stdout.splitlines())
    assert done.returncode == 1
    assert bad.keys() == {"take", "error"}
    assert (bad["take"], gone["take"]) == ({"name": "bad.mp3"}, {"name": "gone"})
    assert coach.Review.model_validate(good) == coach.review(synthetic_take)
    assert b"Traceback" not in done.stderr


def test_a_review_imports_nothing_heavy_and_survives_a_windows_code_page(synthetic_take, tmp_path):
    settings = {"PYTHONIOENCODING": "cp437", "PYTHONPROFILEIMPORTTIME": "1"}
    done = run_process("review", synthetic_take, "--report", tmp_path / "r.html", **settings)
    assert done.returncode == 0
    imported = set(done.stderr.decode("cp437").split())
    assert "onnxruntime" in imported and not {"torch", "librosa", "scipy", "streamlit"} & imported
    assert b"1. Flat notes" in done.stdout
    assert done.stdout.count(b"Try this:") == 5
    assert b"not medical advice" in done.stdout


@pytest.mark.skipif(os.name == "nt", reason="Windows allows no such file name")
def test_a_files_name_cannot_drive_the_terminal(tmp_path, synthetic_take):
    done = run("review", shutil.copy(synthetic_take, tmp_path / "\x1b]0;x\x07.wav"), "--end", 6)
    assert done.stdout.startswith("?]0;x?.wav")


def test_start_and_end(synthetic_take):
    done = run("review", synthetic_take, "--start", "5", "--end", "0:15.5", "--json")
    assert json.loads(done.stdout)["take"]["span"] == {"start_s": 5, "end_s": 15.5}
    assert "not a time" in run("review", synthetic_take, "--start", "soon").stderr


def test_each_take_gets_its_own_report(tmp_path, synthetic_take):
    done = run(
        "review",
        synthetic_take,
        synthetic_take,
        "--end",
        6,
        "--report",
        tmp_path / "new" / "r.html",
    )
    assert done.exit_code == 0
    assert sorted(path.name for path in (tmp_path / "new").iterdir()) == ["r-1.html", "r-2.html"]


@pytest.mark.parametrize(("command", "option"), [("review", "--report"), ("transcribe", "--midi")])
def test_an_output_never_overwrites_a_take(tmp_path, synthetic_take, command, option):
    take = shutil.copy(synthetic_take, tmp_path / "take.wav")
    done = run(command, take, option, take, "--json")
    assert done.exit_code == 1
    assert "not overwritten" in done.stderr
    assert "not overwritten" in json.loads(done.stdout)["error"]
    assert take.read_bytes() == synthetic_take.read_bytes()


def test_a_forgotten_file_name_does_not_cost_a_recording(tmp_path, synthetic_take):
    other = shutil.copy(synthetic_take, tmp_path / "other.wav")
    assert run("transcribe", "--midi", other, synthetic_take).exit_code == 1
    assert other.read_bytes() == synthetic_take.read_bytes()


def test_transcribe_prints_json_and_writes_midi(tmp_path, synthetic_take):
    result = json.loads(
        run("transcribe", synthetic_take, "--midi", tmp_path / "t.mid", "--json").stdout
    )
    assert len(result["pitch"]["time_s"]) == len(result["pitch"]["f0_hz"])
    assert result["notes"][0].keys() == {"start_s", "end_s", "pitch_hz"}
    played = [m for m in mido.MidiFile(tmp_path / "t.mid") if m.type == "note_on"]
    assert len(played) == len(result["notes"]) == 28


def test_a_busy_port_is_named():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        done = run_process("app", "--no-browser", "--port", taken.getsockname()[1])
    assert done.returncode == 1
    assert done.stderr.startswith(b"Cannot listen on 127.0.0.1")


def test_models_lists_what_is_ready_and_what_is_lacking(monkeypatch):
    monkeypatch.delenv("OPENAI_API_KEY")
    rows = {row["id"]: row for row in map(json.loads, run("models", "--json").stdout.splitlines())}
    assert len(rows) == 14
    assert (rows["acoustic"]["ready"], rows["gemini-3-flash-preview"]["ready"]) == (True, True)
    assert "OPENAI_API_KEY" in rows["gpt-audio-1.5"]["lacks"]
    assert "vllm serve moonshotai" in run("models").stdout


def test_a_language_model_says_where_the_audio_goes_and_is_marked(synthetic_take, provider):
    done = run("review", synthetic_take, "--model", "mine", "--base-url", provider.url("vllm"))
    assert f"will go to the server at {provider.url('vllm')}" in done.stderr
    assert "Our measurement agrees." in done.stdout
    assert "second opinion" in done.stdout


def test_a_models_failure_is_never_replaced_by_another_coach(synthetic_take, provider):
    provider.plays["openai"] = [Play("I cannot hear audio.")]
    done = run("review", synthetic_take, "--end", 6, "--model", "gpt-audio-1.5", "--json")
    line = json.loads(done.stdout)
    assert (done.exit_code, line["raw_replies"]) == (1, ["I cannot hear audio."])
    assert "diagnoses" not in line
