"""The scripts that run in the browser: those that listen, and reviews with their timeline."""

import hashlib
import json
from collections.abc import Callable
from functools import cache
from importlib.resources import files
from typing import Any

import streamlit as st

from app.jobs.measuring import OtherSound
from app.state.page import widget_value
from app.widgets import sounds
from visualizers import view

_LIVE = ("microphone", "delay", "along", "pitch_view")
_LISTENERS = {
    "recorder": ("recording", "keeping", "sending", "outbox", "recorder"),
    "drill": ("drill",),
    "games": ("game_rules", "games"),
}


@cache
def asset(name: str) -> str:
    return (files("app.widgets") / "web" / name).read_text(encoding="utf-8")


def _mount(name: str, js: str, css: str, data: object, on_event: Callable[[Any], None]) -> None:
    def deliver() -> None:
        if event := widget_value(name, dict[str, Any]()).get("event"):
            on_event(event)

    component = st.components.v2.component(name, js=js, css=css)
    component(key=name, data=data, on_event_change=deliver)


def listener(
    name: str, kind: str, data: object, on_event: Callable[[Any], None] = lambda _: None
) -> None:
    """Something that uses the microphone: one of `_LISTENERS`."""
    _mount(name, _listener_script(kind), asset("recorder.css"), data, on_event)


@cache
def _listener_script(kind: str) -> str:
    worklet = f"const WORKLET = {json.dumps(asset('tracker.js') + asset('tap.js'))};"
    own = (asset(f"{each}.js") for each in (*_LIVE, *_LISTENERS[kind]))
    return "".join([worklet, view.asset("dom.js"), *own])


def prose(name: str, text: str, tuning_cents: int | None = None) -> None:
    """Plain text in which notes play, in the singer's tuning, and terms explain themselves."""
    script = "".join(map(view.asset, ("dom.js", "tones.js", "prose.js"))) + asset("prose_mount.js")
    _mount(name, script, view.style(), {"text": text, "tuning_cents": tuning_cents}, lambda _: None)


def class_view(
    shown: view.View, sound: bytes = b"", on_event: Callable[[Any], None] = lambda _: None
) -> None:
    """The class's table, or its turns at a phrase."""
    if sound:
        with st.container(key="take_sound"):
            sounds.player(sound)
    script = view.asset("dom.js") + view.asset("player.js")
    script += asset("class_drafts.js") + asset("class.js")
    data = {"id": hashlib.sha256(json.dumps(shown).encode()).hexdigest(), "view": shown}
    _mount(f"class_{shown['kind']}", script, asset("class.css"), data, on_event)


def class_note(data: object) -> None:
    """The teacher's note on one take, and that take's download."""
    script = view.asset("dom.js") + asset("class_drafts.js") + asset("class_note.js")
    _mount("class_note", script, asset("class.css"), data, lambda _: None)


def timeline(
    shown: view.View,
    sound: bytes,
    on_event: Callable[[Any], None] = lambda _: None,
    offset_s: float = 0.0,
    identity: str = "",
    other: OtherSound | None = None,
    clips: view.View | None = None,
) -> None:
    """A review, a comparison or the experts' claims. It is drawn anew when its id changes."""
    # Named by content: a hidden name must not reach the browser inside the id.
    digest = hashlib.sha256(json.dumps(shown).encode()).hexdigest()
    data: dict[str, object] = {"id": identity + digest, "view": shown, "offset_s": offset_s}
    data["other"] = other and {"offset_s": other.start_s, "has_music": other.has_music}
    data["clips"] = clips
    # Streamlit serves this hidden player's sound from memory; the timeline borrows its address.
    with st.container(key="take_sound"):
        if sound:
            sounds.player(sound)
        if other:
            sounds.player(other.flac)
    _mount("review", view.script() + asset("mount.js"), view.style(), data, on_event)
