"""The scripts that run in the browser: those that listen, and reviews with their timeline."""

import hashlib
import json
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import streamlit as st

from app.jobs.measuring import OtherSound
from app.state.page import widget_value
from app.widgets import shapes, sounds
from visualizers import view
from visualizers.scripts import linked, review_style
from visualizers.shapes import check

_WEB = Path(__file__).parent / "web"
# What each entry module is sent.
_SHAPES = {
    "recorder": shapes.RecorderData,
    "drill": shapes.DrillData,
    "trainer": shapes.TrainerData,
    "games": shapes.VoiceRange,
    "prose_mount": shapes.ProseData,
    "class": shapes.ClassData,
    "class_note": shapes.NoteData,
    "mount": shapes.TimelineData,
    "tune": shapes.TuneData,
}


@cache
def asset(name: str) -> str:
    return (_WEB / name).read_text(encoding="utf-8")


def script(module: str) -> str:
    """An expression that runs that module of `web/`, and gives its exports."""
    return linked(_WEB / f"{module}.js")


def _mount(name: str, module: str, css: str, data: object, on_event: Callable[[Any], None]) -> None:
    def deliver() -> None:
        if event := widget_value(name, dict[str, Any]()).get("event"):
            on_event(event)

    check(_SHAPES[module], data)
    js = f"export default {script(module)}.default;"
    component = st.components.v2.component(name, js=js, css=css)
    component(key=name, data=data, on_event_change=deliver)


def listener(
    name: str, kind: str, data: object, on_event: Callable[[Any], None] = lambda _: None
) -> None:
    """Something that uses the microphone: "recorder", "drill" or "games"."""
    _mount(name, kind, asset("recorder.css"), data, on_event)


def tune_editor(data: shapes.TuneData, on_event: Callable[[Any], None]) -> None:
    _mount("tune_editor", "tune", asset("recorder.css") + asset("tune.css"), data, on_event)


def trainer(name: str, data: shapes.TrainerData, on_event: Callable[[Any], None]) -> None:
    _mount(name, "trainer", asset("recorder.css") + asset("trainer.css"), data, on_event)


def prose(name: str, text: str, tuning_cents: int | None = None) -> None:
    """Plain text in which notes play, in the singer's tuning, and terms explain themselves."""
    data = shapes.ProseData(text=text, tuning_cents=tuning_cents)
    _mount(name, "prose_mount", review_style(), data, lambda _: None)


def class_view(
    shown: view.View, sound: bytes = b"", on_event: Callable[[Any], None] = lambda _: None
) -> None:
    """The class's table, or its turns at a phrase."""
    if sound:
        with st.container(key="take_sound"):
            sounds.player(sound)
    data = {"id": hashlib.sha256(json.dumps(shown).encode()).hexdigest(), "view": shown}
    _mount(f"class_{shown['kind']}", "class", asset("class.css"), data, on_event)


def class_note(data: shapes.NoteData, on_event: Callable[[Any], None]) -> None:
    """The teacher's note on one take, with what must wait for it to be saved."""
    _mount("class_note", "class_note", asset("class.css"), data, on_event)


def timeline(
    shown: view.View,
    sound: bytes,
    on_event: Callable[[Any], None] = lambda _: None,
    offset_s: float = 0.0,
    identity: str = "",
    other: OtherSound | None = None,
    clips: view.View | None = None,
    demonstration: bytes = b"",
) -> None:
    """A review, a comparison or the experts' claims. It is drawn anew when its id changes.

    Reviews of one `identity` are of the same sound, so a later one says what has changed.
    """
    # Named by content: a hidden name must not reach the browser inside the id.
    digest = hashlib.sha256(json.dumps(shown).encode()).hexdigest()
    data: dict[str, object] = {"id": identity + digest, "view": shown, "offset_s": offset_s}
    data["identity"] = identity
    data["other"] = other and {"offset_s": other.start_s, "has_music": other.has_music}
    data["clips"] = clips
    # Streamlit serves this hidden player's sound from memory; the timeline borrows its address.
    with st.container(key="take_sound"):
        if sound:
            sounds.player(sound)
        if other:
            sounds.player(other.flac)
        if demonstration:
            sounds.player(demonstration)
    _mount("review", "mount", review_style(), data, on_event)
