"""The scripts that run in the browser: the recorder, and reviews with their timeline."""

import hashlib
import json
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


def recorder(uploader: str, arrivals: int, on_lost: Callable[[], None], timed_s: int = 0) -> None:
    """Hands a WAV file to the uploader in the container of that key, and waits for `arrivals` to
    change. A timed one counts down, and keeps no copy."""
    js = view.asset("dom.js") + asset("recorder.js")
    data = {"max_s": timed_s or MAX_RECORDING_S, "timed": bool(timed_s)}
    sending = {"uploader": uploader, "arrivals": arrivals}
    _mount(f"{uploader}_recorder", js, asset("recorder.css"), data | sending, lambda _: on_lost())


def _digest(data: view.View) -> str:
    return hashlib.sha256(json.dumps(data).encode()).hexdigest()


def review(review_id: str, data: view.View, flac: bytes, on_event: Callable[[Any], None]) -> None:
    _playable({"id": review_id + _digest(data), "view": data, "offset_s": 0}, flac, on_event)


def comparison(
    data: view.View, sound: bytes, offset_s: float, on_event: Callable[[Any], None]
) -> None:
    # Named by content: a hidden name must not reach the browser inside the id.
    _playable({"id": _digest(data), "view": data, "offset_s": offset_s}, sound, on_event)


def experts(data: view.View, flac: bytes) -> None:
    comparison(data, flac, 0.0, lambda _: None)


def _playable(data: view.View, sound: bytes, on_event: Callable[[Any], None]) -> None:
    # Streamlit serves this hidden player's sound from memory; the timeline borrows its address.
    with st.container(key="take_sound"):
        if sound:
            st.audio(sound, format="audio/flac" if sound.startswith(b"fLaC") else "audio/mpeg")
    _mount("review", view.script() + asset("mount.js"), view.style(), data, on_event)
