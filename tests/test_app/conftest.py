from pathlib import Path

import pytest
import streamlit as st
from streamlit.components.v2.component_manager import BidiComponentManager
from streamlit.testing.v1 import AppTest

from app.state import server_run
from app.state.policy import Policy


@pytest.fixture(scope="session", autouse=True)
def _quick_pages():
    """Left alone, each `AppTest` searches every installed package for components, of which we use
    none, and each run ends in a full collection of garbage."""
    st.config.set_option("runner.postScriptGC", False)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(
            BidiComponentManager, "discover_and_register_components", lambda *_, **__: None
        )
        yield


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
