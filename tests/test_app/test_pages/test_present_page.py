from streamlit.testing.v1 import AppTest

from app.state.server_run import server_run
from app.widgets.take_panel import CurrentTake
from benchmarks.provider import Play
from tests.pages import button, review_shown, said, upload
from tests.test_app.test_pages.test_booth import UPLOAD


def test_a_round_asks_another_model_twice_and_a_failed_call_is_no_miss(home, provider):
    code = "from app.pages.present.page import show; show()"
    page = AppTest.from_string(code, default_timeout=90)
    page.query_params["step"] = "answer"
    page.run().selectbox(key="model").select("gpt-audio-1.5").run()
    assert "two paid calls" in said(page) and provider.received == []

    def outcome():
        shown = review_shown(button(page, "Ask this model").click().run())
        return {row["name"]: row["outcome"] for row in shown["answer"]["rows"]}["GPT-Audio 1.5"]

    provider.script = lambda _: Play("", status=400)
    assert outcome() == "No answer."
    assert any("GPT-Audio 1.5 gave no answer" in each.proto.body for each in page.get("html"))
    provider.script = None
    provider.received.clear()
    assert outcome() in ("Missed it.", "Cannot tell.")  # the stand-in says the same of any sound
    assert len(provider.received) == 2

    first = review_shown(page)["answer"]["text"]
    assert review_shown(button(page, "Another round").click().run())["answer"] is None
    assert review_shown(button(page, "Next →").click().run())["answer"]["text"][5:] != first[5:]


def test_the_rooms_turn_neither_shows_nor_erases_the_presenters_take(
    home, provider, synthetic_take, monkeypatch
):
    monkeypatch.setattr(
        server_run().policy, "shared", True
    )  # the harder case: the presenter is a visitor too
    monkeypatch.setattr(server_run().policy, "host_calls_left", 1)
    code = """
import streamlit as st
from app.pages.coach import page as coach_page
from app.pages.present import page as present_page
(present_page if "step" in st.query_params else coach_page).show()"""
    page = button(AppTest.from_string(code, default_timeout=90).run(), "Flat notes").click().run()
    page.selectbox(key="model").select("gpt-audio-1.5").run()
    button(page, "Ask this model").click().run()
    own = page.session_state.visit.states[CurrentTake].key

    page.query_params["step"] = "audience"
    assert review_shown(page.run()) is None
    assert review_shown(upload(page, UPLOAD, "guest.wav", synthetic_take.read_bytes()))
    assert review_shown(button(page, "Next singer").click().run()) is None
    visit = page.session_state.visit
    assert [key for key in visit.take_keys if server_run().takes.get(key)] == [
        visit.states[CurrentTake].key
    ]
    assert len(server_run().takes.with_replies(own)) == 1
