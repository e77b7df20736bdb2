"""Measuring kept takes again: an earlier release's by themselves, and a song's on request."""

from dataclasses import dataclass, field
from functools import partial

import streamlit as st

from app.jobs.journal_measuring import measure_takes
from app.jobs.kept_takes import other_sound
from app.jobs.measuring import OtherSound
from app.jobs.work import BRIEF, LONG, TAKE_LIMITS, WORKERS, Work
from app.state.page import Once
from app.state.visit import brief_state
from app.widgets import common, in_view
from coach.notation import counted
from coach.practice.journal.entries import Entry
from coach.practice.journal.measures import is_current
from coach.practice.journal.store import Journal

_OUTCOME = Once[tuple[str | None, list[str]]]("measured again")  # the error, and each take's


@dataclass
class _Measuring:
    older: dict[str, Work[list[str]]] = field(default_factory=dict)  # by take; each is tried once
    asked: Work[list[str]] | None = None
    n_asked: int = 0
    mixing: tuple[str, Work[OtherSound | None]] | None = None  # for the take that is shown


def older(entries: list[Entry]) -> bool:
    """Those of an earlier release. One whose sound is damaged stays off the lines."""
    begun = brief_state(_Measuring).older
    if not (stale := [each for each in entries if not is_current(each.measures)]):
        return False
    if new := [each for each in stale if each.id not in begun or begun[each.id].cancelled]:
        work = Work(LONG, partial(measure_takes, new, rewrite=False))
        begun |= {each.id: work for each in new}
    for work in dict.fromkeys(begun[each.id] for each in stale):
        common.wait_for(work)
    return True


def with_music(entry: Entry, flac: bytes) -> OtherSound | None:
    def mix(work: Work[OtherSound | None]) -> OtherSound | None:
        if not (music := Journal().sung_to(entry.id)):
            return None
        work.advance("Setting the take beside its music", None)
        return WORKERS.run(partial(other_sound, entry, flac, music), TAKE_LIMITS, work.stop)

    held = brief_state(_Measuring)
    if not held.mixing or held.mixing[0] != entry.id or held.mixing[1].cancelled:
        if held.mixing:
            held.mixing[1].cancel()
        held.mixing = entry.id, Work(BRIEF, mix)
    work = held.mixing[1]
    other = common.wait_for(work, lambda cause: st.text(f"It plays without its music. {cause}"))
    if work.error:  # an import may mend it
        held.mixing = None
    return other


def button(own: list[Entry]) -> None:
    def begin() -> None:
        if not (held.asked and not held.asked.done):
            held.n_asked += 1
            held.asked = Work(LONG, partial(measure_takes, mine, rewrite=True))

    # An assignment's takes are measured on its own page, by its settings.
    held, mine = brief_state(_Measuring), [each for each in own if not each.assignment]
    if mine:
        key = f"measure_again_{held.n_asked}"  # a new key closes it
        with (
            st.container(key=f"{key}_place", width="content"),
            st.popover("Measure again", key=key),
        ):
            st.text(
                f"This judges {counted(len(mine), 'take')} with the melody, lyrics and settings "
                "that the song has now, each with its own music. The built-in coach's reviews are "
                "written anew."
            )
            st.button("Yes, measure again", on_click=begin)


def finish() -> None:
    held = brief_state(_Measuring)
    if held.asked:
        failures = common.wait_for(held.asked, can_cancel=True)
        _OUTCOME.put((held.asked.error, failures or []))
        held.asked = None
        st.rerun()
    if outcome := _OUTCOME.take():
        with in_view.noticed():
            if cause := outcome[0] or "\n".join(outcome[1]):
                common.failure("Not every take was measured again.", cause)
            else:
                st.success("Measured again.")
