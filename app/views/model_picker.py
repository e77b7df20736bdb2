"""Choosing models, entering keys, and adding a model of one's own."""

from dataclasses import dataclass, field

import streamlit as st

from app.views import access
from app.views.session import is_visitor
from app.views.state import bound, brief_state, reporting, state
from coach import CoachError
from coach.coaches.catalogue import DEFAULT_MODEL, ModelSpec, find_model
from visualizers.comparison import MAX_MODELS


@dataclass
class ModelChoice:
    model: str = DEFAULT_MODEL
    compared: list[str] = field(default_factory=lambda: [DEFAULT_MODEL])


def _labels(models: dict[str, ModelSpec]) -> dict[str, str]:
    def status(spec: ModelSpec) -> str:
        found = access.readiness(spec)
        if found.ready or spec.needs_key:
            return "ready" if found.ready else "needs a key"
        return "needs a download" if found.downloads else "needs setting up"

    return {model_id: f"{spec.name} ({status(spec)})" for model_id, spec in models.items()}


def choose_one() -> ModelSpec:
    choice, models = state(ModelChoice), access.offered()
    tied = bound(choice, "model", choice.model if choice.model in models else DEFAULT_MODEL)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        named = _labels(models).__getitem__
        spec = models[st.selectbox("Who listens", [*models], format_func=named, width=380, **tied)]
        _own_model()
    set_up([spec])
    return spec


def choose_several(label: str, owner: object, name: str) -> list[ModelSpec]:
    """The choice is kept in that field of `owner`."""
    models = access.offered()
    tied = bound(owner, name, [each for each in getattr(owner, name) if each in models])
    with st.container(horizontal=True, vertical_alignment="bottom"):
        named = _labels(models).__getitem__
        ids = st.multiselect(label, [*models], format_func=named, max_selections=MAX_MODELS, **tied)
        _own_model()
    set_up(specs := [models[each] for each in ids])
    return specs


def set_up(specs: list[ModelSpec]) -> None:
    """For each model, the one step that it lacks; and one key field for each provider."""
    with st.container():
        for spec in specs:
            if not (found := access.readiness(spec)).ready:
                st.text(f"{spec.name} is not ready. {found.step}")
        for slot, spec in {access.key_slot(spec): spec for spec in specs if spec.needs_key}.items():
            if not access.own_key(spec) and not access.host_key(spec):
                st.text_input(
                    f"Key for {spec.key_env}".replace("_", r"\_"),
                    type="password",
                    key=slot,
                    on_change=_keep_key,
                    args=(slot,),
                    help="Kept in memory, for you alone, until soon after you close this page.",
                    autocomplete="off",
                    width=380,
                )
        if keys := brief_state(access.Own).keys:
            st.button("Forget my keys", on_click=keys.clear, type="tertiary")


def _keep_key(slot: str) -> None:
    if key := st.session_state[slot].strip():
        brief_state(access.Own).keys[slot] = key


def _own_model() -> None:
    if is_visitor():
        return
    with st.popover("Add a model"), st.form("own_model", border=False, clear_on_submit=True):
        st.text_input(
            "Model",
            key="own_name",
            help="The name that your server knows, or `ollama:NAME`, `openrouter:NAME`, or "
            "`transformers:` and a folder or hub name.",
        )
        st.text_input(
            "Base URL, if it has a server", placeholder="http://127.0.0.1:8000/v1", key="own_url"
        )
        st.text_input("Key, if it needs one", type="password", key="own_key", autocomplete="off")
        st.form_submit_button("Add", on_click=_add_model)


@reporting()
def _add_model() -> None:
    own, choice, typed = brief_state(access.Own), state(ModelChoice), st.session_state
    name, url = typed.own_name.strip(), typed.own_url.strip()
    if is_visitor() or not name:
        return
    try:
        spec = find_model(name, url or None)
    except CoachError:
        raise CoachError(
            "That model could not be added. Give its name with a base URL that starts with http, "
            "or a name such as `ollama:gemma4`."
        ) from None
    if url:
        place = spec.host
        taken = own.models.get(f"{name} at {place}")
        if taken and taken.base_url != spec.base_url:
            place = spec.base_url
        spec = spec.model_copy(
            update={"id": f"{name} at {place}", "name": f"{spec.name} at {place}"}
        )
    own.models[spec.id], choice.model = spec, spec.id
    choice.compared = [*dict.fromkeys([*choice.compared, spec.id])][:MAX_MODELS]
    if key := typed.own_key.strip():
        own.keys[access.key_slot(spec)] = key
