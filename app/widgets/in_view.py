"""What a person pressed is what they see next: a result is scrolled to, and announced."""

import json
import re
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Literal

import streamlit as st

from app.widgets import components

Block = Literal["start", "center", "nearest"]


@contextmanager
def noticed(about: str = "", block: Block = "nearest", words: str | None = None) -> Iterator[None]:
    """Reveals what is drawn inside it. A screen reader is told `words`, or else its text.

    What later runs draw again needs an `about`, and is then revealed only when that changes.
    """
    with st.container():
        yield
        _call("revealContainer", about, ["", block, 0, words])


def reveal(
    key: str, block: Block = "start", after_ms: int = 0, words: str | None = None, about: str = ""
) -> None:
    """The same for the container with that key: on each call, or when its `about` changes."""
    _call("revealContainer", about, [key, block, after_ms, words])


def hold_taps(about: str) -> None:
    """For a moment, each time that `about` changes."""
    _call("holdTaps", about, [])


def _call(name: str, about: str, arguments: list[object]) -> None:
    given = json.dumps(arguments)[1:-1].replace("<", "\\u003c")
    # Streamlit drops a script that seems to hold a tag, as a type in a comment does.
    code = re.sub(r"<(?=[\w/!])", "< ", components.script("reveal_container"))
    # It runs a script again only when its text changes.
    version = hash(about) if about else secrets.token_hex()
    script = f"{code}.{name}({given}); // {version}"
    st.html(f"<script>{script}</script>", unsafe_allow_javascript=True)
