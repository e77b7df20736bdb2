"""Any phrase, from the teacher and then from each student."""

from collections.abc import Iterator
from functools import partial

import streamlit as st

from app.jobs.work import BRIEF, Work
from app.pages.classroom.shared import JUMPED, LISTEN, SET_UP, ClassState, Lesson
from app.state.visit import bound, state
from app.widgets import common, components
from coach import CoachError, Region
from coach.audio.take import Samples
from coach.practice.classroom.passages import Passage, line_named
from coach.practice.classroom.table import class_passages
from coach.practice.classroom.turns import cut, in_turn, played
from visualizers.class_table import turns_view
from visualizers.playback import to_flac

NEEDS_MELODY = f"This needs the melody. Add a song, a demonstration or sheet music in **{SET_UP}**."


def open_on(passage: Passage) -> None:
    state(ClassState).section, state(ClassState).passage = LISTEN, passage.name
    JUMPED.put(True)


def show(lesson: Lesson) -> None:
    page, rows = state(ClassState), lesson.book.rows()
    found = {each.name: each for each in class_passages(rows)}
    if not (lesson.scheme.song.melody and found):
        st.info("No take of this song is in yet." if lesson.scheme.song.melody else NEEDS_MELODY)
        return
    if page.passage not in found:
        page.passage = next(iter(found))

    def label(name: str) -> str:
        return found[name].label + " · most get it wrong" * found[name].is_hard

    st.selectbox("Line", list(found), format_func=label, **bound(page, "passage"))
    passage, ids = found[page.passage], {row.student: row.entry_id for row in rows}
    st.text(passage.summary)
    st.caption("Wrong means missing a third of its notes, or making a slip that most make.")
    spans = {ids[name]: phrase.sung for name, phrase in passage.sung.items()}
    wanted = lesson.setup_id, passage.name, list(spans.items())
    if not page.turns or page.turns[0] != wanted or page.turns[1].cancelled:
        page.turns = wanted, Work(BRIEF, partial(_join, lesson, passage, spans))
    if joined := common.wait_for(page.turns[1]):
        first = "The original" if lesson.scheme.original else "The melody"
        first = "You" if lesson.scheme.demonstration else first
        components.class_view(turns_view(first, passage, joined[1]), joined[0])
    if absent := [row.student for row in rows if row.student not in passage.sung]:
        st.text(f"Not found in the take of: {', '.join(absent)}.")


def _join(
    lesson: Lesson, passage: Passage, spans: dict[str, Region], work: Work[object]
) -> tuple[bytes, list[Region]]:
    scheme, phrase = lesson.scheme, passage.phrase

    def pieces() -> Iterator[Samples]:
        assert scheme.song.melody
        if scheme.original:
            yield cut(scheme.original, phrase.written)
        else:
            yield played(line_named(scheme.song.melody, phrase.part), phrase.written)
        for count, (name, (entry_id, span)) in enumerate(
            zip(passage.sung, spans.items(), strict=True)
        ):
            work.advance("Finding the line in each take", count / len(spans))
            try:
                yield cut(lesson.book.journal.sound(entry_id)[1], span)
            except CoachError as error:
                raise CoachError(f"The take of {name} cannot be played. {error}") from None

    turns = in_turn(pieces())
    return to_flac(turns.sound), turns.spans
