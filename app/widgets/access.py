"""Which models and keys this visitor may use."""

from dataclasses import dataclass, field, replace

import streamlit as st
from streamlit.errors import StreamlitAPIException

from app.state import added_models
from app.state.server_run import server_run
from app.state.visit import brief_state, is_visitor
from coach import CoachError
from coach.coaches import environment_key
from coach.coaches.catalogue import ModelSpec, all_models
from coach.coaches.readiness import Listing, Readiness, ask_server, check_ready

_FRESH_S = 4  # heuristic: how long a server's answer stands for every page


@dataclass
class Own:
    """What this visitor typed."""

    keys: dict[str, str] = field(default_factory=dict, repr=False)


def added() -> dict[str, ModelSpec]:
    """The host's alone. Those that cannot be used are explained where they are edited."""
    try:
        return {} if is_visitor() else added_models.usable()
    except CoachError:
        return {}


def offered() -> dict[str, ModelSpec]:
    return {spec.id: spec for spec in all_models()} | added()


def key_slot(spec: ModelSpec) -> str:
    """A typed key is filed under the one address that it may go to."""
    return f"{spec.key_env} {spec.base_url}"


def own_key(spec: ModelSpec) -> str | None:
    return brief_state(Own).keys.get(key_slot(spec))


def host_key(spec: ModelSpec) -> str | None:
    if not spec.key_env or (is_visitor() and not server_run().policy.host_calls_left):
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
        server_run().policy.spend(calls)
    return own or lent


def readiness(spec: ModelSpec) -> Readiness:
    found = check_ready(spec, own_key(spec) or host_key(spec), _ask_server)
    if found.ready:
        return found
    if spec.needs_key:
        where = "" if is_visitor() else f", or set {spec.key_env}"
        return Readiness(False, f"Enter your key from {spec.provider}{where}.", wants_key=True)
    if is_visitor():
        return Readiness(False, "The host has not set this model up.")
    if found.wants_key and spec.key_env:
        wrong = "Its server did not accept that key. " if own_key(spec) else ""
        return replace(found, step=f"{wrong}Enter the server's key, or set {spec.key_env}.")
    return found


def can_start(specs: list[ModelSpec]) -> bool:
    return all(found.ready or found.downloads for found in map(readiness, specs))


def watch(specs: list[ModelSpec]) -> bool:
    """Runs the page again once a server or a download moves on. False if none is awaited."""
    states = [(spec, readiness(spec)) for spec in specs if not spec.needs_key]
    awaited = [(spec, found) for spec, found in states if not found.ready]

    def look() -> None:
        if any(readiness(spec) != before for spec, before in awaited):
            st.rerun()

    if awaited:
        st.fragment(look, run_every=_FRESH_S)()
    return bool(awaited)


@st.cache_data(ttl=_FRESH_S, max_entries=200, show_spinner=False)
def _ask_server(base_url: str, key: str | None) -> Listing:
    return ask_server(base_url, key)
