"""What lasts for a visit, over reloads, and whose visit it is: the host's or a visitor's."""

import re
import secrets
from functools import partial
from typing import Any, TypeVar

import streamlit as st

from app.jobs.shares import VISITOR, Share
from app.state.page import clear_page, kept, showing
from app.state.server_run import server_run
from app.state.streamlit_internals import is_open, this_session
from app.state.visits import Visit

T = TypeVar("T")
_KEY = "visit"
_COOKIE = "vocal_coach_browser"
_DAY_S = 24 * 60 * 60


def visit() -> Visit:
    found = kept(_KEY, _begin)
    server_run().visits.see(found, this_session())
    return found


def _begin() -> Visit:
    # A connection that has already dropped shows no headers, and must not pass for the host's.
    asked = st.context.headers, st.context.ip_address, st.context.cookies
    if server_run().policy.is_visitor(*asked) or not is_open(this_session()):
        return Visit("", Share(VISITOR, str(st.context.ip_address or "")))
    known = re.fullmatch("[0-9a-f]{64}", str(st.context.cookies.get(_COOKIE)))
    browser = known[0] if known else secrets.token_hex()
    return server_run().visits.left_by(browser, is_open) or Visit(browser)


def is_visitor() -> bool:
    """Visitors get no journal, no paths or addresses, and the host's keys only on loan."""
    return not visit().browser


def state(kind: type[T], within: dict[type, Any] | None = None) -> T:
    """This visitor's one `kind`. It lasts as long as `within`, or else the visit."""
    states = visit().states if within is None else within
    found: T = states.setdefault(kind, kind())
    return found


def brief_state(kind: type[T]) -> T:
    """For what must not wait in memory long after its page has closed."""
    return state(kind, visit().brief_states)


def bound(owner: object, name: str, shown: object = None) -> dict[str, Any]:
    """Arguments that tie a widget to a field, which outlasts a change of page."""
    value = getattr(owner, name) if shown is None else shown
    return showing(name, value, partial(setattr, owner, name))


def start_afresh() -> None:
    """For the next person at the same page."""
    clear_page(but=_KEY)
    visit().states.clear()
    visit().brief_states.clear()


def keep_in_touch() -> None:
    with st.container(key="unseen"):
        # A page with a timed fragment runs again when it reconnects, and so gets its sound back.
        st.fragment(lambda: None, run_every=_DAY_S)()
        if browser := visit().browser:
            script = f'document.cookie = "{_COOKIE}={browser}; path=/; samesite=strict"'
            st.html(f"<script>{script}</script>", unsafe_allow_javascript=True)
