"""The time by which practice is dated and planned."""

from datetime import datetime


def now() -> datetime:
    return datetime.now().astimezone()
