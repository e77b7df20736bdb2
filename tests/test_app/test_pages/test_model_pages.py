"""Keys, added models, waiting and paid replies, through the real pages with no browser."""

import json
import threading
from contextlib import contextmanager

import pytest
import streamlit as st
from streamlit.testing.v1 import AppTest

from app.jobs.reviews import Question
from app.jobs.shares import Share
from app.jobs.take_store import TakeStore
from app.state import added_models, visits
from app.state.server_run import server_run
from app.widgets import model_calls
from app.widgets.take_panel import CurrentTake
from benchmarks.provider import KEYS, Play
from coach.coaches import Options
from coach.coaches.catalogue import find_model
from examples.takes import EXAMPLES
from tests.pages import button, field, review_shown, said, upload
from tests.support import write_wav

GPT, GEMINI, KEY = "gpt-audio-1.5", "gemini-3-flash-preview", KEYS["OPENAI_API_KEY"]
PICKERS = """
import streamlit as st
from app.widgets import model_picker
from app.state.visit import state
from coach.coaches.catalogue import find_model

choice = state(model_picker.ModelChoice)
model_picker.choose_several("Models", choice, "compared")
for _ in range(2):
    model_picker.set_up([find_model("gpt-audio-1.5")] * st.session_state.get("twice", 0))
"""


def open_page(code):
    st.cache_data.clear()
    return AppTest.from_string(code, default_timeout=90).run()


def labels(page):
    return [each.label for each in page.button]


def submit(page, form, label, **parts):
    for part, text in parts.items():
        page.text_input(key=f"{form}_{part}").input(text)
    return button(page, label).click().run()


@pytest.fixture(scope="module")
def wavs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("short")
    takes = (each.take().span(0, 9).samples for each in EXAMPLES[:2])
    return [write_wav(folder / f"{n}.wav", take).read_bytes() for n, take in enumerate(takes)]


def bring(page, wavs, index):
    return upload(page, "Audio or video file", f"take {index}.wav", wavs[index])


@pytest.fixture
def compare(wavs):
    def start(*models):
        page = bring(
            open_page("from app.pages.compare.page import show; show()"),
            wavs,
            0,
        )
        return page.multiselect(key="compared").set_value(models).run()

    return start


def test_the_keys_can_be_drawn_twice_and_one_is_replaced_alone(monkeypatch):
    monkeypatch.delenv("GEMINI_API_KEY")
    page = open_page(PICKERS)
    page.session_state.twice = 1
    page.multiselect(key="compared").set_value([GEMINI]).run()
    field(page, r"Key for GEMINI\_API\_KEY").input("first").run()
    for key in ("wrong", "right"):  # over the one in the environment too
        field(page, r"New key for OPENAI\_API\_KEY").input(key).run()
    (own,) = page.session_state.visit.brief_states.values()
    assert (list(own.keys.values()), list(page.exception)) == (["first", "right"], [])
    assert {each.value for each in page.text_input} == {""}


def test_a_server_that_wants_a_key_is_given_a_field_and_is_checked_again(provider):
    provider.plays["models"] = [Play(status=401, body={})]
    page = open_page(PICKERS).multiselect(key="compared").set_value(["kimi-audio"]).run()
    assert "checks again" in page.caption[-1].value
    assert "did not accept" in said(field(page, "Key for 127.0.0.1").input("wrong").run())
    provider.plays.clear()
    provider.served_models.append(find_model("kimi-audio").model)
    assert said(field(page, "Key for 127.0.0.1").input("right").run()) == ""


def test_an_added_model_is_chosen_kept_without_its_key_edited_and_removed(provider, home):
    url, path = provider.url("vllm"), home / "added-models.json"
    page = open_page(PICKERS)
    page.multiselect(key="compared").set_value(["acoustic", GPT, GEMINI, "r1-aqa"]).run()
    submit(page, "own", "Add", name="mine", url=url, key="a-long-secret")
    (mine,) = added_models.usable()
    assert page.multiselect(key="compared").value == ["acoustic", GPT, GEMINI, mine]
    assert json.loads(path.read_text())["models"] == [{"model": "mine", "base_url": url}]

    page = open_page(PICKERS).multiselect(key="compared").set_value([mine]).run()
    submit(page, f"edit mine {url}", "Save", name="better")
    assert page.multiselect(key="compared").value == [mine.replace("mine", "better")]
    button(page, "Remove").click().run()
    assert (page.multiselect(key="compared").value, added_models.read()) == ([], [])


@pytest.mark.parametrize(
    ("parts", "cause"),
    [
        ({"name": "olama:gemma4"}, "The routes are openai"),
        ({"name": " "}, "Give the model's name"),
        ({"name": "a", "url": "http://127.0.0.1/v1?key=a-long-secret"}, "no password or query"),
        ({"name": "a", "url": "http://127.0.0.1/a-long-secret", "key": "a-long-secret"}, "the key"),
    ],
)
def test_a_refused_model_names_the_cause_and_stays_in_the_form(home, parts, cause):
    page = submit(open_page(PICKERS), "own", "Add", **parts)
    assert cause in said(page)
    assert (page.text_input(key="own_name").value, home.exists()) == (parts["name"], False)


def test_a_model_is_tried_as_it_is_added_and_may_be_kept_all_the_same(provider, home):
    provider.plays["vllm"], provider.served_models[:] = [Play(status=404, body={})], ["mine"]
    page = submit(open_page(PICKERS), "own", "Add", name="mien", url=provider.url("vllm"))
    assert "no model “mien”. It has mine." in said(page)
    assert added_models.read() == []
    button(page, "Add it anyway").click().run()
    assert ([each.model for each in added_models.read()], len(provider.received)) == (["mien"], 1)


def test_a_stopped_server_holds_up_no_comparison_and_joins_it_later(compare, provider):
    def columns():
        return [(each["name"], len(each["cards"])) for each in review_shown(page)["columns"]]

    page = compare("acoustic", "kimi-audio", GPT)
    assert "left out for now: Kimi-Audio" in said(page)
    assert not button(page, "Compare").disabled
    button(page, "Compare").click().run()
    assert columns() == [("Built-in coach", 5), ("GPT-Audio 1.5", 5)]
    provider.served_models.append(find_model("kimi-audio").model)
    st.cache_data.clear()
    button(page.run(), "Compare").click().run()
    assert (columns()[1], len(provider.received)) == (("Kimi-Audio", 5), 2)


def test_visitors_neither_see_nor_change_the_hosts_models(home, monkeypatch):
    added_models.change(None, added_models.Added(model="ollama:private"))
    assert "private" in str(open_page(PICKERS).multiselect[0].options)
    monkeypatch.setattr(server_run().policy, "shared", True)
    page = open_page(PICKERS)
    assert "private" not in str(page.multiselect[0].options)
    assert (labels(page), list(page.text_input)) == ([], [])


def test_a_damaged_list_or_a_lost_folder_breaks_no_page(home):
    added_models.change(None, added_models.Added(model=str(home / "gone")))
    page = open_page(PICKERS)
    assert "There is no model" in said(page)
    (home / "added-models.json").write_text("{")
    assert "is damaged" in said(button(page, "Remove").click().run())
    assert ((home / "added-models.json").read_text(), list(page.exception)) == ("{", [])


def test_paid_replies_outlast_another_take_until_theirs_is_cleared(compare, wavs, provider):
    page = button(compare("acoustic", GPT), "Compare").click().run()
    paid, key = review_shown(page), page.session_state.visit.states[CurrentTake].key
    assert review_shown(bring(page, wavs, 1)) is None
    assert review_shown(button(page, "Go back").click().run()) == paid
    assert review_shown(bring(page, wavs, 0)) == paid  # the same file, brought again
    assert len(provider.received) == 1
    button(page, "Clear this take").click().run()
    assert (server_run().takes.get(key), "Go back" in labels(page)) == (None, False)


def test_blind_offers_a_way_on_when_models_fail(compare, provider):
    provider.script = lambda _: Play(status=400, body={"error": {"message": "No"}})
    page = compare(GPT, GEMINI).toggle(key="blind").set_value(True).run()
    view = review_shown(button(page, "Compare").click().run())
    assert ["rejected" in column["error"] for column in view["columns"]] == [True] * 2

    provider.plays["openai"] = [Play()]
    assert review_shown(button(page, "Ask the failed ones again").click().run())["blind"]
    assert "One model gave no review" in said(page)
    assert "Gemini" not in said(page)
    provider.script = None
    view = review_shown(button(page, "Ask the failed ones again").click().run())
    assert (view["blind"], [len(each["cards"]) for each in view["columns"]]) == (True, [5, 5])
    assert len(provider.received) == 5


@contextmanager
def hanging(provider, route):
    """That route's first call hangs. Gives an event that is set once it does."""
    hung, gate = threading.Event(), threading.Event()

    def script(call):
        if call.route != route or hung.is_set():
            return Play()
        hung.set()
        return Play(gate=gate)

    provider.script = script
    try:
        yield hung
    finally:
        gate.set()


def test_a_hung_server_holds_up_no_other(provider):
    store = TakeStore()
    reviews = store.get(store.add(Share(), EXAMPLES[0].take().span(0, 9).span))
    reviews.plain.future.result(60)
    with hanging(provider, "vllm"):
        hung, other = (
            reviews.ask(Question(find_model(each), Options()), None)
            for each in ("kimi-audio", "ollama:a")
        )
        other.future.result(60)
        assert (hung.done, other.error) == (False, None)


def test_a_hung_call_can_be_stopped_and_ends_with_its_page(compare, wavs, provider, monkeypatch):
    monkeypatch.setattr(model_calls.Calls, "follow", lambda *_, **__: None)  # it waits for a click
    provider.served_models.append(find_model("kimi-audio").model)
    with hanging(provider, "vllm") as hung:
        page = button(compare("acoustic", "kimi-audio"), "Compare").click().run()
        assert hung.wait(60)
        button(bring(page, wavs, 1), "Compare").click().run()
        button(page, "Stop the earlier call").click().run()
        (call,) = (
            server_run().takes.get(page.session_state.visit.states[CurrentTake].key).asked.values()
        )
        call.future.result(60)
    assert call.result

    with hanging(provider, "vllm") as hung:
        button(page.toggle(key="with_measurements").set_value(True).run(), "Compare").click().run()
        assert hung.wait(60)
        _, call = (
            server_run().takes.get(page.session_state.visit.states[CurrentTake].key).asked.values()
        )
        monkeypatch.setattr(visits, "AWAY_S", -1)
        (own := visits.Visits(server_run().takes, server_run().inboxes)).see(
            page.session_state.visit, "closed"
        )
        own.sweep(lambda _: False, lambda _: None)
        call.future.result(60)
    assert "cancelled" in call.error
