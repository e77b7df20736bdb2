"""Each kind of state lives as long as the architecture page says."""

import re
from pathlib import Path

import pytest
from streamlit.testing.v1 import AppTest

from app.server import menu
from tests.pages import said

MANUAL = (Path(__file__).parents[3] / "docs/architecture.md").read_text("utf-8")
COUNTING = """
import streamlit as st
from app.state.page import Once, page_state
from app.state.visit import start_afresh, state

st.button("Leave a note", on_click=Once("note").put, args=("noted",))
st.button("Next singer", on_click=start_afresh)
for runs in (page_state(list), state(list)):
    runs.append(1)
    st.text(len(runs))
st.text(Once("note").take() or "")
"""


def reloaded(page, new):
    new.session_state.visit = page.session_state.visit
    return new.run()


def test_a_note_is_shown_once_and_only_the_visit_outlasts_a_reload():
    page = AppTest.from_string(COUNTING, default_timeout=90).run()
    assert said(page.button[0].click().run()).split() == ["2", "2", "noted"]
    assert said(page.run()).split() == ["3", "3"]
    page = reloaded(page, AppTest.from_string(COUNTING, default_timeout=90))
    assert said(page).split() == ["1", "4"]
    assert said(page.button[1].click().run()).split() == ["1", "1"]


@pytest.fixture
def tempo_page(monkeypatch):
    code = re.search(r"## Adding a page.*?```python\n(.*?)```", MANUAL, re.DOTALL)[1]
    exec(code, names := {"__name__": __name__.partition(".")[0]})
    listed = [
        menu.Listed("Tempo", "tempo", names["show"]),
        menu.Listed("Other", "other", list, True),
    ]
    monkeypatch.setattr(menu, "MENU", {"For singers": listed})


def test_the_manuals_page_remembers_its_setting_and_is_the_hosts(tempo_page, new_page, fresh_run):
    page = new_page().run().slider[0].set_value(60).run()
    assert said(reloaded(page, new_page())) == "Four beats last 4.0 seconds."
    assert said(new_page().run()) == "Four beats last 2.4 seconds."
    fresh_run.policy.shared = True
    assert [link.proto.label for link in new_page().run().get("page_link")] == ["Other"]
