"""No output option costs anyone a file."""

import errno
import os
import shutil
import subprocess
import sys
from unittest.mock import Mock

import mido
import pytest

from app.cli.outputs import EAR_REPORT, MIDI, REPORT
from coach import CoachError
from coach.reference.reading import load_melody
from coach.storage import write_whole
from tests.command_line import lines, run

posix = pytest.mark.skipif(os.name != "posix", reason="links and modes")
KILLED = """
import os, sys
from pathlib import Path
from coach.storage import write_whole
def pieces():
    yield bytes(99_999)
    os._exit(9)
if sys.argv[2] == "named":
    vars(os).pop("O_TMPFILE", None)
write_whole(Path(sys.argv[1]), pieces(), private=True)
"""


@pytest.fixture
def melody(tmp_path):
    file = mido.MidiFile()
    track = file.add_track()
    for note in (60, 60, 67, 67, 69, 69, 67):
        track += [mido.Message("note_on", note=note), mido.Message("note_off", note=note, time=480)]
    file.save(tmp_path / "song.mid")
    return tmp_path / "song.mid"


@pytest.mark.parametrize("name", ["song.mid", "mine.html"])
@pytest.mark.parametrize(
    "command", [("review", "--report"), ("transcribe", "--midi"), ("ear-test", "--report")]
)
def test_someones_own_file_is_refused_before_any_work(command, name, melody, synthetic_take):
    (own := melody.with_name(name)).write_bytes(before := melody.read_bytes())
    done = run(command[0], synthetic_take, command[1], own)
    assert (done.exit_code, done.stdout, own.read_bytes()) == (1, "", before)
    assert f"{name} was not overwritten" in done.stderr


def test_a_name_that_cannot_be_written_costs_no_paid_call(synthetic_take, melody, provider):
    done = run("review", synthetic_take, "--model", "gpt-audio-1.5", "--report", melody / "r.html")
    assert (done.exit_code, provider.received) == (1, [])
    assert "song.mid is not a folder" in done.stderr


def test_our_own_output_is_replaced_until_someone_changes_it(tmp_path, melody):
    REPORT.writer(report := tmp_path / "r.html", 0, 1)(b"<!doctype html>last week's")
    REPORT.writer(report, 0, 1)(b"<!doctype html>today's")
    assert report.read_text().startswith("<!doctype html>") and "today's" in report.read_text()
    with pytest.raises(CoachError, match="not marked as this command's ear test"):
        EAR_REPORT.writer(report, 0, 1)
    write = REPORT.writer(report, 0, 1)
    report.write_text(edited := report.read_text() + "<p>Well done</p>")
    with pytest.raises(CoachError, match="changed since"):
        write(b"tomorrow's")
    assert report.read_text() == edited

    for _ in range(2):
        MIDI.writer(heard := tmp_path / "heard.mid", 0, 1)(melody.read_bytes())
    assert load_melody(str(heard), None).notes == load_melody(str(melody), None).notes
    (corrected := mido.MidiFile(heard)).tracks[0][1].note += 1
    corrected.save(heard)
    with pytest.raises(CoachError, match="changed since"):
        MIDI.writer(heard, 0, 1)


def test_a_failed_write_leaves_the_last_report_and_no_scrap(tmp_path, monkeypatch):
    REPORT.writer(report := tmp_path / "report.html", 0, 1)(b"last week's")
    monkeypatch.setattr(os, "fsync", Mock(side_effect=OSError(errno.ENOSPC, "No space left")))
    with pytest.raises(CoachError, match="could not be written: No space left"):
        REPORT.writer(report, 0, 1)(b"today's")
    assert ("last week's" in report.read_text(), list(tmp_path.iterdir())) == (True, [report])


@posix
@pytest.mark.parametrize("mode", [0o600, 0o640])
def test_a_report_keeps_its_link_and_its_permissions(tmp_path, mode):
    (report := tmp_path / f"{'long' * 62}.html").touch(mode)
    (link := tmp_path / "latest.html").symlink_to(report)
    REPORT.writer(link, 0, 1)(b"today's")
    assert (link.is_symlink(), "today's" in report.read_text()) == (True, True)
    assert report.stat().st_mode & 0o777 == mode


@posix
@pytest.mark.parametrize("draft", ["nameless", "named"])
def test_a_kill_leaves_nothing_hidden_and_nothing_for_others_to_read(tmp_path, draft):
    write_whole(backup := tmp_path / "backup.zip", b"whole", private=True)
    assert subprocess.run([sys.executable, "-c", KILLED, backup, draft]).returncode == 9
    assert backup.read_bytes() == b"whole"
    for each in tmp_path.iterdir():
        assert (each.name.startswith("."), each.stat().st_mode & 0o077) == (False, 0)
    if (sys.platform, draft) == ("linux", "nameless"):
        assert list(tmp_path.iterdir()) == [backup]


def test_a_benchmarks_folders_spare_other_and_edited_files(sample_release, provider, tmp_path):
    start = ["bench", "run", "--model", "gpt-audio-1.5", "--release", sample_release, "--yes"]
    start += ["--audio", sample_release.parent / "withheld", "--tasks", "direct", "--limit", 1]
    export = ["bench", "export", tmp_path / "run", "--out"]
    lines(*start, "--out", tmp_path / "run")
    for _ in range(2):
        lines(*export, tmp_path / "ours")
    for command, name in (
        ([*start, "--out"], "run.json"),
        (export, "leaderboard_row.csv"),
        (export, "provenance.json"),
    ):
        own = shutil.copytree(tmp_path / "ours", tmp_path / f"with {name}") / name
        own.write_text('{"by": "hand"}')
        assert name in str(run(*command, own.parent).exception)
        assert own.read_text() == '{"by": "hand"}'
