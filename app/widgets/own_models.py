"""Adding, editing and removing the host's own models."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import streamlit as st

from app.state import added_models
from app.state.added_models import Added
from app.state.page import Once, set_widget, widget_value
from app.state.visit import brief_state, is_visitor, state
from app.widgets import access
from app.widgets.in_view import noticed
from app.widgets.messages import showing_errors
from coach import CoachError
from coach.coaches.backend import MIN_SECRET_CHARS
from coach.coaches.catalogue import all_models
from coach.coaches.trial import what_is_wrong

# Given the id that a model had, if any, and the id that it has now.
Select = Callable[[str | None, str], None]


@dataclass
class Changes:
    count: int = 0  # in the popovers' keys, so that they close after each


class _TrialError(CoachError):
    """The model did not answer. Its server may only be off for now."""


def show(select: Select) -> None:
    if is_visitor():
        return
    count, kept = state(Changes).count, []
    with st.popover("Add a model", key=f"add_model_{count}"), showing_errors():
        kept = added_models.read()
        _form("own", None, select)
    if kept:
        with st.popover("Edit your models", key=f"edit_models_{count}"):
            for each in kept:
                _form(f"edit {each.model} {each.base_url}", each, select)


def _form(form: str, old: Added | None, select: Select) -> None:
    with st.form(form, border=bool(old)):
        st.text_input(
            "Name of the model",
            old.model if old else "",
            key=f"{form}_name",
            help="The name that your server knows, or `ollama:NAME`, `openrouter:NAME`, or "
            "`transformers:` and a folder or hub name.",
        )
        st.text_input(
            "Address of its server (base URL), if it has one",
            old.base_url if old else "",
            placeholder="http://127.0.0.1:8000/v1",
            key=f"{form}_url",
        )
        st.text_input(
            "Key, if it needs one", type="password", key=f"{form}_key", autocomplete="off"
        )
        refusal = Once[CoachError](f"{form} problem").take()
        if refusal:
            with noticed():
                st.text(str(refusal))
        elif problem := old and _problem(old):
            st.text(problem)
        with st.container(horizontal=True):
            label = "Save" if old else "Add"
            st.form_submit_button(label, on_click=_submit, args=(form, old, select))
            if isinstance(refusal, _TrialError):
                untried = partial(_submit, form, old, select, tries=False)
                st.form_submit_button(f"{label} it anyway", on_click=untried)
            if old:
                st.form_submit_button("Remove", on_click=_submit, args=(form, old, None))
        if not old:
            st.caption(
                "Add tries it with one word and no sound. The name and the address are kept on "
                "this machine. The key never is."
            )


def _problem(added: Added) -> str | None:
    try:
        added_models.spec_of(added)
    except CoachError as error:
        return str(error)
    return None


def _submit(form: str, old: Added | None, select: Select | None, *, tries: bool = True) -> None:
    """With no `select`, it is removed."""
    if is_visitor():
        return
    try:
        if select:
            _save(form, old, select, tries=tries)
        else:
            added_models.change(old, None)
    except CoachError as error:
        Once[CoachError](f"{form} problem").put(error.with_traceback(None))
        return
    for part in ("name", "url", "key") if old is None else ("key",):
        set_widget(f"{form}_{part}", "")
    state(Changes).count += 1


def _save(form: str, old: Added | None, select: Select, *, tries: bool) -> None:
    name, url, key = (widget_value(f"{form}_{part}", "").strip() for part in ("name", "url", "key"))
    if not name:
        raise CoachError("Give the model's name.")
    if len(key) >= MIN_SECRET_CHARS and key in f"{name} {url}":
        raise CoachError("The name and the address are stored, so they may not hold the key.")
    new = Added(model=name, base_url=url)
    spec = added_models.spec_of(new)
    usable_key = key or access.own_key(spec) or access.host_key(spec)
    if tries and (wrong := what_is_wrong(spec, usable_key)):
        raise _TrialError(wrong)
    was = added_models.spec_of(old).id if old and not _problem(old) else None
    added_models.change(old, None if spec in all_models() else new)
    if key:
        brief_state(access.Own).keys[access.key_slot(spec)] = key
    select(was, spec.id)
    if tries and spec.abilities.served:
        st.toast("The model was tried, and its server raised no objection.")
