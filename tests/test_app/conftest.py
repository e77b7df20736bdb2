from pathlib import Path

import pytest
import streamlit as st
from streamlit.testing.v1 import AppTest


@pytest.fixture
def new_page():
    """The real app, with no browser."""
    st.cache_data.clear()
    return lambda: AppTest.from_file(
        Path(__file__).parents[2] / "app/server/script.py", default_timeout=90
    )
