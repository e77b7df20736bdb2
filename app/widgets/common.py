"""Small things that several pages draw."""

import re
from collections.abc import Callable, Iterable
from concurrent.futures import wait
from pathlib import PurePath
from typing import Any, TypeVar

import streamlit as st

from app.jobs.work import Work
from app.state.visit import visit
from app.widgets import sounds
from app.widgets.in_view import noticed
from coach.audio.take import Take
from coach.storage import safe_stem

T = TypeVar("T")
POLL_S = 0.15  # heuristic: a click interrupts a wait only this often
NO_TOOLBAR = {"displayModeBar": False}


def failure(title: str, cause: str) -> None:
    st.error(title)
    st.text(cause)


def spelt_out(option: str) -> str:
    """A style or a strictness, as a menu shows it."""
    return option.replace("-", " ").capitalize()


def unmarked(text: str) -> str:
    """For a widget's label, which Streamlit reads as Markdown."""
    return re.sub(r"[^\w .'-]", " ", text)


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
            with button, noticed(work.id, words=work.stage) if on_cancel else st.container():
                st.button("Cancel", work.id, on_click=on_cancel or work.cancel)
        while not work.done:
            bar.progress(work.share, work.stage)
            wait([work.future], POLL_S)
        bar.empty()
        button.empty()
        if work.error:
            with noticed(work.id):
                show_error(work.error)
    return work.result


def download(label: str, data: Any, take_name: str, ending: str, **options: Any) -> None:
    stem = safe_stem(PurePath(take_name).stem, "take")
    st.download_button(label, data, f"{stem}-{ending}", on_click="ignore", **options)


def side_by_side(labelled: Iterable[tuple[str, Take]]) -> None:
    for column, (label, take) in zip(st.columns(2), labelled, strict=True):
        with column:
            st.caption(label.capitalize())
            sounds.player(take)
