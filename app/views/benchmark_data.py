"""The benchmark's data as the pages see it: what is here, and one click to get the rest."""

import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any

import streamlit as st

from app.policy import POLICY
from benchmark_bridge.download import Progress
from benchmark_bridge.embedding import local_embedder
from benchmark_bridge.fetch import fetch
from benchmark_bridge.library import Library, Settings, open_library, saved_settings
from benchmark_bridge.search import ClaimSearch
from coach import CoachError

_fetching = threading.Lock()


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
    threading.Thread(target=found.build, daemon=True).start()
    return found


def download_button(label: str, work: Callable[[Progress], list[str]], **options: Any) -> None:
    """`work` returns its problems. Visitors cannot start downloads on the host."""
    problems: list[str] = st.session_state.pop(f"problems {label}", [])
    if POLICY.shared:
        st.caption("The host can download this with `vocal-coach prepare`.")
    elif st.button(label, **options):
        bar = st.progress(0.0)

        def progress(what: str, share: float | None) -> None:
            bar.progress(share or 0.0, f"Getting `{what.replace('`', '')}`")

        with _fetching:
            try:
                st.session_state[f"problems {label}"] = work(progress)
            except CoachError as error:
                st.session_state[f"problems {label}"] = [str(error)]
        st.rerun()
    if problems:
        st.warning("Not everything could be downloaded. The rest of the app works without it.")
        st.text("\n".join(problems))


def offer_download(**options: Any) -> None:
    download_button(
        "Download the benchmark",
        lambda progress: [f"{p.name}: {p.problem}" for p in fetch(progress) if p.problem],
        help="The trainers' claims, four demo recordings and a 90 MB sentence model, from "
        "Hugging Face and GitHub. They are kept for offline use.",
        **options,
    )


def settings_form() -> None:
    if POLICY.shared:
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
                st.text(str(error))
            else:
                st.rerun()
