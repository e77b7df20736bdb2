"""An assignment's form: its song, demonstration or score, the words, backing and settings."""

from contextlib import suppress

import streamlit as st

from app.pages.classroom import songs
from app.pages.classroom.shared import TABLE, ClassState, Lesson, read_scheme
from app.state.visit import state
from app.widgets import common, journal_changes
from app.widgets.messages import showing_errors
from coach import CoachError
from coach.audio.take import LIFTED
from coach.issues.preferences import STRICTNESS, STYLES
from coach.notation import counted
from coach.practice.classroom.book import Book, fingerprint
from coach.practice.classroom.names import told_apart
from coach.practice.journal.assignments import save_assignment
from coach.practice.journal.rows import MAX_NAME_CHARS
from coach.practice.journal.setup import File, Setup
from coach.practice.journal.store import Journal
from coach.reference.reading import FORMATS, tunes

_KEPT = "kept"


def show_new(*, can_go_back: bool) -> None:
    st.subheader("A new assignment", anchor=False)
    _form(None, Setup(), ())
    if can_go_back:
        st.button("Cancel", on_click=setattr, args=(state(ClassState), "is_new", False))


def show_saved(book: Book, lesson: Lesson | None) -> None:
    setup, melody = Setup(), lesson and lesson.scheme.song.melody
    with suppress(CoachError):  # the page has said so, and saving again mends it
        setup = book.setup
    _form(book, setup, melody.parts if melody else ())
    if lesson and lesson.scheme.backing_choice not in ("", LIFTED):
        st.text(lesson.scheme.backing_choice)
    ids = [row.entry_id for row in book.takes()]
    what = f"{book.assignment.name}, with {counted(len(ids), 'take')}"
    journal_changes.delete_button(
        "Delete this assignment", "Yes, delete it", what, ids, [book.assignment.id]
    )


def _form(book: Book | None, old: Setup, parts: tuple[str, ...]) -> None:
    was, key = old.settings, f"{book and book.assignment} {fingerprint(old)}"
    released = songs.offer(book.assignment.id if book else "")
    new = next((song for song, each in released.items() if each.is_new), "")
    with st.form(f"assignment {key}"):
        title = book.assignment.name if book else ""
        name = st.text_input("Song", title, max_chars=MAX_NAME_CHARS, key=f"song {key}")
        left, right = st.columns(2, gap="medium")
        with left:
            titles = {_KEPT: old.melody.name} if old.melody else {}
            titles |= {"": "None"} | {song: each.name for song, each in released.items()}
            titles |= {tune: each.name for tune, each in tunes().items()}
            labels = dict(zip(titles, told_apart(list(titles.values())), strict=True))
            first = new or (_KEPT if old.melody else was.tune if was.tune in titles else "")
            label = "Your demonstration, or sheet music"
            melody = st.file_uploader(label, key=f"melody {key}", help=f"{FORMATS}.")
            st.caption("Your students can play a demonstration, and it is on their pages.")
            tune = st.selectbox(
                "Or this melody",
                list(titles),
                list(titles).index(first),
                format_func=labels.__getitem__,
                key=f"tune {key} {new}",
            )
            part = ""
            if parts:
                part = st.selectbox(
                    "Part",
                    ("", *parts),
                    1 + parts.index(was.part) if was.part in parts else 0,
                    format_func=lambda each: each or "Whichever each student sings",
                    key=f"part {key}",
                )
            backing = st.file_uploader("The backing that they sing to", key=f"backing {key}")
            if keeps_backing := bool(old.backing):
                label = f"Keep {common.unmarked(old.backing.name if old.backing else '')}"
                keeps_backing = st.checkbox(label, True, key=f"keep {key}")
        with right:
            words = st.text_area("Lyrics", was.lyrics, max_chars=20_000, key=f"words {key}")
            st.caption("Checking lyrics needs the speech recogniser, and takes much longer.")
            style = st.selectbox(
                "Style", STYLES, STYLES.index(was.style), common.spelt_out, f"style {key}"
            )
            levels = list(STRICTNESS)
            strictness = st.selectbox(
                "Strictness",
                levels,
                levels.index(was.strictness),
                common.spelt_out,
                f"strictness {key}",
            )
            same_key = st.toggle("Another key counts as wrong", was.same_key, key=f"key {key}")
        if book:
            st.caption(
                "After a change the takes are measured again. What you wrote stays, and so does "
                "every finished page."
            )
        if not st.form_submit_button("Save the assignment", type="primary"):
            return
        is_kept = tune == _KEPT and not melody
        settings = was.model_copy(
            update={
                "tune": tune if tune in tunes() and not melody else "",
                "part": part * is_kept,
                "lyrics": words,
                "style": style,
                "strictness": strictness,
                "same_key": same_key,
            }
        )
        kept = old.melody if is_kept else None, old.backing if keeps_backing else None
        with showing_errors():
            if tune in released:
                if not (song := released[tune].setup()):
                    raise CoachError("That song has been deleted from the journal.")
                kept = song.melody, song.backing
            files = (
                File(given.name, given.getvalue()) if given else otherwise
                for given, otherwise in zip((melody, backing), kept, strict=True)
            )
            usual = titles[tune] if settings.tune or tune in released else ""
            _save(book, name.strip() or usual, Setup(settings, *files))


def _save(book: Book | None, name: str, setup: Setup) -> None:
    """Only what can be read is saved."""
    if not name:
        raise CoachError("Give the song a name.")
    page, reading = state(ClassState), read_scheme(setup)
    if not common.wait_for(reading, lambda cause: common.failure("Nothing was saved.", cause)):
        return
    page.assignment = book.change(name, setup) if book else save_assignment(Journal(), name, setup)
    page.reading, page.is_new, page.section = (fingerprint(setup), reading), False, TABLE
    page.adding = {}
    st.rerun()
