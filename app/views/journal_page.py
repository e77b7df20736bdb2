"""The Journal page, and the button that keeps a take in it. Neither exists on a shared server."""

from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import PurePath

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from app.journal_route import EXPORT_PATH
from app.reviews import Measured
from app.views import components, take_panel, widgets
from app.views.session import is_visitor
from app.views.state import brief_state, reporting, show_message, showing_errors
from app.work import LONG, TAKE_LIMITS, WORKERS, Work
from coach import CoachError, Review
from coach.coaches.catalogue import DEFAULT_MODEL
from coach.notation import counted
from coach.practice.journal import Entry, Journal
from coach.practice.journal_rows import Removed
from coach.practice.measures import (
    comparable,
    is_current,
    measure_label,
    measured_again,
    measures_of,
)
from visualizers.charts import progress_chart
from visualizers.view import Tracks, build_view


@dataclass
class JournalState:
    deletions: list[tuple[str, Removed]] = field(default_factory=list)  # held only for Undo
    revisions: dict[str, Work[None]] = field(default_factory=dict)  # by take


@dataclass
class KeptAs:
    song: str = ""


def keep_button(flac: bytes, measured: Measured, review: Review, which: str = "") -> None:
    if is_visitor():
        return
    kept, melody, label = take_panel.song_state(KeptAs), review.melody, f"Keep {which}in my journal"
    usual = melody.reference if melody and melody.same_song else PurePath(review.take.name).stem
    with st.popover(label), st.form(label, border=False):
        # Without a key, a new default would make a new field, and drop what was typed.
        key = f"{label} {take_panel.current().key} {usual}"
        song = st.text_input("Song", kept.song or usual, max_chars=100, key=key)
        note = st.empty()  # above the button, since a phone may show nothing below it
        note.caption("The sound and the review are saved on this machine, until you delete them.")
        if st.form_submit_button("Keep", type="primary"):
            with showing_errors():
                measures = measures_of(review, measured.result.performance)
                Journal().keep(song, review, measures, measured.tracks.model_dump_json(), flac)
                kept.song = song
                note.success("Kept. See the Journal page.")


def show() -> None:
    journal = Journal()
    st.title("Journal", anchor=False)
    st.caption("The takes that you chose to keep. They stay on this machine.")
    _undo_button(brief_state(JournalState).deletions)
    show_message()
    entries, damaged = journal.read()
    for each in damaged:
        with st.container(border=True):
            cause = (
                f"The review of {each.name} cannot be read. An export has any sound that is left."
            )
            widgets.failure("One take is damaged. The others are not affected.", cause)
            _delete_button("Delete the damaged take", "Yes, delete it", each.name, [each.id])
    if entries:
        _takes(journal, entries, [each.id for each in damaged])
    elif damaged:
        st.link_button("Export everything", EXPORT_PATH)
    else:
        st.info(
            "Nothing is kept yet. Under a review on the Coach page, press **Keep in my journal**."
        )


def _takes(journal: Journal, entries: list[Entry], damaged_ids: list[str]) -> None:
    songs = list(dict.fromkeys(entry.song for entry in reversed(entries)))
    waiting = st.container()
    with st.container(horizontal=True, vertical_alignment="bottom"):
        song = st.selectbox("Song", songs)
        own = [entry for entry in entries if entry.song == song]
        plotted = _plotted(journal, own, waiting)
        measures = list(dict.fromkeys(name for each in reversed(plotted) for name in each))
        measure = st.selectbox("Measure", measures, format_func=measure_label)
        st.link_button("Export everything", EXPORT_PATH)
        every_id = [entry.id for entry in entries] + damaged_ids
        what = f"everything in {journal.path} ({counted(len(every_id), 'take')})"
        _delete_button("Delete everything", "Yes, delete everything", what, every_id)
    times = [entry.kept_at.astimezone() for entry in own]
    chart = progress_chart(times, [each.get(measure) for each in plotted])
    st.plotly_chart(chart, config=widgets.NO_TOOLBAR)
    st.caption(
        "Each fault's measure is its worst moment in the take. Compare takes that were recorded "
        "alike."
    )
    labels = {
        e.id: f"{n}. {at:%d %b %Y, %H:%M} · {e.review.take.name}"
        for n, (e, at) in enumerate(zip(own, times, strict=True), 1)
    }
    with st.container(horizontal=True, vertical_alignment="bottom"):
        chosen = st.selectbox("Take", list(labels)[::-1], format_func=labels.__getitem__)
        entry, what = next(e for e in own if e.id == chosen), f"take {labels[chosen]}, of {song}"
        _delete_button("Delete this take", "Yes, delete it", what, [entry.id])
    try:
        tracks, flac = journal.sound(entry.id)
        view = build_view(Tracks.model_validate_json(tracks), entry.review)
    except (CoachError, ValueError):
        widgets.failure(
            "This take is damaged. The others are not affected.",
            f"{what[0].upper()}{what[1:]}, cannot be shown.",
        )
        return
    if entry.review.model == DEFAULT_MODEL and entry.review.verdict is None:
        st.caption("This review is as it was first written, with the score of that time.")
    components.timeline(view | {"kind": "kept", "scorecard": None}, flac, identity=entry.id)


def _plotted(journal: Journal, own: list[Entry], waiting: DeltaGenerator) -> list[dict[str, float]]:
    """Takes kept by an earlier release are first measured again, once."""
    stale = {each.id: each for each in own if not is_current(each.measures)}

    def revise(work: Work[None]) -> None:
        for done, entry in enumerate(stale.values()):
            work.advance(
                "Measuring older takes again, so that they can be compared", done / len(stale)
            )
            with suppress(CoachError):  # a damaged sound keeps its old measures, on their own line
                job = partial(
                    measured_again, entry.measures, entry.review, journal.sound(entry.id)[1]
                )
                journal.revise(entry.id, WORKERS.run(job, TAKE_LIMITS, work.stop))

    if not stale:
        return [comparable(each.measures) for each in own]
    begun = brief_state(JournalState).revisions
    if begun.keys().isdisjoint(stale):
        begun |= dict.fromkeys(stale, Work(LONG, revise))
    with waiting:
        widgets.wait_for(next(begun[each] for each in stale if each in begun))
    revised = {each.id: each.measures for each in journal.entries()}
    return [comparable(revised.get(each.id, each.measures)) for each in own]


def _delete_button(label: str, confirmation: str, what: str, entry_ids: list[str]) -> None:
    @reporting()
    def delete() -> None:
        if rows := Journal().delete(*entry_ids):
            brief_state(JournalState).deletions.append((what, rows))

    # Keyed by the takes, so a second click finds neither this button nor the next take's open.
    key = f"{label} {entry_ids}"
    with st.container(key=f"delete_{hash(key):x}", width="content"), st.popover(label, key=key):
        st.text(f"Delete {what}?")
        st.button(confirmation, f"confirm {key}", on_click=delete)


def _undo_button(deletions: list[tuple[str, Removed]]) -> None:
    @reporting()
    def undo() -> None:
        Journal().restore(deletions[-1][1])
        deletions.pop()

    with st.container(horizontal=True, vertical_alignment="center"):
        if deletions:
            st.text(f"Deleted {deletions[-1][0]}. You can undo this until you close the page.")
            st.button("Undo", f"undo {len(deletions)}", on_click=undo)
