import sqlite3
from contextlib import closing

import pytest
from streamlit.testing.v1 import AppTest

from coach.practice.journal import Journal
from tests.pages import button, field, review_shown, said
from tests.released import copy_release, each_release


def test_a_corrected_name_is_kept_and_the_next_take_is_not_offered_it(new_page, home):
    page = button(new_page().run(), "Flat notes").click().run()
    for name in ("Twinkel", "twinkle", "Twinkle"):
        field(page, "Song").input(name)
        button(page, "Keep").click().run()
        assert [entry.song for entry in Journal().entries()] == [name]
    button(page, "Scooping").click().run()
    assert field(page, "Song").value == "Synthetic example: scooping"


@each_release
@pytest.mark.parametrize("column", ["review", "tracks"])
def test_a_damaged_take_is_named_and_can_be_deleted(release, column, home, missing):
    copy_release(release, home, missing)
    *others, last = Journal().entries()
    with closing(sqlite3.connect(Journal().path)) as db, db:
        db.execute(f"UPDATE takes SET {column} = '!' || {column} WHERE id = ?", (last.id,))
    code = "from app.views import journal_page; journal_page.show()"
    page = AppTest.from_string(code, default_timeout=90).run()
    assert not page.exception
    assert "is damaged" in said(page)
    assert any(f"of {last.song}" in e.value and "cannot be" in e.value for e in page.text)
    button(page, "Yes, delete it").click().run()
    entries, damaged = Journal().read()
    assert [(e.id, e.review) for e in entries] == [(e.id, e.review) for e in others]
    assert (damaged, "is damaged" in said(page)) == ([], False)
    assert review_shown(page)["cards"]


@each_release
def test_a_releases_takes_are_measured_again_before_they_are_plotted(release, home, missing):
    copy_release(release, home, missing)
    before = Journal().entries()
    code = "from app.views import journal_page; journal_page.show()"
    page = AppTest.from_string(code, default_timeout=90).run()
    assert not page.exception
    assert [each.value for each in page.header] == ["Tonight", "Progress", "Takes"]
    shown = [
        pair
        for pair in zip(before, Journal().entries(), strict=True)
        if pair[0].song == before[-1].song
    ]
    for old, new in shown:
        assert new.review == old.review
        assert new.measures["earlier.score.acoustic"] == old.measures["score.acoustic"]
        assert new.measures["score.acoustic"] != old.measures["score.acoustic"]
