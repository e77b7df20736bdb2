"""The days ahead as an iCalendar file."""

import hashlib
from datetime import UTC, datetime, timedelta

from icalendar import Calendar, Event

from coach.practice.journal.undo import Place
from coach.practice.lessons.plan_words import of_day
from coach.practice.lessons.schedule import Schedule


def calendar_file(planned: Schedule, place: Place, minutes: int, now: datetime) -> bytes:
    """A day keeps its id, so a calendar that is given a mended plan changes that day."""
    calendar, song = Calendar(), hashlib.sha256(repr(place).encode()).hexdigest()[:16]
    calendar.add("prodid", "-//Vocal Coach//Practice plan//EN")
    calendar.add("version", "2.0")
    for each in planned.days:
        length = f" ({minutes} minutes)" * (each.kind in ("lines", "run"))
        event = Event()
        event.add("uid", f"vocal-coach-{song}-{each.day}")
        event.add("dtstamp", now.astimezone(UTC))
        event.add("dtstart", each.day)
        event.add("dtend", each.day + timedelta(1))
        event.add("summary", f"{place[1]}: {of_day(each)}{length}")
        event.add("transp", "TRANSPARENT")
        calendar.add_component(event)
    return bytes(calendar.to_ical())
