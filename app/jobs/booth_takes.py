"""A booth's limit on a take's length. The server cannot rely on a page to stop at it."""

from collections.abc import Callable

from app.jobs.shares import BOOTH_S
from coach.audio.take import Take
from coach.errors import TooLongError

_SLACK_S = 0.5  # heuristic: encoders pad


def within_limit(load: Callable[[], Take]) -> Take:
    too_long = TooLongError(
        f"The booth takes up to {BOOTH_S} seconds, and this is longer. Press Try again, and "
        "record or upload one verse."
    )
    try:
        take = load()
    except TooLongError:
        raise too_long from None
    if take.file_duration_s > BOOTH_S + _SLACK_S:
        raise too_long
    return take
