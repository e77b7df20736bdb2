"""The Journal page, and the button that keeps a take in it. Neither exists on a shared server."""

from dataclasses import dataclass, field
from pathlib import PurePath

import streamlit as st

from app.journal_route import EXPORT_PATH
from app.reviews import Measured
from app.views import components, take_panel, widgets
from app.views.session import is_visitor
from app.views.state import brief_state, reporting, show_message, showing_errors
from coach import CoachError, Review
from coach.notation import counted
from coach.practice.journal import Entry, Journal, Row
from coach.practice.measures import measure_label, measures_of
from visualizers.charts import progress_chart
from visualizers.view import Tracks, build_view


@dataclass
class JournalState:
    deletions: list[tuple[str, list[Row]]] = field(default_factory=list)  # held only for Undo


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
    with st.container(horizontal=True, vertical_alignment="bottom"):
        song = st.selectbox("Song", songs)
        own = [entry for entry in entries if entry.song == song]
        measures = list(dict.fromkeys(name for each in own for name in each.measures))
        measure = st.selectbox("Measure", measures, format_func=measure_label)
        st.link_button("Export everything", EXPORT_PATH)
        every_id = [entry.id for entry in entries] + damaged_ids
        what = f"everything in {journal.path} ({counted(len(every_id), 'take')})"
        _delete_button("Delete everything", "Yes, delete everything", what, every_id)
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
    components.timeline(view | {"kind": "kept", "scorecard": None}, flac, identity=entry.id)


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


def _undo_button(deletions: list[tuple[str, list[Row]]]) -> None:
    @reporting()
    def undo() -> None:
        Journal().restore(deletions[-1][1])
        deletions.pop()

    with st.container(horizontal=True, vertical_alignment="center"):
        if deletions:
            st.text(f"Deleted {deletions[-1][0]}. You can undo this until you close the page.")
            st.button("Undo", f"undo {len(deletions)}", on_click=undo)
