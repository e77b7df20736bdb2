"""Choosing models, and giving each what it lacks: a key, or time for its server to start."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import count

import streamlit as st
from streamlit.errors import StreamlitDuplicateElementKey

from app.state.page import set_widget, widget_value
from app.state.visit import bound, brief_state, is_visitor, state
from app.widgets import access, own_models
from coach.coaches.catalogue import DEFAULT_MODEL, ModelSpec
from coach.coaches.readiness import Readiness
from visualizers.comparison import MAX_MODELS

_FIELD_PX = 380


@dataclass
class ModelChoice:
    model: str = DEFAULT_MODEL
    compared: list[str] = field(default_factory=lambda: [DEFAULT_MODEL])


def _labels(models: dict[str, ModelSpec]) -> dict[str, str]:
    def status(spec: ModelSpec) -> str:
        found = access.readiness(spec)
        if found.ready or found.wants_key:
            return "ready" if found.ready else "needs a key"
        return "needs a download" if found.downloads else "needs setting up"

    return {model_id: f"{spec.name} ({status(spec)})" for model_id, spec in models.items()}


def choose_one() -> ModelSpec:
    choice, models = state(ModelChoice), access.offered()
    tied = bound(choice, "model", choice.model if choice.model in models else DEFAULT_MODEL)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        named = _labels(models).__getitem__
        chosen = st.selectbox("Who listens", [*models], format_func=named, width=_FIELD_PX, **tied)
        own_models.show(lambda _, new: setattr(choice, "model", new))
    set_up([models[chosen]])
    return models[chosen]


def choose_several(
    label: str, owner: object, name: str, also: Sequence[ModelSpec] = ()
) -> list[ModelSpec]:
    """The choice is kept in that field of `owner`. A page sets up its `also` here, and once."""
    models = access.offered()
    tied = bound(owner, name, [each for each in getattr(owner, name) if each in models])

    def select(old: str | None, new: str) -> None:
        """If there is no room, it takes the last one's place."""
        others = [each for each in ids if each not in (old, new)]
        setattr(owner, name, [*others[: MAX_MODELS - 1], new])

    with st.container(horizontal=True, vertical_alignment="bottom"):
        named = _labels(models).__getitem__
        tied.update(max_selections=MAX_MODELS, width=2 * _FIELD_PX, wrap=True)
        ids = st.multiselect(label, [*models], format_func=named, **tied)
        own_models.show(select)
    specs = [models[each] for each in ids]
    set_up([*specs, *also])
    return specs


def set_up(specs: list[ModelSpec]) -> None:
    """For each model, the one step that it lacks; and one key field for each provider.

    A page may draw it any number of times.
    """
    for n_earlier in count():
        try:
            panel = st.container(key=(place := f"set_up_{n_earlier}"))
            break
        except StreamlitDuplicateElementKey:
            continue
    with panel:
        states = [(spec, access.readiness(spec)) for spec in specs]
        for spec, found in states:
            if not found.ready:
                st.text(f"{spec.name} is not ready. {found.step}")
        if access.watch(specs):
            st.caption("This page checks again every few seconds.")
        _keys(states, place)


def _keys(states: list[tuple[ModelSpec, Readiness]], place: str) -> None:
    """A key that is missing is asked for; one that may be wrong can be replaced by itself."""
    missing = {access.key_slot(s): s for s, found in states if found.wants_key and s.key_env}
    in_use = {
        slot: spec
        for spec, _ in states
        if (slot := access.key_slot(spec)) not in missing and _may_take_a_key(spec)
    }
    for spec in missing.values():
        _key_field("Key", spec, place)
    keys = brief_state(access.Own).keys
    if in_use or keys:
        with st.container(horizontal=True, vertical_alignment="center"):
            if in_use:
                with st.popover("Change a key", type="tertiary", key=f"{place}_change"):
                    for spec in in_use.values():
                        _key_field("New key", spec, place)
            if keys:
                st.button("Forget my keys", f"{place}_forget", on_click=keys.clear, type="tertiary")


def _may_take_a_key(spec: ModelSpec) -> bool:
    """A server elsewhere is not asked beforehand whether it wants one."""
    elsewhere = spec.key_env and spec.leaves_machine and not is_visitor()
    return bool(spec.needs_key or access.own_key(spec) or elsewhere)


def _key_field(label: str, spec: ModelSpec, place: str) -> None:
    slot = access.key_slot(spec)

    def keep() -> None:
        key = widget_value(f"{place} {slot}", "").strip()
        set_widget(f"{place} {slot}", "")
        if key:
            brief_state(access.Own).keys[slot] = key
            st.toast("The key will be used from the next call on.")

    st.text_input(
        f"{label} for {spec.key_env if spec.needs_key else spec.host}".replace("_", r"\_"),
        type="password",
        key=f"{place} {slot}",
        on_change=keep,
        help="Kept in memory, for you alone, until soon after you close this page.",
        autocomplete="off",
        width=_FIELD_PX,
    )
