"""If one of these fails after an upgrade of Streamlit, mend `app/state/streamlit_internals.py`."""

import re
from importlib.resources import files
from pathlib import Path

import pytest
import streamlit
from streamlit import config
from streamlit.runtime import Runtime
from streamlit.runtime.uploaded_file_manager import UploadedFileRec

from app.server.start import build
from app.state import streamlit_internals as internals


@pytest.fixture
def served(monkeypatch, fresh_run):
    monkeypatch.setattr(Runtime, "_instance", None)
    monkeypatch.setattr(config, "_main_script_path", config._main_script_path)
    return build(fresh_run, None)._build_starlette_app()


def modules_with(pattern):
    root = files("app")
    found = (path for path in root.rglob("*.py") if re.search(pattern, path.read_text("utf-8")))
    return [path.relative_to(root).as_posix() for path in found]


def test_one_file_leans_on_them_and_one_touches_session_state():
    leaning = r"(from|import) streamlit\.(?!errors|typing)|from streamlit import|\bst\.(_|runtime)"
    assert modules_with(leaning) == ["state/streamlit_internals.py"]
    assert modules_with(r"session_state") == ["state/page.py"]


def test_streamlits_routes_are_where_the_gate_expects_them(served):
    paths = [route.path for route in served.routes]
    moved = [own for own in internals.PAGE_NEEDS if not any(p.startswith(own) for p in paths)]
    assert not moved
    assert {f"{internals.UPLOADS}{{session_id}}/{{file_id}}", "/media/{file_id:path}"} < set(paths)


def test_a_sessions_sounds_are_found_and_withdrawn(served):
    address = Runtime.instance().media_file_mgr.add(b"la", "audio/wav", "here")
    (session,) = internals.playing(address)
    assert not internals.is_open(session)
    internals.withdraw(session)
    internals.close(session)
    assert internals.playing(address) == []


def test_an_upload_is_measured_and_dropped(served):
    file = UploadedFileRec("take", "take.wav", "audio/wav", b"sung")
    Runtime.instance().uploaded_file_mgr.add_file("page", file)
    assert internals.upload_bytes("page", "take") == 4
    internals.drop_upload("page", "take")
    assert internals.upload_bytes("page", "take") == 0


def test_the_elements_that_our_styles_name_are_still_in_streamlits_page():
    styles = "".join(path.read_text("utf-8") for path in files("app").rglob("*.css"))
    missing = set(re.findall(r"\bst[A-Z]\w+", styles))
    assert missing
    for script in Path(streamlit.__file__).with_name("static").rglob("*.js"):
        missing -= set(re.findall(r"st[A-Z]\w+", script.read_text("utf-8")))
    assert not missing
