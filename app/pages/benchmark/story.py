"""A recording whose faults are known, with its sound and its board. Two pages tell this story."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import streamlit as st

from app.jobs.reviews import Measured, SpanReviews
from app.state.server_run import server_run
from app.state.visit import bound, state
from app.widgets import benchmark_data, take_panel
from benchmark_bridge import lineup
from benchmark_bridge.library import Library
from benchmark_bridge.records import Recording
from coach.coaches.catalogue import DEFAULT_MODEL, find_model
from examples.demo import benchmark_take
from examples.takes import EXAMPLES
from visualizers.board import build_board
from visualizers.view import View

_LOADS = {each.issue: each.take for each in EXAMPLES}
PLANTED = [lineup.planted(each.title, each.issue) for each in EXAMPLES]


@dataclass
class Story:
    recording_id: str = ""
    take_keys: dict[tuple[str, Path | None], str] = field(default_factory=dict)


def chosen(recordings: Collection[Recording]) -> Recording:
    wanted = state(Story).recording_id
    return next((each for each in recordings if each.id == wanted), next(iter(recordings)))


def choose(recordings: Collection[Recording]) -> Recording:
    labels = {r.id: r.title + " · with published replies" * bool(r.published) for r in recordings}
    st.selectbox(
        "Recording",
        list(labels),
        format_func=labels.__getitem__,
        label_visibility="collapsed",
        **bound(state(Story), "recording_id", chosen(recordings).id),
    )
    return chosen(recordings)


def sound(library: Library | None, recording: Recording) -> SpanReviews | None:
    """Kept apart from the visitor's own take. One that a model was asked about is not let go."""
    path = library.audio(recording) if library and not lineup.is_planted(recording) else None
    load = partial(benchmark_take, recording, path) if path else _LOADS.get(recording.id)
    if not load:
        _missing(library, recording)
        return None
    keys, name = state(Story).take_keys, (recording.id, path)
    for other in keys.keys() - {name}:
        if not ((kept := server_run().takes.get(keys[other])) and kept.asked):
            server_run().takes.forget(keys.pop(other))
    if not server_run().takes.get(keys.get(name, "")):
        keys[name] = take_panel.add_take(load)
    return server_run().takes.get(keys[name])


def _missing(library: Library | None, recording: Recording) -> None:
    if library and library.can_fetch(recording):
        fetch = partial(library.fetch_audio, recording)
        benchmark_data.download_button("Download this recording", fetch)
    else:
        st.info(
            "This recording's audio is not here: the benchmark withholds some of it. Get it "
            "from the dataset named under the table, and add its folder under Local copies."
        )


def built_in(measured: Measured) -> lineup.Contender:
    name = find_model(DEFAULT_MODEL).name
    return lineup.from_model(name, measured.result.review, DEFAULT_MODEL, measures=True)


def board(
    library: Library | None,
    recording: Recording,
    measured: Measured | None,
    asked: Sequence[lineup.Contender],
) -> View:
    real = library if not lineup.is_planted(recording) else None
    recordings = real.recordings.values() if real else PLANTED
    rows = [*asked, *lineup.published_replies(recording, recordings), lineup.no_audio(recordings)]
    segments = real.release.segments.values() if real and real.release else ()
    return build_board(recording, recordings, measured.tracks if measured else None, rows, segments)


def offer_trainers() -> None:
    """Under a synthetic example, which stands in until the benchmark is here."""
    with st.container(horizontal=True, vertical_alignment="center", key="offer"):
        offer = "Real singers, their trainers' words and models' replies are one download away."
        st.markdown(offer, width="content")
        benchmark_data.offer_download(type="primary")
