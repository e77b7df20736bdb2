"""The two scripts that run in the browser: the recorder, and the review with its timeline."""

from collections.abc import Callable
from functools import cache
from importlib.resources import files
from typing import Any

import streamlit as st

from visualizers import view

MAX_RECORDING_S = 10 * 60


@cache
def asset(name: str) -> str:
    return (files("app") / "web" / name).read_text(encoding="utf-8")


def _mount(name: str, js: str, css: str, data: object, on_event: Callable[[Any], None]) -> None:
    def deliver() -> None:
        if event := st.session_state[name].get("event"):
            on_event(event)

    component = st.components.v2.component(name, js=js, css=css)
    component(key=name, data=data, on_event_change=deliver)


def recorder(on_recording: Callable[[str], None]) -> None:
    """Calls back with a WAV file in base64."""
    js = view.asset("dom.js") + asset("recorder.js")
    _mount("recorder", js, asset("recorder.css"), {"max_s": MAX_RECORDING_S}, on_recording)


def review(
    review_id: str, data: view.View, flac: bytes, on_span: Callable[[dict[str, float]], None]
) -> None:
    # Streamlit serves this hidden player's sound from memory; the timeline borrows its address.
    with st.container(key="take_sound"):
        st.audio(flac, format="audio/flac")
    js = view.script() + asset("mount.js")
    _mount("review", js, view.style(), {"id": review_id, "view": data}, on_span)
