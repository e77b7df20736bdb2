"""A take outlasts its worker, and a move to another song."""

import pytest
import streamlit as st
from streamlit.testing.v1 import AppTest

from app.jobs import work
from app.jobs.measuring import Recorded
from app.jobs.shares import Share
from app.state.server_run import server_run
from app.widgets.take_panel import CurrentTake
from coach.errors import WorkerLostError
from examples.takes import EXAMPLES
from tests.pages import button, field, review_shown, said, upload
from tests.support import write_wav


@pytest.fixture
def deaths(monkeypatch):
    """Each job takes one from this list, and its worker dies."""
    left, run = [], work.WORKERS.run

    def mortal(*given, **named):
        if left:
            raise WorkerLostError(left.pop())
        return run(*given, **named)

    monkeypatch.setattr(work.WORKERS, "run", mortal)
    return left


@pytest.fixture(scope="module")
def wav(tmp_path_factory):
    path = tmp_path_factory.mktemp("recorded") / "take.wav"
    return write_wav(path, EXAMPLES[0].take().span(0, 6).samples).read_bytes()


def record(page, wav, name):
    states = page.session_state.visit.states
    earlier = states[CurrentTake] if states[CurrentTake].key else None
    states[CurrentTake] = CurrentTake(
        server_run().takes.add(Share(), Recorded(wav, name), len(wav)), earlier=earlier
    )
    return page.run()


def test_a_recording_outlasts_its_workers(new_page, deaths, wav):
    page = new_page().run()
    deaths += ["It died."]
    assert review_shown(record(page, wav, "First"))["take"]["name"] == "First"

    deaths += ["It died."] * 2
    record(page, wav, "Second").run()
    assert "It died. Your take is still here." in said(page) and review_shown(page) is None
    assert len(page.get("audio")) == 1
    button(page, "Review it again").click().run()
    assert review_shown(page)["take"]["name"] == "Second"

    deaths += ["It died."] * 2
    page.selectbox(key="tune").select("five-note-scale").run()
    assert "It died." in said(page)
    button(page, "Review it again").click().run()
    assert "It died." not in said(page) and not page.exception


def test_sing_this_song_puts_the_take_aside_with_its_own_song(new_page, home, monkeypatch, wav):
    page = upload(new_page().run(), "Audio or video file", "kept.wav", wav)
    button(page, "Keep").click().run()
    page.selectbox(key="tune").select("five-note-scale")
    upload(page, "Audio or video file", "unkept.wav", wav)

    monkeypatch.setattr(st, "switch_page", lambda _: None)
    code = "from app.pages.journal.page import show; show()"
    journal = AppTest.from_string(code, default_timeout=90)
    journal.session_state.visit = page.session_state.visit
    button(journal.run(), "Sing this song").click().run()
    assert review_shown(page.run()) is None and page.selectbox(key="tune").value == ""
    assert "“unkept.wav” is put aside" in said(page)

    upload(page, "Audio or video file", "again.wav", wav)
    button(page, "Go back to it").click().run()
    assert review_shown(page)["take"]["name"] == "unkept.wav"
    assert page.selectbox(key="tune").value == "five-note-scale"
    assert field(page, "Song").value != "kept"
    assert "“again.wav” is put aside" in said(page)
    button(page, "Clear it").click().run()
    assert "put aside" not in said(page) and not page.exception
