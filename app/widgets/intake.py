"""Three ways to bring a take: upload, record, or pick an example."""

import secrets
from collections.abc import Callable
from functools import partial
from itertools import groupby
from typing import Any

import streamlit as st

from app.jobs.music import Playing
from app.state.page import kept, widget_value
from app.state.streamlit_internals import UploadedFile, drop_upload, this_session
from app.state.visit import is_visitor
from app.widgets import benchmark_data, common, live
from app.widgets.live import TAKE, Bring
from benchmark_bridge.sources import AUTHORS, audio_credit
from coach.audio.decoding import MAX_DURATION_S, MAX_FILE_MB, decode_take
from coach.audio.take import Take
from examples.demo import benchmark_take, demo_takes
from examples.real import REAL_EXAMPLES
from examples.takes import EXAMPLES


def _arrivals() -> dict[str, str]:
    return kept("arrivals", dict[str, str])


def arrival(name: str) -> str:
    """Changes whenever that uploader hands a file over, and only then, since that empties it."""
    return _arrivals().setdefault(name, secrets.token_hex())


def renew(name: str) -> None:
    """Changes its `arrival`."""
    _arrivals().pop(name, None)


def show(bring: Callable[..., None], playing: Playing | None = None) -> None:
    """`bring` is `take_panel.bring`."""
    own = playing if playing and playing.is_own else None
    uploaded = partial(bring, sung_to=own and own.elsewhere)
    upload, record, examples = st.columns(3, border=True)
    with upload:
        st.markdown("**Upload a take**")
        take_uploader("Audio or video file", uploaded, label_visibility="collapsed")
        if own:
            st.text(f"Its backing: {own.about}")
        st.caption(
            f"Audio or phone video, up to {MAX_DURATION_S // 60} minutes and {MAX_FILE_MB} MB. "
            "Trim a bigger file, or export its sound alone."
        )
    with record:
        st.markdown("**Record now**")
        live.recorder(bring, music=playing.prepared if playing else None)
        if playing:
            st.text(f"Plays: {playing.about}")
    with examples:
        st.markdown("**Try an example**")
        with st.container(horizontal=True, gap="xsmall"):
            for example in EXAMPLES:
                st.button(example.title, on_click=bring, args=(example.take, 0, None))
        st.caption("These are a synthetic, computer-made voice, with one planted fault each.")
        _real_examples(bring)


def _real_examples(bring: Bring) -> None:
    """Visitors cannot start a download on the host."""
    clips = [each for each in REAL_EXAMPLES if each.path.exists() or not is_visitor()]
    library = benchmark_data.library()
    takes = demo_takes(library) if library else []
    if not clips and not takes:
        return

    def chosen(load: Callable[[], Take], example_id: str | None) -> None:
        renew("real singers")  # a new key closes the list
        bring(load, 0, example_id)

    key = arrival("real singers")
    with st.container(key=f"real_{key}"), st.popover("Real singers", key=key):
        for dataset, own in groupby(clips, lambda each: each.dataset):
            for clip in own:
                st.button(clip.title, on_click=chosen, args=(clip.take, None))
            st.caption(f"From {dataset.credit}")
        if not all(each.path.exists() for each in clips):
            st.caption("The first press downloads that clip, a few MB, from zenodo.org.")
        for recording, path in takes:
            load = partial(benchmark_take, recording, path)
            label = common.unmarked(recording.title)
            st.button(label, recording.id, on_click=chosen, args=(load, recording.id))
            st.text(audio_credit(recording.source))
        if takes:
            st.caption(f"The demo recordings of {AUTHORS}.")


def uploader(name: str, label: str, on_file: Callable[[bytes, str], None], **options: Any) -> None:
    """A file uploader that hands each file over and keeps none."""
    many_uploader(name, label, lambda got: on_file(*got[0]), accept_multiple_files=False, **options)


def many_uploader(
    name: str, label: str, on_files: Callable[[list[tuple[bytes, str]]], None], **options: Any
) -> None:
    key = arrival(name)

    def collect() -> None:
        given = widget_value(key, object())
        # A timed rerun can report again the files that were just handed over, as deleted ones.
        listed = given if isinstance(given, list) else [given]
        if not (files := [each for each in listed if isinstance(each, UploadedFile)]):
            return
        # Streamlit would keep its own copy, outside our memory cap, until the visitor leaves.
        renew(name)
        for file in files:
            drop_upload(this_session(), file.file_id)
        on_files([(file.getvalue(), file.name) for file in files])

    options.setdefault("accept_multiple_files", True)
    st.file_uploader(label, key=key, on_change=collect, **options)


def take_uploader(label: str, bring: Bring, key: str = TAKE, **options: Any) -> None:
    def uploaded(data: bytes, name: str) -> None:
        bring(partial(decode_take, data, name), len(data), None)

    with st.container(key=key):
        uploader(key, label, uploaded, **options)
