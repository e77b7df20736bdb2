"""What the app remembers about one visitor: which take, which span, and any message."""

from collections.abc import Callable
from dataclasses import dataclass

import streamlit as st

from app.studio import WHOLE, Span, Studio
from coach import CoachError
from coach.take import Take


@dataclass
class Visitor:
    key: str = ""
    span: Span = WHOLE
    message: str = ""
    uploads: int = 0


@st.cache_resource(show_spinner=False)
def studio() -> Studio:
    return Studio()


def visitor() -> Visitor:
    me: Visitor = st.session_state.setdefault("visitor", Visitor())
    return me


def bring(load: Callable[[], Take], size_bytes: int = 0) -> None:
    """Put a new take in place of this visitor's last."""
    me = visitor()
    try:
        key = studio().admit(load, size_bytes)
    except CoachError as error:
        me.message = str(error)
    else:
        clear()
        me.key = key


def clear() -> None:
    me = visitor()
    studio().forget(me.key)
    me.key, me.span = "", WHOLE


def choose_span(span: Span) -> None:
    visitor().span = span
