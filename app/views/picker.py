"""Choosing models, entering keys, and adding a model of one's own."""

import streamlit as st

from app.policy import POLICY
from app.views import access
from app.views.state import remembered, visitor
from coach import CoachError
from coach.coaches.catalogue import DEFAULT_MODEL, ModelSpec, find_model
from coach.notation import number
from visualizers.comparison import MAX_MODELS


def _labels(models: dict[str, ModelSpec]) -> dict[str, str]:
    def state(spec: ModelSpec) -> str:
        found = access.readiness(spec)
        if found.ready or spec.needs_key:
            return "ready" if found.ready else "needs a key"
        return "needs a download" if found.downloads else "needs setting up"

    return {model_id: f"{spec.name} ({state(spec)})" for model_id, spec in models.items()}


def choose_one() -> ModelSpec:
    me, models = visitor(), access.offered()
    model_id = me.model if me.model in models else DEFAULT_MODEL
    with st.container(horizontal=True, vertical_alignment="bottom"):
        labels = _labels(models)
        st.selectbox(
            "Who listens",
            list(models),
            format_func=labels.__getitem__,
            **remembered("model", model_id),
            width=380,
        )
        _own_model()
    spec = models[model_id]
    set_up([spec])
    return spec


def choose_several(
    field: str = "compared", label: str = f"Two to {number(MAX_MODELS)} models"
) -> list[ModelSpec]:
    """`field` is where `Visitor` keeps the choice."""
    models = access.offered()
    compared = [model_id for model_id in getattr(visitor(), field) if model_id in models]
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.multiselect(
            label,
            list(models),
            format_func=_labels(models).__getitem__,
            **remembered(field, compared),
            max_selections=MAX_MODELS,
        )
        _own_model()
    specs = [models[model_id] for model_id in compared]
    set_up(specs)
    return specs


def set_up(specs: list[ModelSpec]) -> None:
    """For each model, the one step that it lacks; and one key field for each provider."""
    with st.container():
        for spec in specs:
            if not (state := access.readiness(spec)).ready:
                st.text(f"{spec.name} is not ready. {state.step}")
        for slot, spec in {access.key_slot(spec): spec for spec in specs if spec.needs_key}.items():
            if not access.own_key(spec) and not access.host_key(spec):
                st.text_input(
                    f"Key for {spec.key_env}".replace("_", r"\_"),
                    type="password",
                    key=slot,
                    on_change=_keep_key,
                    args=(slot,),
                    help="Kept in memory, for you alone, until you close this page.",
                    autocomplete="off",
                    width=380,
                )
        if visitor().keys:
            st.button("Forget my keys", on_click=visitor().keys.clear, type="tertiary")


def _keep_key(slot: str) -> None:
    if key := st.session_state[slot].strip():
        visitor().keys[slot] = key


def _own_model() -> None:
    if POLICY.shared:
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


def _add_model() -> None:
    me, typed = visitor(), st.session_state
    name, url = typed.own_name.strip(), typed.own_url.strip()
    if POLICY.shared or not name:
        return
    try:
        spec = find_model(name, url or None)
    except CoachError:
        me.message = (
            "That model could not be added. Give its name with a base URL that starts with http, "
            "or a name such as `ollama:gemma4`."
        )
        return
    if url:
        place = spec.host
        taken = me.own_models.get(f"{name} at {place}")
        if taken and taken.base_url != spec.base_url:
            place = spec.base_url
        spec = spec.model_copy(
            update={"id": f"{name} at {place}", "name": f"{spec.name} at {place}"}
        )
    me.own_models[spec.id], me.model = spec, spec.id
    me.compared = [*dict.fromkeys([*me.compared, spec.id])][:MAX_MODELS]
    if key := typed.own_key.strip():
        me.keys[access.key_slot(spec)] = key
