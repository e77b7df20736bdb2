from pathlib import Path

import pytest
import streamlit as st
from streamlit.testing.v1 import AppTest

from app.state import server_run
from app.state.policy import Policy


@pytest.fixture
def fresh_run(monkeypatch):
    """A run of the server that no other test shares."""
    monkeypatch.setattr(server_run, "_current", server_run.ServerRun(Policy()))
    return server_run.server_run()


@pytest.fixture
def new_page():
    """The real app, with no browser."""
    st.cache_data.clear()
    return lambda: AppTest.from_file(
        Path(__file__).parents[2] / "app/server/script.py", default_timeout=90
    )
