"""Tries and goals follow their song, and travel in the export."""

import sqlite3
from contextlib import closing
from datetime import UTC, date, datetime

import pytest

from coach import CoachError
from coach.practice.journal.added_songs import add_song
from coach.practice.journal.backup import objection
from coach.practice.journal.importing import import_zip
from coach.practice.journal.practice import (
    begin_song,
    forget_sounds,
    keep_record,
    practised,
    sound_of,
)
from coach.practice.journal.setup import File, Settings, Setup
from coach.practice.journal.store import Journal
from coach.practice.journal.tries import ExerciseTry, Goal, Mark, Try
from tests.journals import everything, flac_holding, rezipped, zipped
from tests.test_coach.test_practice.test_journal import REVIEW

NOW = datetime(2027, 3, 1, 19, tzinfo=UTC)
GOAL = Goal(made_at=NOW, due_on=date(2027, 3, 9))
TRY = Try(made_at=NOW, marks=(Mark(0, 60, "right"), Mark(0.5, 62, "low")), guide="note")
SETUP = Setup(Settings(semitones=-2), File("song.mid", b"tune"))
SOUND = flac_holding(b"her own try")


@pytest.fixture
def journal(tmp_path):
    made = Journal(tmp_path / "journal.sqlite")
    place = begin_song(made, "Me", "Grace", SETUP, GOAL)
    keep_record(made, place, TRY, flac=SOUND)
    keep_record(made, place, ExerciseTry(made_at=NOW, issue="scooping", level=1, passed=None))
    return made


def where(journal):
    return [(each.singer, each.song) for each in practised(journal)[0]]


def keep_take(journal, song="Grace"):
    take = journal.keep(song, REVIEW, {}, "", flac_holding(b"take"))
    for _ in range(2):
        keep_record(journal, ("Me", song), TRY, take=take)
    return take


def test_a_deleted_take_takes_only_its_own_tries_and_a_song_takes_all(journal):
    take = keep_take(journal)
    assert len(where(journal)) == 4
    journal.delete(take)
    assert where(journal) == [("Me", "Grace")] * 3
    before = practised(journal), everything(journal)
    removed = journal.delete(songs=[("Me", "Grace")])
    assert (where(journal), journal.singers()) == ([], [])
    assert b"her own try" not in journal.path.read_bytes()
    with pytest.raises(CoachError, match="song has been deleted"):
        keep_record(journal, ("Me", "Grace"), TRY)
    journal.restore(removed)
    assert (practised(journal), everything(journal)) == before


def test_sounds_can_be_erased_without_the_results(journal):
    forget_sounds(journal, ("Me", "Grace"))
    assert [each.record for each in practised(journal)[0]][1] == TRY
    assert b"her own try" not in journal.path.read_bytes()


@pytest.mark.parametrize("has_take", [False, True])
@pytest.mark.parametrize("name", ["Hymn", "GRACE"])
def test_tries_follow_a_new_name(journal, has_take, name):
    takes = [keep_take(journal)] if has_take else []
    journal.move(takes, song=name, songs=[("Me", "Grace")])
    journal.rename_singer("Me", "Alto")
    assert set(where(journal)) == set(journal.places()) == {("Alto", name)}
    assert journal.setup("Alto", name) == SETUP


def test_a_misfiled_take_leaves_the_songs_other_tries(journal):
    journal.move([keep_take(journal)], song="Other", misfiled=True)
    assert sorted(where(journal)) == [("Me", "Grace")] * 3 + [("Me", "Other")]


def test_an_export_carries_them_once(journal, tmp_path):
    added = add_song(journal, "Me", "Hit", Setup(melody=File("hit", b"chart")), "a" * 64)
    keep_record(journal, added, TRY)
    other = Journal(tmp_path / "other.sqlite")
    assert "what was practised" in import_zip(other, zipped(journal)).text
    assert import_zip(other, zipped(journal)).text == "Nothing was new."
    assert sorted(practised(other)[0], key=str) == sorted(practised(journal)[0], key=str)
    assert everything(other) == everything(journal)
    assert [sound_of(other, each.sound) for each in practised(other)[0] if each.sound] == [SOUND]

    other.move([], song="Hymn", songs=[("Me", "Grace")])
    keep_record(journal, ("Me", "Grace"), TRY)
    import_zip(other, zipped(journal))
    assert where(other).count(("Me", "Hymn")) == 4

    (old := tmp_path / "old.zip").write_bytes(zipped(journal).getvalue())
    journal.delete(songs=[("Me", "Grace")])
    assert "four practice records" in objection(journal, None, [], [], old)


def test_damage_is_named_and_hides_no_other_try(journal, tmp_path):
    cut = rezipped(zipped(journal), lambda files: files | {"practice.jsonl": b'{"id": "a"'})
    with pytest.raises(CoachError, match=r"Nothing was imported. practice.jsonl is damaged"):
        import_zip(Journal(tmp_path / "other.sqlite"), cut)
    with closing(sqlite3.connect(journal.path)) as db, db:
        db.execute("UPDATE practice SET record = '{' WHERE sound NOT NULL")
    found, n_damaged = practised(journal)
    assert (len(found), n_damaged) == (2, 1)
    assert b"Damaged tries were left out: 1." in zipped(journal).getvalue()
