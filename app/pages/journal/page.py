"""The Journal page: a song's progress, and its takes. Visitors get none."""

from functools import partial

import streamlit as st

from app.state.page import showing
from app.state.visit import state
from app.widgets import (
    common,
    components,
    journal_changes,
    measuring_again,
)
from app.widgets.journal_changes import Looking, delete_button
from app.widgets.messages import show_message
from coach import CoachError
from coach.coaches.catalogue import DEFAULT_MODEL
from coach.issues import CATEGORY_OF
from coach.notation import counted
from coach.practice.classroom.book import row_of
from coach.practice.journal.damage import damaged_sounds, plays
from coach.practice.journal.database import DEFAULT_SINGER
from coach.practice.journal.entries import Entry
from coach.practice.journal.measures import AREA, GOOD_NOTES, is_current
from coach.practice.journal.progress import Line, judged_alike, lines, whole_takes
from coach.practice.journal.rows import spelt_as
from coach.practice.journal.store import Journal
from coach.practice.lessons.habit import RECENT, Habit, habit_of
from visualizers.charts import progress_chart
from visualizers.student_page import student_view
from visualizers.view import Tracks, build_view

_TRENDS = {"better": "Better", "same": "About the same", "lower": "Lower"}


def show() -> None:
    journal = Journal()
    st.title("Journal", anchor=False)
    journal_changes.undo_button()
    journal_changes.finish_import()
    show_message()
    entries, damaged = journal.read()
    with st.container():
        for each in damaged:
            with st.container(border=True):
                cause = f"The review of {each.name} cannot be read."
                common.failure(
                    "One take is damaged. The others are not affected.",
                    f"{cause} An export has any sound that is left.",
                )
                delete_button("Delete the damaged take", "Yes, delete it", each.name, [each.id])
    with st.container():
        singer = _singer(entries)
        if singer:
            _practice(journal, [each for each in entries if each.singer == singer])
        elif not damaged:
            st.info(
                "No take is kept yet. Under a review on the Coach page, press **Keep in my "
                "journal**. This page then shows your progress, and the Practice page has an "
                "exercise for you."
            )
    st.divider()
    st.caption("Your journal stays on this machine.")
    journal_changes.whole_journal(
        journal, singer, [e.id for e in entries] + [e.id for e in damaged]
    )


def _menu(label: str, name: str, labels: dict[str, str], usual: str) -> str:
    """For one field of `Looking`."""
    looking, key = state(Looking), f"looking_{name}"
    wanted = spelt_as(getattr(looking, name), labels)
    tied = showing(key, wanted if wanted in labels else usual, partial(setattr, looking, name))
    return str(st.selectbox(label, labels, format_func=labels.__getitem__, width=420, **tied))


def _singer(entries: list[Entry]) -> str | None:
    names = sorted({each.singer for each in entries}, key=str.casefold)
    with st.container():
        if len(names) < 2:
            return next(iter(names), None)
        own = [each.singer for each in entries if not each.assignment]
        usual = own[-1] if own else DEFAULT_SINGER if DEFAULT_SINGER in names else names[0]
        return _menu("Singer", "singer", {name: name for name in names}, usual)


def _practice(journal: Journal, entries: list[Entry]) -> None:
    singer, songs = entries[0].singer, {each.song: each.song for each in reversed(entries)}
    wanted = spelt_as(state(Looking).song, songs)
    song = wanted if wanted in songs else entries[-1].song
    with st.container():
        if measuring_again.older([e for e in entries if e.song == song or e in entries[-RECENT:]]):
            entries = journal.entries(singer) or entries
    st.subheader("Progress", anchor=False)
    own = [each for each in entries if each.song == song]
    with st.container(horizontal=True, vertical_alignment="bottom"):
        _menu("Song", "song", songs, song)
        if st.button("Sing this song"):
            journal_changes.go_and_sing((singer, song))
        if st.button("Practise this song"):
            journal_changes.go_and_practise((singer, song))
        journal_changes.move_song(singer, song)
        measuring_again.button(own)
    with st.container(key="progress"):
        measuring_again.finish()
        _progress(own, habit_of(entries))
    if own:
        st.subheader("Takes", anchor=False)
        with st.container():
            if lost := [f"Damaged: {each.name}." for each in damaged_sounds(journal, own)]:
                common.failure(
                    "Importing an export that was made before the damage mends it.", "\n".join(lost)
                )
        _take(journal, own)


def _progress(own: list[Entry], habit: Habit | None) -> None:
    takes = whole_takes(own)
    found = lines(takes)
    areas = [each for each in found if each.key.startswith(AREA)]
    if not judged_alike(takes):
        st.info(
            "These takes were judged with different melodies or settings, which moves the marks. "
            "Press **Measure again** to judge them alike."
        )
    if len(takes) < 2 or not found:
        for line in (each for each in found if each not in areas):
            st.text(f"{line.title}: {line.text}")
        st.caption("Keep another take of this song to see your progress on a chart.")
        return
    times = [each.kept_at.astimezone() for each in takes]
    shown = [each for each in found if each not in areas]
    for n, column in enumerate(st.columns(len(shown) + bool(areas), gap="medium")):
        with column, st.container(gap="xsmall"):
            with st.container(height=44, border=False, vertical_alignment="center"):
                line = shown[n] if n < len(shown) else _area(areas, habit)
                if n < len(shown):
                    st.markdown(f"**{line.title}**")
            st.plotly_chart(progress_chart(times, line), config=common.NO_TOOLBAR, key=f"line_{n}")
            st.text(line.text)
    with st.container(gap=None):
        for trend, word in _TRENDS.items():
            if titles := [each.title.lower() for each in areas if each.trend == trend]:
                st.text(f"{word}: {', '.join(titles)}.")
    notes = [
        "Higher is always better. The grey band is ordinary variation round your first take: one "
        "singer often moves that much from verse to verse."
    ]
    if any(each.key == GOOD_NOTES for each in found):
        notes.append(
            "With no melody, a note counts as in tune if it fits your other notes, as six in ten "
            "do by chance. Add the melody for a truer line."
        )
    if n_parts := sum(is_current(each.measures) for each in own) - len(takes):
        notes.append(f"Left out as only a part of the song: {counted(n_parts, 'take')}.")
    st.caption(" ".join(notes))


def _area(areas: list[Line], habit: Habit | None) -> Line:
    """That of the habit in hand, until another is chosen."""
    titles = {each.key: each.title for each in areas}
    usual = f"{AREA}{CATEGORY_OF[habit.issue]}" if habit else ""
    index = list(titles).index(usual) if usual in titles else 0
    key = st.selectbox("Area", titles, index, titles.__getitem__, label_visibility="collapsed")
    return next(each for each in areas if each.key == key)


def _take(journal: Journal, own: list[Entry]) -> None:
    labels = {
        e.id: f"{n}. {e.kept_at.astimezone():%d %b %Y, %H:%M} · {e.review.take.name}"
        for n, e in reversed(list(enumerate(own, 1)))
    }
    with st.container(horizontal=True, vertical_alignment="bottom"):
        chosen = _menu("Take", "take", labels, own[-1].id)
        entry = next(each for each in own if each.id == chosen)
        what = f"take {own.index(entry) + 1} of {entry.song} ({entry.review.take.name})"
        journal_changes.move_take(entry)
        delete_button("Delete this take", "Yes, delete it", what, [entry.id])
    try:
        tracks, flac = journal.sound(entry.id)
        drawn = Tracks.model_validate_json(tracks)
        view = (
            student_view(drawn, row_of(entry), entry.song)
            if entry.edits
            else build_view(drawn, entry.review)
        )
    except (CoachError, ValueError):
        common.failure(
            "This take is damaged. The others are not affected.",
            f"{what[0].upper()}{what[1:]} cannot be shown.",
        )
        return
    if entry.review.model == DEFAULT_MODEL and entry.review.verdict is None:
        st.caption("This review is as it was first written, with the score of that time.")
    flac = flac if plays(flac) else b""  # its review is still worth reading
    other = measuring_again.with_music(entry, flac) if flac else None
    shown = view | {"kind": "kept", "scorecard": None}
    components.timeline(shown, flac, identity=entry.id + "+" * bool(other), other=other)
