"""An error, shown as text on the page that caused it."""

from collections.abc import Iterator
from contextlib import contextmanager

import streamlit as st

from app.state.page import Once
from app.widgets.in_view import noticed
from coach import CoachError

MESSAGE = Once[str]("message")


@contextmanager
def reporting() -> Iterator[None]:
    """For callbacks, which cannot draw: keeps an error for the page to show."""
    try:
        yield
    except CoachError as error:
        MESSAGE.put(str(error))


@contextmanager
def showing_errors() -> Iterator[None]:
    try:
        yield
    except CoachError as error:
        with noticed(str(error)):
            st.text(str(error))


def show_message() -> None:
    notice = st.empty()
    if message := MESSAGE.take():
        with notice, noticed():
            st.warning(message)
