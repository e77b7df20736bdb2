"""The benchmark's data as the pages see it: what is here, and one click to get the rest."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import streamlit as st

from app.jobs.work import DOWNLOADS, INDEXING, Work
from app.state.page import Once
from app.state.visit import is_visitor
from app.widgets import common, in_view
from benchmark_bridge.download import Progress
from benchmark_bridge.embedding import local_embedder
from benchmark_bridge.fetch import fetch
from benchmark_bridge.library import Library, Settings, open_library, saved_settings
from benchmark_bridge.search import ClaimSearch
from coach import CoachError


def library() -> Library | None:
    """None if a named copy cannot be read; the Experts page says why."""
    try:
        return open_library()
    except CoachError:
        return None


def search(data: Library) -> ClaimSearch:
    return _search(data, local_embedder() is not None)


@st.cache_resource(
    max_entries=1, show_spinner="Reading the trainers' claims", hash_funcs={Library: id}
)
def _search(data: Library, has_model: bool) -> ClaimSearch:
    found = ClaimSearch(data, local_embedder())
    Work(INDEXING, lambda _: found.build())
    return found


def download_button(label: str, get: Callable[[Progress], object], **options: Any) -> None:
    """Visitors cannot start downloads on the host."""
    if is_visitor():
        st.caption("The host can download this with `vocal-coach prepare`.")
    elif st.button(label, **options):
        work = Work(DOWNLOADS, lambda own: get(partial(_advance, own)))
        common.wait_for(work)
        Once[str | None](f"problems {label}").put(work.error)
        st.rerun()
    if problems := Once[str | None](f"problems {label}").take():
        with in_view.noticed():
            st.warning("Not everything could be downloaded. The rest of the app works without it.")
            st.text(problems)


def _advance(work: Work[Any], what: str, share: float | None) -> None:
    work.advance(f"Getting `{what.replace('`', '')}`", share)


def offer_download(**options: Any) -> None:
    def get(progress: Progress) -> None:
        if problems := [f"{part.name}: {part.problem}" for part in fetch(progress) if part.problem]:
            raise CoachError("\n".join(problems))

    about = (
        "The trainers' claims, four demo recordings and a 90 MB sentence model, from Hugging Face "
        "and GitHub. They are kept for offline use."
    )
    download_button("Download the benchmark", get, help=about, **options)


def settings_form() -> None:
    if is_visitor():
        return
    saved = saved_settings()
    with st.popover("Local copies"), st.form("benchmark_folders", border=False):
        release = st.text_input("Folder of a copy of the benchmark", str(saved.release or ""))
        audio = st.text_input("Folder of the withheld audio", str(saved.audio or ""))
        if st.form_submit_button("Use these"):
            # Windows' "Copy as path" adds quotes.
            typed = (text.strip().strip('"') for text in (release, audio))
            paths = [Path(text).expanduser().absolute() if text else None for text in typed]
            try:
                Settings(release=paths[0], audio=paths[1]).save()
                open_library()
            except (CoachError, OSError) as error:
                saved.save()
                with in_view.noticed():
                    st.text(str(error))
            else:
                st.rerun()
