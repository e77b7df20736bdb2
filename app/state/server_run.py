"""What lasts until the server stops, and is shared by all visits."""

import secrets

from app.jobs.class_batch import Batches
from app.jobs.class_hand_ins import HandIns
from app.jobs.shares import Arrival, Arrivals
from app.jobs.take_store import TakeStore
from app.state.booth_reports import BoothReports
from app.state.inboxes import Inboxes
from app.state.policy import Policy
from app.state.visits import Visits


class ServerRun:
    def __init__(self, policy: Policy) -> None:
        self.policy = policy
        self.takes = TakeStore()
        self.arrivals = Arrivals()
        self.inboxes = Inboxes(self.arrivals)
        self.uncollected_uploads: dict[tuple[str, str], Arrival] = {}  # by session and file
        self.visits = Visits(self.takes, self.inboxes)
        self.booth_reports = BoothReports()
        self.class_batches = Batches()
        self.hand_ins = HandIns()
        # Only the host's pages show these addresses.
        self.export_path = f"export/{secrets.token_hex()}"
        self.class_path = f"class-pages/{secrets.token_hex()}"


_current = ServerRun(Policy())


def begin(policy: Policy) -> ServerRun:
    global _current
    before, _current = _current, ServerRun(policy)
    # The students' port opens first, and may already have been sent a take.
    _current.class_batches, _current.hand_ins = before.class_batches, before.hand_ins
    return _current


def server_run() -> ServerRun:
    """Streamlit runs the pages' script with no arguments, so it cannot be handed to them."""
    return _current
