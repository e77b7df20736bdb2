"""Which models and keys this visitor may use."""

from dataclasses import dataclass, field

import streamlit as st
from streamlit.errors import StreamlitAPIException

from app.policy import POLICY
from app.views.session import is_visitor
from app.views.state import brief_state
from coach.coaches import environment_key
from coach.coaches.catalogue import ModelSpec, all_models
from coach.coaches.readiness import Readiness, check_ready


@dataclass
class Own:
    """What this visitor added."""

    models: dict[str, ModelSpec] = field(default_factory=dict)
    keys: dict[str, str] = field(default_factory=dict, repr=False)


def offered() -> dict[str, ModelSpec]:
    return {spec.id: spec for spec in all_models()} | brief_state(Own).models


def key_slot(spec: ModelSpec) -> str:
    """A typed key is filed under the one address that it may go to."""
    return f"{spec.key_env} {spec.base_url}"


def own_key(spec: ModelSpec) -> str | None:
    return brief_state(Own).keys.get(key_slot(spec))


def host_key(spec: ModelSpec) -> str | None:
    if not spec.key_env or (is_visitor() and not POLICY.host_calls_left):
        return None
    try:
        secret = st.secrets.get(spec.key_env)
    except (FileNotFoundError, StreamlitAPIException):
        secret = None
    return environment_key(spec) or (str(secret) if secret else None)


def spend(spec: ModelSpec, calls: int) -> str | None:
    """The key for these calls. Raises if they would pass what the host allows."""
    own, lent = own_key(spec), host_key(spec)
    if is_visitor() and not own and (lent or spec.needs_key):
        POLICY.spend(calls)
    return own or lent


def readiness(spec: ModelSpec) -> Readiness:
    found = _check(spec.model_dump_json(), own_key(spec) or host_key(spec))
    if found.ready:
        return found
    if spec.needs_key:
        where = "" if is_visitor() else f", or set {spec.key_env}"
        return Readiness(False, f"Enter your key from {spec.provider}{where}.")
    return Readiness(False, "The host has not set this model up.") if is_visitor() else found


def can_start(specs: list[ModelSpec]) -> bool:
    return all(found.ready or found.downloads for found in map(readiness, specs))


@st.cache_data(ttl=10, max_entries=200, show_spinner=False)
def _check(spec_json: str, key: str | None) -> Readiness:
    return check_ready(ModelSpec.model_validate_json(spec_json), key)
