"""The Journal page, and the button that keeps a take in it. Neither exists on a shared server."""

from pathlib import PurePath

import streamlit as st

from app.policy import POLICY
from app.studio import Outcome, Visit
from app.views import components
from app.views.state import visitor
from coach import CoachError
from coach.practice.journal import Entry, Journal, Row, measures_of
from visualizers.charts import progress_chart
from visualizers.view import Tracks, build_view


def keep_button(visit: Visit, outcome: Outcome, label: str = "Keep in my journal") -> None:
    if POLICY.shared:
        return
    me, review = visitor(), outcome.review
    usual = (
        review.melody.reference
        if review.melody and review.melody.same_song
        else PurePath(review.take.name).stem
    )
    with st.popover(label), st.form(label, border=False):
        song = st.text_input("Song", me.song or usual, max_chars=100)
        st.caption("The sound and the review are saved on this machine, until you delete them.")
        if st.form_submit_button("Keep", type="primary"):
            try:
                measures = measures_of(review, outcome.analysis)
                Journal().keep(song, review, measures, outcome.tracks.model_dump_json(), visit.flac)
            except CoachError as error:
                st.text(str(error))
            else:
                me.song = song
                st.success("Kept. See the Journal page.")


def show() -> None:
    journal = Journal()
    st.title("Journal", anchor=False)
    st.caption("The takes that you chose to keep. They stay on this machine.")
    _undo_button()
    if not (entries := journal.entries()):
        st.info(
            "Nothing is kept yet. Under a review on the Coach page, press **Keep in my journal**."
        )
        return
    songs = list(dict.fromkeys(entry.song for entry in reversed(entries)))
    with st.container(horizontal=True, vertical_alignment="bottom"):
        song = st.selectbox("Song", songs)
        own = [entry for entry in entries if entry.song == song]
        measure = st.selectbox(
            "Measure", list(dict.fromkeys(name for each in own for name in each.measures))
        )
        st.download_button(
            "Export everything",
            journal.export,
            "vocal-coach-journal.zip",
            "application/zip",
            on_click="ignore",
        )
        _delete_button(
            "Delete everything",
            "Yes, delete everything",
            f"all {len(entries)} takes from {journal.path}",
            [entry.id for entry in entries],
        )
    times = [entry.kept_at.astimezone() for entry in own]
    st.plotly_chart(
        progress_chart(times, [each.measures.get(measure) for each in own]),
        config={"displayModeBar": False},
    )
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
        what = f"take {labels[chosen]}, of {song}"
        _delete_button("Delete this take", "Yes, delete it", what, [chosen])
    _review(journal, next(entry for entry in own if entry.id == chosen))


def _deletions() -> list[tuple[str, list[Row]]]:
    """What can be brought back, oldest first. It is in memory only."""
    deletions: list[tuple[str, list[Row]]] = st.session_state.setdefault("deletions", [])
    return deletions


def _delete_button(label: str, confirmation: str, what: str, entry_ids: list[str]) -> None:
    def delete() -> None:
        if rows := Journal().delete(*entry_ids):
            _deletions().append((what, rows))

    # Keyed by the takes, so a second click finds neither this button nor the next take's open.
    key = f"{label} {entry_ids}"
    with st.container(key=f"delete_{hash(key):x}", width="content"), st.popover(label, key=key):
        st.text(f"Delete {what}?")
        st.button(confirmation, f"confirm {key}", on_click=delete)


def _undo_button() -> None:
    def undo() -> None:
        Journal().restore(_deletions()[-1][1])
        _deletions().pop()

    with st.container(horizontal=True, vertical_alignment="center"):
        if deletions := _deletions():
            st.text(f"Deleted {deletions[-1][0]}. You can undo this until you close the page.")
            st.button("Undo", f"undo {len(deletions)}", on_click=undo)


def _review(journal: Journal, entry: Entry) -> None:
    tracks, flac = journal.sound(entry.id)
    view = build_view(Tracks.model_validate_json(tracks), entry.review) | {
        "kind": "kept",
        "scorecard": None,
    }
    components.review(entry.id, view, flac, lambda _: None)
