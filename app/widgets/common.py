"""Small things that several pages draw."""

import re
import secrets
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import wait
from contextlib import contextmanager
from pathlib import PurePath
from typing import Any, TypeVar

import streamlit as st

from app.jobs.work import Work
from app.state.page import kept
from app.state.visit import visit
from app.widgets import components, sounds
from coach.audio.take import Take

T = TypeVar("T")
POLL_S = 0.15  # heuristic: a click interrupts a wait only this often
NO_TOOLBAR = {"displayModeBar": False}


def failure(title: str, cause: str) -> None:
    st.error(title)
    st.text(cause)


def unmarked(text: str) -> str:
    """For a widget's label, which Streamlit reads as Markdown."""
    return re.sub(r"[^\w .'-]", " ", text)


def scroll_to(key: str, block: str = "start", after_ms: int = 0) -> None:
    """Once, to the container with that key. On a phone it is far below what was pressed."""
    script = f'{components.script("scroll")}.bringIntoView("{key}", "{block}")'
    script = f"setTimeout(() => {{{script}}}, {after_ms})" if after_ms else script
    st.html(f"<script>{script} // {secrets.token_hex()}</script>", unsafe_allow_javascript=True)


@contextmanager
def noticed(key: str, *, is_new: bool = True) -> Iterator[None]:
    """For a message: a new one is brought to where the user is looking."""
    with st.container(key=f"noticed_{key}" if is_new else None):
        yield
        if is_new:
            scroll_to(f"noticed_{key}", "nearest")


def wait_for(
    work: Work[T],
    show_error: Callable[[str], object] = st.text,
    *,
    can_cancel: bool = False,
    on_cancel: Callable[[], None] | None = None,
) -> T | None:
    """Shows the progress until the work is done, and then any error. It stops if the page goes.

    With `on_cancel` it is what the page was opened for, and is brought into view.
    """
    visit().works.add(work)
    with st.container():
        bar, button = st.empty(), st.empty()
        if (can_cancel or on_cancel) and not work.done:
            with button.container(key=f"cancel_{work.id}"):
                st.button("Cancel", work.id, on_click=on_cancel or work.cancel)
                if on_cancel:
                    scroll_to(f"cancel_{work.id}", "nearest")
        while not work.done:
            bar.progress(work.share, work.stage)
            wait([work.future], POLL_S)
        bar.empty()
        button.empty()
        if work.error:
            seen = kept("errors seen", set[str])
            with noticed(work.id, is_new=work.id not in seen):
                show_error(work.error)
            seen.add(work.id)
    return work.result


def download(label: str, data: Any, take_name: str, ending: str, **options: Any) -> None:
    stem = re.sub(r"[^\w-]+", "-", PurePath(take_name).stem)[:60].strip("-") or "take"
    st.download_button(label, data, f"{stem}-{ending}", on_click="ignore", **options)


def side_by_side(labelled: Iterable[tuple[str, Take]]) -> None:
    for column, (label, take) in zip(st.columns(2), labelled, strict=True):
        with column:
            st.caption(label.capitalize())
            sounds.player(take)
