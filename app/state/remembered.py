"""What is remembered about one visitor. Each page keeps its own small class here."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

import streamlit as st

from app.state.session import visit
from app.widgets.common import noticed
from coach import CoachError

T = TypeVar("T")


def state(kind: type[T], within: dict[type, Any] | None = None) -> T:
    """This visitor's one `kind`. It lasts as long as `within`, or else the visit."""
    states = visit().states if within is None else within
    found: T = states.setdefault(kind, kind())
    return found


def brief_state(kind: type[T]) -> T:
    """For what must not wait in memory long after its page has closed."""
    return state(kind, visit().brief_states)


def bound(owner: object, name: str, shown: object = None) -> dict[str, Any]:
    """Arguments that tie a widget to a field, which outlasts a change of page."""
    st.session_state[name] = getattr(owner, name) if shown is None else shown
    return {"key": name, "on_change": lambda: setattr(owner, name, st.session_state[name])}


@contextmanager
def reporting() -> Iterator[None]:
    """For callbacks, which cannot draw: keeps an error for the page to show."""
    try:
        yield
    except CoachError as error:
        st.session_state.message = str(error)


@contextmanager
def showing_errors() -> Iterator[None]:
    try:
        yield
    except CoachError as error:
        st.text(str(error))


def show_message() -> None:
    notice = st.empty()
    if message := st.session_state.pop("message", ""):
        with notice, noticed("message"):
            st.warning(message)
