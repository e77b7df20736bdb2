"""All that leans on parts of Streamlit that it does not document. An upgrade may move them."""

from pathlib import PurePath

from streamlit import runtime
from streamlit.runtime.scriptrunner import get_script_run_ctx
from streamlit.runtime.uploaded_file_manager import UploadedFile as UploadedFile

# The starts of its routes' paths.
UPLOADS = "/_stcore/upload_file/"
MEDIA = "/media/"
PAGE_NEEDS = (
    "/_stcore/bidi-components/",
    "/_stcore/health",
    "/_stcore/host-config",
    "/_stcore/stream",
    UPLOADS,
    MEDIA,
)


def this_session() -> str:
    context = get_script_run_ctx()
    assert context
    return context.session_id


def is_open(session: str) -> bool:
    return runtime.get_instance().is_active_session(session)


def withdraw(session: str) -> None:
    """Stops serving its sounds and downloads, and drops its uploads."""
    server = runtime.get_instance()
    server.media_file_mgr.clear_session_refs(session)
    server.media_file_mgr.remove_orphaned_files()
    server.uploaded_file_mgr.remove_session_files(session)


def close(session: str) -> None:
    """Only on the server's own thread."""
    runtime.get_instance().close_session(session)


def playing(file: str) -> list[str]:
    """The sessions whose page holds that sound or download."""
    held = runtime.get_instance().media_file_mgr._files_by_session_and_coord
    file_id = PurePath(file).stem
    return [session for session, own in list(held.items()) if file_id in list(own.values())]


def upload_bytes(session: str, file_id: str) -> int:
    files = runtime.get_instance().uploaded_file_mgr.get_files(session, [file_id])
    return sum(len(each.data) for each in files)


def drop_upload(session: str, file_id: str) -> None:
    context = get_script_run_ctx(suppress_warning=True)
    files = (context or runtime.get_instance()).uploaded_file_mgr
    files.remove_file(session, file_id)  # type: ignore[attr-defined]
