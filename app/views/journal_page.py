"""The Journal page, and the button that keeps a take in it. Neither exists on a shared server."""

from dataclasses import dataclass, field
from pathlib import PurePath

import streamlit as st

from app.policy import POLICY
from app.reviews import Measured
from app.views import components, widgets
from app.views.state import reporting, show_message, showing_errors, state
from coach import Review
from coach.notation import counted
from coach.practice.journal import Entry, Journal, Row
from coach.practice.measures import measure_label, measures_of
from visualizers.charts import progress_chart
from visualizers.view import Tracks, build_view


@dataclass
class JournalState:
    song: str = ""  # the last that a take was kept under
    deletions: list[tuple[str, list[Row]]] = field(default_factory=list)  # held only for Undo


def keep_button(flac: bytes, measured: Measured, review: Review, which: str = "") -> None:
    if POLICY.shared:
        return
    page, melody, label = state(JournalState), review.melody, f"Keep {which}in my journal"
    usual = melody.reference if melody and melody.same_song else PurePath(review.take.name).stem
    with st.popover(label), st.form(label, border=False):
        song = st.text_input("Song", page.song or usual, max_chars=100)
        st.caption("The sound and the review are saved on this machine, until you delete them.")
        if st.form_submit_button("Keep", type="primary"):
            with showing_errors():
                measures = measures_of(review, measured.result.performance)
                Journal().keep(song, review, measures, measured.tracks.model_dump_json(), flac)
                page.song = song
                st.success("Kept. See the Journal page.")


def show() -> None:
    journal = Journal()
    st.title("Journal", anchor=False)
    st.caption("The takes that you chose to keep. They stay on this machine.")
    _undo_button(state(JournalState).deletions)
    show_message()
    if not (entries := journal.entries()):
        st.info(
            "Nothing is kept yet. Under a review on the Coach page, press **Keep in my journal**."
        )
        return
    songs = list(dict.fromkeys(entry.song for entry in reversed(entries)))
    with st.container(horizontal=True, vertical_alignment="bottom"):
        song = st.selectbox("Song", songs)
        own = [entry for entry in entries if entry.song == song]
        measures = list(dict.fromkeys(name for each in own for name in each.measures))
        measure = st.selectbox("Measure", measures, format_func=measure_label)
        widgets.download("Export everything", journal.export, "vocal-coach", "journal.zip")
        what = f"everything in {journal.path} ({counted(len(entries), 'take')})"
        _delete_button("Delete everything", "Yes, delete everything", what, entries)
    times = [entry.kept_at.astimezone() for entry in own]
    chart = progress_chart(times, [each.measures.get(measure) for each in own])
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
        _delete_button("Delete this take", "Yes, delete it", what, [entry])
    tracks, flac = journal.sound(entry.id)
    view = build_view(Tracks.model_validate_json(tracks), entry.review)
    components.timeline(view | {"kind": "kept", "scorecard": None}, flac, identity=entry.id)


def _delete_button(label: str, confirmation: str, what: str, entries: list[Entry]) -> None:
    entry_ids = [entry.id for entry in entries]

    @reporting()
    def delete() -> None:
        if rows := Journal().delete(*entry_ids):
            state(JournalState).deletions.append((what, rows))

    # Keyed by the takes, so a second click finds neither this button nor the next take's open.
    key = f"{label} {entry_ids}"
    with st.container(key=f"delete_{hash(key):x}", width="content"), st.popover(label, key=key):
        st.text(f"Delete {what}?")
        st.button(confirmation, f"confirm {key}", on_click=delete)


def _undo_button(deletions: list[tuple[str, list[Row]]]) -> None:
    @reporting()
    def undo() -> None:
        Journal().restore(deletions[-1][1])
        deletions.pop()

    with st.container(horizontal=True, vertical_alignment="center"):
        if deletions:
            st.text(f"Deleted {deletions[-1][0]}. You can undo this until you close the page.")
            st.button("Undo", f"undo {len(deletions)}", on_click=undo)
