"""Where the Class page saves a note and gets its downloads, outside Streamlit's script."""

from urllib.parse import quote

from app.state.server_run import server_run

MAX_NOTE_CHARS = 20_000  # heuristic: several pages


def pages_path(assignment: str) -> str:
    return f"{server_run().class_path}/{quote(assignment)}"


def spreadsheet_path(assignment: str) -> str:
    return f"{pages_path(assignment)}?only=spreadsheet"


def feedback_path(assignment: str, platform: str) -> str:
    return f"{pages_path(assignment)}?for={platform}"


def take_path(assignment: str, take: str) -> str:
    """Gives the take's page, and takes its note."""
    return f"{pages_path(assignment)}?take={quote(take)}"
