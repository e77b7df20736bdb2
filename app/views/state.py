"""What the app remembers about one visitor: their take, their choices and their keys."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import streamlit as st

from app.studio import WHOLE, Span, Studio
from app.tasks import Task
from benchmark_bridge.records import Judgement
from coach import CoachError
from coach.audio.take import Take
from coach.coaches.catalogue import DEFAULT_MODEL, ModelSpec
from coach.issues.preferences import DEFAULTS
from coach.practice.ranking import Placed
from coach.reference.melody import Melody
from visualizers.comparison import Comparison


@dataclass
class Visitor:
    key: str = ""
    span: Span = WHOLE
    message: str = ""
    uploads: int = 0
    model: str = DEFAULT_MODEL
    compared: list[str] = field(default_factory=lambda: [DEFAULT_MODEL])
    own_models: dict[str, ModelSpec] = field(default_factory=dict)
    keys: dict[str, str] = field(default_factory=dict, repr=False)
    windows: int = 1
    with_measurements: bool = False
    blind: bool = False
    shuffle: str = ""
    picks: dict[str, int] = field(default_factory=dict)
    saved: tuple[Comparison, bytes] | None = None
    example_id: str | None = None  # of the benchmark recording that is this visitor's take
    recording_id: str = ""
    recording_heard: tuple[object, str] = (None, "")  # which file, and its key in the studio
    challengers: list[str] = field(default_factory=lambda: [DEFAULT_MODEL])
    judge: str = ""
    quick: bool = False
    tune: str = ""  # one of ours, or the one in `own_melody`
    reference_file: tuple[bytes, str] | None = None  # of a score, to read another part from
    own_melody: Melody | None = None
    same_key: bool = False
    lyrics: str = ""
    practising: str = ""  # the issue whose practice window is open
    retake_key: str = ""
    song: str = ""
    comparing: str = "Models"
    takes: list[str] = field(default_factory=list)  # keys of those being ranked
    rankings: dict[object, Task[list[Placed]]] = field(default_factory=dict)
    style: str = DEFAULTS.style
    strictness: str = DEFAULTS.strictness
    on_purpose: list[str] = field(default_factory=list)
    verdicts: dict[object, Judgement] = field(default_factory=dict)


@st.cache_resource(show_spinner=False)
def studio() -> Studio:
    return Studio()


def visitor() -> Visitor:
    me: Visitor = st.session_state.setdefault("visitor", Visitor())
    return me


def remembered(name: str, value: object) -> dict[str, Any]:
    """Arguments that show `value` in a widget and keep its changes in `Visitor`, across pages."""
    st.session_state[name] = value
    return {"key": name, "on_change": lambda: setattr(visitor(), name, st.session_state[name])}


def bring(load: Callable[[], Take], size_bytes: int = 0, example_id: str | None = None) -> None:
    """Put a new take in place of this visitor's last."""
    me = visitor()
    clear()  # first, so that the last review cannot pass for that of a refused take
    try:
        me.key, me.example_id = studio().admit(load, size_bytes), example_id
    except CoachError as error:
        me.message = str(error)


def clear() -> None:
    me = visitor()
    studio().forget(me.key)
    studio().forget(me.retake_key)
    me.key, me.span, me.windows, me.saved = "", WHOLE, 1, None
    me.practising = me.retake_key = ""


def choose_span(span: Span) -> None:
    visitor().span = span
