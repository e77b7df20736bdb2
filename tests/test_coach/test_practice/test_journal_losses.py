"""Nothing in a journal or in its backup is lost, or lands under another name."""

import io
import json
import random
import sqlite3
import zipfile
from contextlib import closing

import numpy as np
import pytest
import soundfile

from coach import CoachError
from coach.practice.classroom.edits import Card, Edits
from coach.practice.journal import database
from coach.practice.journal.damage import check, plays
from coach.practice.journal.importing import import_zip
from coach.practice.journal.setup import File, Setup, SungTo
from coach.practice.journal.store import Journal
from tests.command_line import lines, run
from tests.journals import everything, flac_holding, places, rezipped, zipped
from tests.released import copy_release, format_1
from tests.test_coach.test_practice.test_journal import REVIEW

PAGE_BYTES = 4096


def noise(seed, n_samples=9000):
    samples = np.random.default_rng(seed).uniform(-1, 1, n_samples)
    soundfile.write(file := io.BytesIO(), samples, 8000, format="FLAC")
    return file.getvalue()


def keep(journal, mark, singer="Me", song="Grace", **options):
    sound = flac_holding(mark.encode()) if isinstance(mark, str) else mark
    return journal.keep(song, REVIEW, {"x": 1}, "{}", sound, singer=singer, **options)


def sheet(**edits):
    return {"edits": Edits(**edits).model_dump(mode="json"), "phrases": [], "measured_with": "a"}


def zero_page(journal, holding):
    whole = journal.path.read_bytes()
    start = whole.index(holding) // PAGE_BYTES * PAGE_BYTES
    journal.path.write_bytes(whole[:start] + bytes(PAGE_BYTES) + whole[start + PAGE_BYTES :])


@pytest.fixture
def journal(home):
    return Journal()


@pytest.fixture
def other(tmp_path):
    return Journal(tmp_path / "other" / "journal.sqlite")


@pytest.fixture
def backup(tmp_path):
    return tmp_path / "backup.zip"


def refused(path, *flags):
    before = path.read_bytes()
    done = run("journal", "--export", path, *flags)
    assert (done.exit_code, path.read_bytes()) == (1, before)
    return done.stderr


def test_an_export_replaces_only_an_export_that_it_holds_all_of(journal, backup):
    ann, bob = keep(journal, "a", "Ann"), keep(journal, "b", "Bob")
    journal.edit(ann, sheet(note="Well done"))
    lines("journal", "--export", backup)
    assert backup.stat().st_mode & 0o077 == 0
    keep(journal, "c", "Bob")
    assert len(lines("journal", "--export", backup)) == 3
    assert "would lack: two takes" in refused(backup, "--singer", "Ann")
    journal.edit(ann, sheet())
    assert "would lack: one teacher's note" in refused(backup)
    journal.delete(bob)
    assert len(lines("journal", "--export", backup, "--overwrite")) == 2
    journal.path.unlink()
    assert "would lack: two takes" in refused(backup)


@pytest.mark.parametrize("flags", [[], ["--overwrite"]])
def test_an_export_replaces_no_other_kind_of_file(journal, tmp_path, flags):
    keep(journal, "a")
    with zipfile.ZipFile(tmp_path / "photos.zip", "w") as photos:
        photos.writestr("choir.jpg", "smiles")
    (tmp_path / "take.flac").write_bytes(noise(0))
    (copy := database.copy_path(journal.path)).write_bytes(journal.path.read_bytes())
    for path in (tmp_path / "photos.zip", tmp_path / "take.flac", copy, journal.path):
        assert path.name in refused(path, *flags)
    assert run("journal", "--export", f"{journal.path}-journal", *flags).exit_code == 1


# SQLite notices a zeroed page in the middle of a value, but not its last.
@pytest.mark.parametrize("at", [6000, 10_000, -40])
def test_a_zeroed_page_is_named_left_out_and_mended(journal, backup, tmp_path, at):
    hurt, _ = keep(journal, sound := noise(1), "Ann"), keep(journal, noise(2), "Bob")
    lines("journal", "--export", backup)
    journal.move([hurt], song="Renamed since")
    before = everything(journal)
    zero_page(journal, sound[at:][:32])

    listed = run("journal")
    assert (listed.exit_code, listed.stdout.count("\n")) == (1, 1)
    assert "Damaged: the sound of" in listed.stderr and "Renamed since" in listed.stderr
    assert "would lack: one take" in refused(backup)
    assert "Exported one take" in run("journal", "--export", tmp_path / "new.zip").stderr
    with zipfile.ZipFile(tmp_path / "new.zip") as new:
        assert new.read(f"damaged/{hurt}.flac")[:1000] == sound[:1000]
    elsewhere = import_zip(Journal(tmp_path / "else" / "j.sqlite"), tmp_path / "new.zip")
    assert (elsewhere.added, elsewhere.unreadable) == (1, {hurt})

    assert import_zip(journal, backup).text.startswith("Mended one")
    assert (everything(journal), check(journal)[1]) == (before, [])


def test_any_zeroed_page_of_a_sound_or_its_music_can_be_mended_or_deleted(journal):
    gap = keep(journal, noise(9, 3000))
    keep(journal, noise(1), setup=Setup(backing=File("band.flac", band := noise(3))))
    journal.delete(gap)  # which leaves pages out of order
    keep(journal, sound := noise(2), song="Other", sung_to=SungTo(music := noise(4)))
    before, saved, whole = everything(journal), zipped(journal), journal.path.read_bytes()
    for data in (noise(1), sound, band, music):
        for at in (*range(5000, len(data), PAGE_BYTES), -40):
            journal.path.write_bytes(whole)
            zero_page(journal, data[at:][:16])
            broken = journal.path.read_bytes()
            assert len(check(journal)[1]) == 1
            assert import_zip(journal, saved).mended == 1
            assert everything(journal) == before
            journal.path.write_bytes(broken)
            journal.delete(*journal.ids("Me", "Other" if data in (sound, music) else "Grace"))
            assert [len(each) for each in check(journal)] == [1, 0]


def test_a_changed_byte_in_a_sound_or_a_cut_shows():
    whole, chance = noise(0), random.Random(0)
    assert plays(whole)
    for at in chance.sample(range(200, len(whole)), 40):
        assert not plays(whole[:at])
        assert not plays(
            whole[:at] + bytes([whole[at] ^ chance.randrange(1, 256)]) + whole[at + 1 :]
        )


def test_a_teachers_edits_fill_what_is_empty_and_a_clash_is_said(journal, other):
    card = Card(key="own-0", heading="Stand tall", text="Both feet on the floor.")
    take = keep(journal, "a", "Ann")
    journal.edit(take, sheet(rejected=["scooping"]))
    other.edit(keep(other, "a", "Ann"), sheet(note="Well done", written={card.key: card}))
    assert "Added a teacher's edits to one take" in import_zip(journal, zipped(other)).text
    both = sheet(note="Well done", written={card.key: card}, rejected=["scooping"])
    assert journal.entries()[0].edits == both
    assert import_zip(journal, zipped(other)).text.startswith("Nothing was new")
    other.edit(take, sheet(note="Slower, please"))
    assert "other edits by a teacher on one take" in import_zip(journal, zipped(other)).text
    assert journal.entries()[0].edits == both


def test_another_persons_me_stays_another_person(journal, other):
    keep(journal, "mine")
    keep(other, "hers")
    other.set_range("Me", (60, 80))
    assert "“Me (imported)”" in import_zip(journal, zipped(other)).text
    assert places(journal) == [("Me", "Grace"), ("Me (imported)", "Grace")]
    assert (journal.range_midi("Me"), journal.last_singer()) == (None, "Me")
    journal.rename_singer("Me (imported)", "Ann")
    keep(other, "hers, a week later")
    import_zip(journal, zipped(other))
    assert [singer for singer, _ in places(journal)] == ["Me", "Ann", "Ann"]


def test_my_own_export_comes_back_to_me(journal, other):
    keep(journal, "first")
    import_zip(other, zipped(journal))
    keep(other, "on the other machine")
    import_zip(journal, zipped(other))
    other.path.unlink()
    keep(other, "with none in common")
    import_zip(journal, zipped(other), "Me")
    assert places(journal) == [("Me", "Grace")] * 3


@pytest.mark.parametrize("moment", ["0001-01-01T00:00:00+14:00", "9999-12-31T23:59:59-12:00"])
def test_an_impossible_date_is_refused_and_one_already_taken_is_named(journal, other, moment):
    def dated(files):
        name = next(name for name in files if name.endswith(".json"))
        review = json.loads(files[name])
        review["journal"]["kept_at"] = moment
        return files | {name: json.dumps(review)}

    keep(other, "a")
    with pytest.raises(CoachError, match=r"Nothing was imported.*no date from 1970"):
        import_zip(journal, rezipped(zipped(other), dated))
    keep(journal, "a")
    with closing(sqlite3.connect(journal.path)) as db, db:
        db.execute("UPDATE takes SET kept_at = ?", (moment,))
    assert "Damaged: a take of Grace" in run("journal").stderr


@pytest.mark.parametrize("junk", [b"", b"fLaC" + b"junk" * 99, noise(0)[:9000]], ids=len)
def test_a_sound_of_junk_is_left_out_and_the_command_fails(journal, other, backup, junk):
    keep(other, "a", "Ann")
    keep(other, "b", "Bob")

    def spoilt(files):
        return files | {next(name for name in files if name.endswith(".flac")): junk}

    backup.write_bytes(rezipped(zipped(other), spoilt).getvalue())
    done = run("journal", "--import", backup)
    assert (done.exit_code, places(journal)) == (1, [("Bob", "Grace")])
    assert "Left out, as damaged in the zip: one take" in done.stderr


@pytest.mark.parametrize("folder", ["", "__MACOSX/"])
def test_what_a_mac_adds_to_a_zip_is_passed_over(journal, other, folder):
    def on_a_mac(files):
        parts = (name.rpartition("/") for name in files)
        return files | {
            f"{folder}{head}{slash}._{name}": b"\0\5\26\7" for head, slash, name in parts
        }

    keep(other, "a")
    assert import_zip(journal, rezipped(zipped(other), on_a_mac)).added == 1


@format_1
def test_format_1_is_listed_and_exported_from_a_disk_that_takes_no_writing(
    release, home, missing, backup, monkeypatch
):
    copy_release(release, home, missing)
    connect, before = sqlite3.connect, sorted(home.iterdir())
    monkeypatch.setattr(
        sqlite3, "connect", lambda path, *a, **k: connect(f"file:{path}?mode=ro", *a, uri=True, **k)
    )
    assert [each["singer"] for each in lines("journal")] == ["Me"] * 3
    lines("journal", "--export", backup)
    with pytest.raises(CoachError, match="left as it was"):
        keep(Journal(), "a")
    assert sorted(home.iterdir()) == before
    monkeypatch.undo()
    assert import_zip(Journal(home / "else.sqlite"), backup).added == 3


def test_undo_follows_a_song_and_a_singer_to_their_new_names(journal):
    first, second = keep(journal, "a", "Ann"), keep(journal, "b", "Ann")
    alone = keep(journal, "c", "Ann", "Scale", setup=(setup := Setup(melody=File("s", b"notes"))))
    deleted = [journal.delete(first), journal.delete(alone)]
    journal.move([second], song="Amazing Grace")
    journal.rename_singer("Ann", "Anna")
    for each in reversed(deleted):
        journal.restore(each)
    assert places(journal) == [("Anna", "Amazing Grace")] * 2 + [("Anna", "Scale")]
    assert (journal.singers(), journal.setup("Anna", "Scale")) == (["Anna"], setup)


def test_undo_does_not_follow_a_take_that_was_someone_elses(journal):
    anns, bobs = keep(journal, "a", "Ann"), keep(journal, "b", "Ann")
    removed = journal.delete(anns)
    journal.move([bobs], singer="Bob", misfiled=True)
    journal.restore(removed)
    assert places(journal) == [("Ann", "Grace"), ("Bob", "Grace")]
