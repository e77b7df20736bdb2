"""Reading a score, lyrics or a saved comparison: in a worker, while the page waits."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import streamlit as st

from app.jobs.work import FILES, WORKERS, Work, file_limits
from app.state.visit import T, state, visit
from app.widgets import common


@dataclass
class Readings:
    """By the place on the page that waits for them."""

    begun: dict[str, tuple[Work[Any], Callable[[Any], None]]] = field(default_factory=dict)


def in_worker(read: Callable[[], T], size_bytes: int) -> Work[T]:
    """`read` must pickle."""
    return Work(FILES, lambda own: WORKERS.run(read, file_limits(size_bytes), own.stop))


def start(place: str, read: Callable[[], T], size_bytes: int, use: Callable[[T], None]) -> None:
    """For a callback. It takes the place of any file that is still waiting."""
    begun = state(Readings).begun
    if place in begun:
        begun[place][0].cancel()
    work = in_worker(read, size_bytes)
    visit().works.add(work)
    begun[place] = work, use


def finish(*places: str) -> None:
    """Waits, then uses what was read or says why not. Call it before drawing what `use` changes."""
    begun = state(Readings).begun
    with st.container():  # always there, so that what follows keeps its place on the page
        for place in [each for each in places if each in begun]:
            work, use = begun[place]
            result = common.wait_for(work, _refused, can_cancel=True)
            del begun[place]
            if not work.error:
                use(result)


def _refused(cause: str) -> None:
    common.failure("That file could not be used.", cause)
