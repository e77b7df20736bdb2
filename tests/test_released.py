"""All that a release offered or stored still works. Its pages are tested in the browser."""

import base64
import inspect
import io
import json
import sqlite3
import zipfile
from contextlib import closing
from unittest.mock import Mock

import mido
import pytest
import soundfile
from typer.main import get_command

import coach
from app.cli import cli
from benchmark_bridge.download import DEMO_COMMIT
from benchmark_bridge.library import open_library
from benchmark_bridge.runs.folder import RunFolder
from coach.practice.classroom.book import row_of
from coach.practice.journal.assignments import all_assignments, assignment_setup
from coach.practice.journal.damage import check
from coach.practice.journal.store import Journal
from examples.takes import EXAMPLES
from tests.benchmark_files import rows, write_rows
from tests.command_line import lines, run
from tests.journals import everything, zipped
from tests.released import copy_release, each_release, holds, read_json, releases_with
from tests.support import write_wav
from visualizers.comparison import build_comparison_view, open_comparison
from visualizers.student_page import student_view
from visualizers.view import Tracks, build_view


@pytest.fixture
def stored(release, home, missing):
    """VOCAL_COACH_HOME, as that release left it."""
    return copy_release(release, home, missing)


@pytest.fixture
def interface(stored):
    return read_json(stored / "interface.json")


@pytest.fixture(scope="module")
def take(tmp_path_factory):
    samples = EXAMPLES[0].take().span(0, 9).samples
    return write_wav(tmp_path_factory.mktemp("released") / "take.wav", samples)


@pytest.fixture
def duet(tmp_path):
    """The opening of Twinkle in F sharp, beside a bass."""
    file = mido.MidiFile()
    for name, notes in (("Bass", [42] * 7), ("Tune", [66, 66, 73, 73, 75, 75, 73])):
        track = file.add_track(name)
        for note in notes:
            track.append(mido.Message("note_on", note=note))
            track.append(mido.Message("note_off", note=note, time=480))
    file.save(tmp_path / "duet.mid")
    return tmp_path / "duet.mid"


@each_release
def test_each_stored_file_has_a_test_here(stored):
    tested = {"interface.json", "commands.json", "journal.sqlite", "export.zip", "review.json"}
    tested |= {"comparison.json", "runs", "benchmark.json"}
    assert {each.name for each in stored.iterdir()} <= tested


@each_release
def test_each_command_has_its_flags(stored):
    listed = stored / "commands.json"
    commands = read_json(listed if listed.exists() else stored / "interface.json")
    for words, flags in commands.get("commands", commands).items():
        command = get_command(cli)
        for word in words.split():
            command = command.commands[word]
        assert set(flags) <= {flag for each in command.params for flag in each.opts}, words
        assert run(*words.split(), "--help").exit_code == 0


@releases_with("interface.json")
def test_each_name_argument_and_field(interface):
    assert set(interface["names"]) <= set(coach.__all__) <= set(dir(coach))
    arguments = inspect.signature(coach.review).parameters
    assert set(interface["review_arguments"]) <= set(arguments)
    assert [name for name, each in arguments.items() if each.default is each.empty] == ["path"]
    for name, fields in interface["fields"].items():
        schema = getattr(coach, name).model_json_schema(mode="serialization")
        assert set(fields) <= set(schema["properties"]), name


def test_the_arguments_and_flags_of_a_review_take_effect_alike(take, duet, tmp_path):
    options = {"style": "pop", "strictness": "strict", "part": "Tune", "reference": duet}
    review = coach.review(
        take, start_s=0.1, end_s=8, on_purpose=["flat_notes"], same_key=True, **options
    )
    assert (review.style, review.strictness) == ("pop", "strict")
    assert (review.take.span.start_s, review.take.span.end_s) == (0.1, 8)
    assert list(review.on_purpose) == ["flat_notes"]
    assert (review.melody.reference, "Tune" in review.melody.part) == ("duet.mid", True)
    flags = [each for name, value in options.items() for each in (f"--{name}", value)]
    flags += ["--start", 0.1, "--end", 8, "--on-purpose", "flat_notes", "--same-key"]
    (line,) = lines("review", take, *flags, "--report", tmp_path / "report.html")
    assert coach.Review.model_validate(line) == review
    assert "take.wav" in (tmp_path / "report.html").read_text("utf-8")
    with pytest.raises(coach.CoachError, match=r"gone\.txt"):
        coach.review(take, lyrics=tmp_path / "gone.txt")


def test_a_model_of_ones_own_with_its_key(take, provider, monkeypatch):
    monkeypatch.setenv("VOCAL_COACH_API_KEY", "own-key")
    url = provider.url("vllm")
    review = coach.review(take, model="mine", base_url=url, windows=2, with_measurements=True)
    assert (review.model, bool(review.given_measurements)) == ("mine", True)
    assert provider.received[0].headers["authorization"] == "Bearer own-key"


def test_the_other_commands_on_takes(take, duet, tmp_path):
    (heard,) = lines("transcribe", take, "--midi", tmp_path / "heard.mid")
    assert heard["notes"] and mido.MidiFile(tmp_path / "heard.mid").length > 5
    melody = ["--reference", duet, "--part", "Tune"]
    (free,), (bound,) = (lines("grade", take, *melody, *flag) for flag in ([], ["--same-key"]))
    assert free["score"] > bound["score"]
    assert [each["rank"] for each in lines("rank", take, take, *melody, "--yes")] == [1, 1]
    assert run("--version").stdout.count(".") == 2
    assert len(lines("bench", "leaderboard")) > 10


@pytest.mark.parametrize("command", [[], ["app"]])
def test_the_servers_flags_reach_it(command, take, duet, monkeypatch):
    monkeypatch.setattr("app.server.start.serve", serve := Mock())
    flags = ["--host", "::1", "--port", 9, "--no-browser", "--allow-host-keys", 7, "--booth"]
    assert run(*command, *flags, "--tls-cert", take, "--tls-key", duet).exit_code == 0
    released = {"open_browser": False, "host_calls": 7, "booth": True, "tls": (take, duet)}
    assert serve.call_args.args == ("::1", 9)
    assert serve.call_args.kwargs.items() >= released.items()


def test_the_flags_of_a_benchmark_run(sample_release, provider, tmp_path):
    flags = ["--model", "gpt-audio-1.5", "--release", sample_release, "--out", tmp_path / "run"]
    flags += ["--audio", sample_release.parent / "withheld", "--tasks", "direct", "--limit", 1]
    (planned,) = lines("bench", "run", *flags, "--dry-run")
    assert (planned["calls"], provider.received) == (3, [])
    assert "--max-cost" in str(run("bench", "run", *flags, "--max-cost", 0).exception)
    (done,) = lines("bench", "run", *flags, "--workers", 2, "--yes")
    assert (done["folder"], done["saved"]) == (str(tmp_path / "run"), 3)


@releases_with("interface.json")
def test_each_variable_has_a_test_here(interface):
    tested = {"API_KEY", "GITHUB_MIRROR", "HOME", "MODELS", "RELEASE", "WHISPER"}
    assert set(interface["environment"]) <= {f"VOCAL_COACH_{name}" for name in tested}


def test_the_models_variable(provider, tmp_path, monkeypatch):
    (path := provider.write_catalogue(tmp_path / "own.toml")).write_text(
        f'{path.read_text()}[models.own]\nroute = "openai"'
    )
    monkeypatch.setenv("VOCAL_COACH_MODELS", str(path))
    assert "own" in [model["id"] for model in lines("models")]


def test_the_mirror_release_and_whisper_variables(home, mirror, vcb, tmp_path, monkeypatch):
    (whisper := tmp_path / "my-whisper").mkdir()
    (whisper / "model.safetensors").touch()
    monkeypatch.setenv("VOCAL_COACH_WHISPER", str(whisper))
    monkeypatch.setenv("VOCAL_COACH_RELEASE", str(vcb / "release_sample"))
    monkeypatch.setenv("VOCAL_COACH_GITHUB_MIRROR", f"{mirror.url}/elsewhere")
    monkeypatch.setattr("benchmark_bridge.embedding.get_embedder", lambda: None)
    said = " ".join(run("prepare", "--lyrics").stdout.split())
    assert "The annotations: ready" in said and "Whisper: ready" in said
    assert f"/elsewhere/Hayeonbang/VocalCoachBench/{DEMO_COMMIT}/data.js" in mirror.asked
    (whisper / "model.safetensors").unlink()
    assert "Whisper: not ready" in " ".join(run("prepare", "--lyrics").stdout.split())


@each_release
def test_a_saved_review(stored):
    review = coach.Review.model_validate_json((stored / "review.json").read_bytes())
    assert holds(review.model_dump(mode="json"), read_json(stored / "review.json"))


@releases_with("comparison.json")
def test_a_saved_comparison(stored):
    old = read_json(stored / "comparison.json")
    comparison, mp3 = open_comparison((stored / "comparison.json").read_bytes())
    assert mp3 == base64.b64decode(old.pop("sound_mp3"))
    assert holds(comparison.model_dump(mode="json"), old)
    columns = build_comparison_view(comparison, None, None)["columns"]
    assert [bool(each["cards"]) for each in columns] == [bool(e["review"]) for e in old["entries"]]


@each_release
def test_the_journal_in_the_home_folder(stored):
    with closing(sqlite3.connect(stored / "journal.sqlite")) as db:
        query = "SELECT id, song, review, measures, tracks, flac FROM takes ORDER BY kept_at"
        old = db.execute(query).fetchall()
    journal = Journal()
    assert old
    for entry, (name, song, review, measures, tracks, flac) in zip(
        journal.entries(), old, strict=True
    ):
        assert (entry.id, entry.song) == (name, song)
        assert holds(entry.review.model_dump(mode="json"), json.loads(review))
        assert sorted(entry.measures.values()) == sorted(json.loads(measures).values())
        assert journal.sound(name) == (tracks, flac)
        assert len(soundfile.read(io.BytesIO(flac))[0]) > 0
        view = build_view(Tracks.model_validate_json(tracks), entry.review)
        assert len(view["cards"]) == len(entry.review.diagnoses)
    assert check(journal) == (journal.entries(), [])
    names = zipfile.ZipFile(zipped(journal)).namelist()
    assert sum(name.endswith(".flac") for name in names) == len(old)


@releases_with("export.zip")
def test_singers_songs_assignments_and_a_teachers_edits(stored):
    """Each stored value, as the journal gives it."""
    with closing(sqlite3.connect(stored / "journal.sqlite")) as db:
        singers, songs, lessons, filed, files = (
            db.execute(f"SELECT * FROM {table}").fetchall()
            for table in ("singers", "songs", "assignments", "filed", "files")
        )
    journal, files = Journal(), dict(files)
    entries = {each.id: each for each in journal.entries()}
    assignments = {each.id: each for each in all_assignments(journal)}

    def assert_set_up(setup, settings, melody_name, melody, backing_name, backing):
        assert holds(setup.settings.model_dump(mode="json"), json.loads(settings))
        assert [each and (each.name, each.data) for each in (setup.melody, setup.backing)] == [
            melody and (melody_name, files[melody]),
            backing and (backing_name, files[backing]),
        ]
        assert setup.song().melody.notes

    assert all((singers, songs, lessons, filed, files))
    for name, low, high in singers:
        assert journal.range_midi(name) == (low and (low, high))
    for singer, name, *setup in songs:
        assert_set_up(journal.setup(singer, name), *setup)
    for key, name, made_at, *setup in lessons:
        assert (assignments[key].name, assignments[key].made_at.isoformat()) == (name, made_at)
        assert_set_up(assignment_setup(journal, key), *setup)
    for take, singer, song, assignment, edits, sung_to, semitones, in_step in filed:
        entry, music = entries[take], journal.sung_to(take, own_only=True)
        assert (entry.singer, entry.song, entry.assignment) == (singer, song, assignment)
        played = music and (music.flac, music.semitones, music.in_step)
        assert played == (sung_to and (files[sung_to], semitones, in_step))
        if edits:
            row, hers = row_of(entry), json.loads(edits)["edits"]
            assert holds(row.edits.model_dump(mode="json"), hers) and row.phrases
            tracks = Tracks.model_validate_json(journal.sound(take)[0])
            shown = json.dumps(student_view(tracks, row, song), ensure_ascii=False)
            assert all(card["text"] in shown for card in hers["written"].values())
            assert hers["note"] in shown


@releases_with("export.zip")
def test_an_export_imports_as_the_journal_that_it_was_made_from(stored, tmp_path, monkeypatch):
    original, export = Journal(), stored / "export.zip"
    assert "Nothing was new" in run("journal", "--import", export).stderr
    monkeypatch.setenv("VOCAL_COACH_HOME", str(tmp_path / "new machine"))
    assert len(lines("journal", "--import", export)) == len(original.entries())
    assert everything(Journal()) == everything(original)
    lines("journal", "--export", export)  # a release's backup is ours to bring up to date


@releases_with("runs")
def test_a_benchmark_run_and_its_setting(stored, vcb, embedder, tmp_path, monkeypatch):
    # The stored path is relative to a checkout beside the shared data.
    (tmp_path / "shared").symlink_to(vcb.parent, target_is_directory=True)
    monkeypatch.chdir(stored)
    assert open_library().release.root.resolve() == (vcb / "release_sample").resolve()
    folder = RunFolder(stored / "runs" / "acoustic")
    assert holds(folder.manifest().model_dump(mode="json"), read_json(folder.path / "run.json"))
    replies = folder.replies()
    assert all(holds(replies[r["task"], r["id"]].model_dump(), r) for r in rows(folder.log))
    (scored,) = lines("bench", "score", "acoustic", "--judge", "offline")
    assert scored["model"] == "acoustic" and scored["figures"]
    (exported,) = lines("bench", "export", "acoustic", "--out", tmp_path / "out")
    claims = next((tmp_path / "out").glob("*claims*.jsonl"))
    assert exported["folder"] == str(tmp_path / "out")
    first = write_rows(tmp_path / "first.jsonl", rows(claims)[:1])
    assert lines("bench", "judge", first)[0]["judge"].startswith("offline")
