"""An added song stays in the journal, with its edits, whatever happens to its takes."""

from dataclasses import replace

import pytest

from coach.audio.decoding import decode_backing
from coach.audio.take import LIFTED
from coach.practice.journal.added_songs import add_song, added_songs, keep_chart, keep_settings
from coach.practice.journal.assignments import save_assignment
from coach.practice.journal.backup import objection
from coach.practice.journal.importing import import_zip
from coach.practice.journal.setup import File, Settings, Setup
from coach.practice.journal.store import Journal
from coach.practice.sing_along.chart_edits import delete_note, move_note
from tests import songs
from tests.journals import everything, flac_holding, zipped
from tests.support import review_of

ORIGIN, PLACE = "ab" * 32, ("Me", "Song")


@pytest.fixture(scope="module")
def review():
    return review_of(songs.sung())


@pytest.fixture
def journal(tmp_path):
    journal = Journal(tmp_path / "journal.sqlite")
    add_song(journal, *PLACE, songs.setup(), ORIGIN)
    return journal


def keep(journal, review, song="Song", mark=b"a", **more):
    return journal.keep(song, review, {}, "", flac_holding(mark), **more)


def test_export_and_import_carry_a_song_with_no_take_and_its_edits(journal, tmp_path):
    edited = delete_note(move_note(songs.chart(), songs.DOUBTED, -2), 0)
    keep_chart(journal, PLACE, edited.to_bytes())
    keep_settings(journal, PLACE, Settings(), Settings(singer_percent=20))
    other = Journal(tmp_path / "other.sqlite")
    assert import_zip(other, zipped(journal)).text == "Imported one song."
    assert import_zip(other, zipped(journal)).text == "Nothing was new."
    assert everything(other) == everything(journal) and added_songs(other) == {PLACE: ORIGIN}
    setup = other.setup(*PLACE)
    assert setup.song().melody.notes == edited.melody().notes
    assert (setup.settings.singer_percent, setup.settings.source) == (20, "backing")
    assert decode_backing(setup.backing.data).choice == LIFTED
    assert len(other.select("SELECT 1 FROM files")) == 2  # no earlier chart is left

    keep_chart(journal, PLACE, delete_note(edited, 0).to_bytes())
    import_zip(other, zipped(journal))
    assert other.setup(*PLACE) == setup and other.setup("Me", "Song (2)") == journal.setup(*PLACE)


def test_no_take_and_no_other_song_replaces_it(journal, review):
    stale = songs.setup(delete_note(songs.chart(), 0))
    for other in (Setup(Settings(tune="twinkle")), Setup(backing=File("b", b"b")), stale):
        journal.delete(keep(journal, review, setup=other))
        assert journal.setup(*PLACE) == songs.setup()
    lower = stale.settings.model_copy(update={"semitones": -2})
    keep(journal, review, setup=replace(stale, settings=lower))
    assert journal.setup(*PLACE) == replace(songs.setup(), settings=lower)
    assert add_song(journal, "me", "SONG", stale, "cd" * 32) == ("Me", "SONG (2)")
    assert added_songs(journal)[PLACE] == ORIGIN


def test_copies_of_it_go_with_their_last_take(journal, review):
    assignment = save_assignment(journal, "Week 1", journal.setup(*PLACE))
    handed_in = keep(journal, review, singer="Ann", assignment=assignment)
    journal.move([misfiled := keep(journal, review)], song="Typo", misfiled=True)
    journal.delete(handed_in, misfiled)
    assert (journal.places(), journal.singers()) == ([PLACE], ["Me"])


@pytest.mark.parametrize("n_takes", [0, 1])
def test_it_is_renamed_deleted_and_brought_back(journal, review, n_takes, tmp_path):
    taken = [keep(journal, review) for _ in range(n_takes)]
    journal.move(taken, song="Ours", songs=[PLACE])
    journal.rename_singer("Me", "Ann")
    assert added_songs(journal) == {("Ann", "Ours"): ORIGIN}
    assert (journal.places(), journal.singers()) == ([("Ann", "Ours")], ["Ann"])
    before, backup = everything(journal), tmp_path / "backup.zip"
    backup.write_bytes(zipped(journal).getvalue())
    removed = journal.delete(songs=journal.places())
    assert not (journal.entries() or journal.singers() or journal.select("SELECT 1 FROM files"))
    assert "one added song" in objection(journal, None, [], [], backup)
    journal.restore(removed)
    assert everything(journal) == before and added_songs(journal) == {("Ann", "Ours"): ORIGIN}
