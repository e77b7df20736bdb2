"""Who is at this page: the host or a visitor, and which visit it continues."""

import re
import secrets
from pathlib import PurePath

import streamlit as st
from streamlit import runtime
from streamlit.runtime.scriptrunner import get_script_run_ctx

from app.jobs.shares import VISITOR, Share
from app.state.policy import POLICY
from app.state.visits import VISITS, Visit

_COOKIE = "vocal_coach_browser"
_DAY_S = 24 * 60 * 60


def is_open(session: str) -> bool:
    return runtime.get_instance().is_active_session(session)


def withdraw(session: str) -> None:
    server = runtime.get_instance()
    server.media_file_mgr.clear_session_refs(session)
    server.media_file_mgr.remove_orphaned_files()
    server.uploaded_file_mgr.remove_session_files(session)


def close(session: str) -> None:
    """Only on the server's own thread."""
    runtime.get_instance().close_session(session)


def playing(file: str) -> list[str]:
    """The sessions whose page holds that sound or download. Streamlit has no public way to ask."""
    held = runtime.get_instance().media_file_mgr._files_by_session_and_coord
    file_id = PurePath(file).stem
    return [session for session, own in list(held.items()) if file_id in list(own.values())]


def _session() -> str:
    context = get_script_run_ctx()
    assert context
    return context.session_id


def visit() -> Visit:
    if "visit" not in st.session_state:
        st.session_state.visit = _begin()
    found: Visit = st.session_state.visit
    VISITS.see(found, _session())
    return found


def _begin() -> Visit:
    # A connection that has already dropped shows no headers, and must not pass for the host's.
    asked = st.context.headers, st.context.ip_address, st.context.cookies
    if POLICY.is_visitor(*asked) or not is_open(_session()):
        return Visit("", Share(VISITOR, str(st.context.ip_address or "")))
    known = re.fullmatch("[0-9a-f]{64}", str(st.context.cookies.get(_COOKIE)))
    browser = known[0] if known else secrets.token_hex()
    return VISITS.left_by(browser, is_open) or Visit(browser)


def is_visitor() -> bool:
    """Visitors get no journal, no paths or addresses, and the host's keys only on loan."""
    return not visit().browser


def start_afresh() -> None:
    """For the next person at the same page."""
    same = visit()
    for each in (st.session_state, same.states, same.brief_states):
        each.clear()
    st.session_state.visit = same


def keep_in_touch() -> None:
    with st.container(key="unseen"):
        # A page with a timed fragment runs again when it reconnects, and so gets its sound back.
        st.fragment(lambda: None, run_every=_DAY_S)()
        if browser := visit().browser:
            script = f'document.cookie = "{_COOKIE}={browser}; path=/; samesite=strict"'
            st.html(f"<script>{script}</script>", unsafe_allow_javascript=True)
