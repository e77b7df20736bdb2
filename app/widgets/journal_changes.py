"""Renaming, moving, deleting and undoing; exporting and importing."""

import io
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from urllib.parse import urlencode

import streamlit as st

from app.jobs.work import LONG, Work
from app.state.page import widget_value
from app.state.server_run import server_run
from app.state.visit import brief_state, state
from app.widgets import common, in_view, intake, song_memory, waiting_takes
from app.widgets.messages import reporting, showing_errors
from app.widgets.song_memory import Singing
from coach.audio.decoding import MAX_FILE_MB
from coach.notation import counted
from coach.practice.journal.added_songs import added_songs
from coach.practice.journal.assignments import all_assignments
from coach.practice.journal.database import DEFAULT_SINGER
from coach.practice.journal.entries import Entry
from coach.practice.journal.importing import Imported, import_zip
from coach.practice.journal.practice import practised_songs
from coach.practice.journal.rows import MAX_NAME_CHARS, spelt_as, tidy_name
from coach.practice.journal.store import Journal
from coach.practice.journal.undo import Place, Removed

_UNDONE_S = 10  # heuristic: for which an Undo that is done holds its place, and is read


@dataclass
class Looking:
    """What the page shows. It follows a name that is changed."""

    singer: str = ""
    song: str = ""
    take: str = ""


@dataclass
class _Deletion:
    what: str
    rows: Removed | None  # only for Undo, after which they are None
    undone_s: float = 0.0


@dataclass
class _Held:
    deletions: list[_Deletion] = field(default_factory=list)
    importing: Work[Imported] | None = None
    # Names the last deletion or Undo. It is drawn on every run, as a second click may end any one.
    change: tuple[str, in_view.Block] | None = None


def go_and_sing(place: Place) -> None:
    with showing_errors():
        waiting_takes.put_aside()
        song_memory.choose(place)
        st.switch_page(st.Page(lambda: None, url_path="coach", default=True))


def go_and_practise(place: Place) -> None:
    state(Looking).singer, state(Looking).song = place
    st.switch_page(st.Page(lambda: None, url_path="practice"))


def delete_button(
    label: str,
    confirmation: str,
    what: str,
    entry_ids: list[str],
    assignments: Sequence[str] = (),
    songs: Sequence[Place] = (),
) -> None:
    # Fetched first: a second click can end the callback wherever it touches the session.
    deletions = (held := brief_state(_Held)).deletions

    @reporting()
    def delete() -> None:
        if rows := Journal().delete(*entry_ids, assignments=assignments, songs=songs):
            deletions[:] = [*(each for each in deletions if each.rows), _Deletion(what, rows)]
            held.change = f"deleted {time.monotonic()}", "center"

    # Keyed by the takes, so a second click finds neither this button nor the next take's open.
    key = f"{label} {entry_ids}" + f" {songs}" * bool(songs)
    with st.container(key=f"delete_{hash(key):x}", width="content"), st.popover(label, key=key):
        st.text(f"Delete {what}?")
        st.button(confirmation, f"confirm {key}", on_click=delete)


def undo_button() -> None:
    """One that is done stays a while, so that a second click finds no other Undo in its place."""
    deletions = (held := brief_state(_Held)).deletions

    @reporting()
    def undo(deletion: _Deletion) -> None:
        if deletion.rows:
            Journal().restore(deletion.rows)
            deletion.rows, deletion.undone_s = None, time.monotonic()
            held.change = f"undone {deletion.undone_s}", "nearest"  # it stays under the thumb

    if all(time.monotonic() - each.undone_s > _UNDONE_S for each in deletions if not each.rows):
        deletions[:] = [each for each in deletions if each.rows]
    with st.container(key="undo"):
        for each in reversed(deletions):
            label, key = "Undo" if each.rows else "Undone", f"undo {id(each)}"
            with st.container(horizontal=True):
                st.button(label, key, on_click=undo, args=(each,), disabled=not each.rows)
                text = f"Deleted {each.what}. You can undo this until you close the page."
                st.text(text if each.rows else f"Brought back {each.what}.", width="stretch")
            if each.rows:
                break
    if held.change and deletions:
        in_view.reveal("undo", held.change[1], about=held.change[0])
        if held.change[1] == "center":  # the page scrolls from under her thumb
            in_view.hold_taps(held.change[0])


def _names_form(label: str, about: str, names: dict[str, str], save: Callable[..., None]) -> None:
    """`save` is given the names as typed. The form closes, since its key changes with them."""
    key = f"{label} {about} {names}"
    place = st.container(key=f"names_{hash(key):x}", width="content")
    with place, st.popover(label, key=key), st.form(f"form {key}", border=False):
        typed = {
            what: st.text_input(f"{what.title()}'s name", name, max_chars=MAX_NAME_CHARS)
            for what, name in names.items()
        }
        st.caption("Takes with the same singer and song are set side by side.")
        if st.form_submit_button("Save", type="primary"):
            with showing_errors():
                save(**{what: tidy_name(name, what) for what, name in typed.items()})
                st.rerun()


def move_take(entry: Entry) -> None:
    def save(take: str, song: str, singer: str) -> None:
        Journal().refile(entry, take, song, singer)
        vars(state(Looking)).update(singer=singer, song=song, take=entry.id)

    names = {"take": entry.review.take.name[:MAX_NAME_CHARS], "song": entry.song}
    _names_form("Rename or move this take", entry.id, names | {"singer": entry.singer}, save)


def move_song(was_singer: str, was_song: str, label: str = "Rename or move this song") -> None:
    def save(song: str, singer: str) -> None:
        was = was_singer, was_song
        Journal().move(Journal().ids(*was), singer=singer, song=song, songs=[was])
        vars(state(Looking)).update(singer=singer, song=song)
        if ((singing := state(Singing)).singer, singing.song) == (was_singer, was_song):
            singing.singer = spelt_as(singer, Journal().singers())
            singing.song = spelt_as(song, Journal().songs(singing.singer))

    _names_form(label, "", {"song": was_song, "singer": was_singer}, save)


def _added_songs(places: list[Place]) -> None:
    """They may have no take, and so be nowhere else on the page."""
    with st.expander("Songs that you added", key="added_songs"):
        for singer, song in places:
            with st.container(horizontal=True, vertical_alignment="center"):
                st.text(song + f" ({singer})" * (singer != DEFAULT_SINGER), width="stretch")
                move_song(singer, song, "Rename")
                takes = Journal().ids(singer, song)
                what = f"{song}, with its tune" + f" and {counted(len(takes), 'take')}" * bool(
                    takes
                )
                delete_button("Delete", "Yes, delete the song", what, takes, (), [(singer, song)])


def whole_journal(journal: Journal, chosen: str | None, every_id: list[str]) -> None:
    def rename(singer: str) -> None:
        assert chosen
        journal.rename_singer(chosen, singer)
        state(Looking).singer = singer
        if state(Singing).singer == chosen:
            state(Singing).singer = spelt_as(singer, journal.singers())

    assignments = [each.id for each in all_assignments(journal)]
    added = list(dict.fromkeys([*added_songs(journal), *practised_songs(journal)]))
    with st.container():
        if from_files := sorted(added_songs(journal)):
            _added_songs(from_files)
    with st.container(horizontal=True):
        if chosen:
            _names_form("Rename this singer", "", {"singer": chosen}, rename)
        if chosen and (assignments or journal.singers() != [DEFAULT_SINGER]):
            st.link_button(
                "Export this singer", f"{server_run().export_path}?{urlencode({'singer': chosen})}"
            )
            own, theirs = journal.ids(chosen), [each for each in added if each[0] == chosen]
            what = f"{chosen}, with their songs and {counted(len(own), 'take')}"
            delete_button("Delete this singer", "Yes, delete the singer", what, own, (), theirs)
        if every_id or assignments or added:
            st.link_button("Export everything", server_run().export_path)
            held = counted(len(every_id), "take")
            held += f" and {counted(len(assignments), 'assignment')}" * bool(assignments)
            held += f" and {counted(len(added), 'song')} to learn" * bool(added)
            what = f"everything in {journal.path} ({held})"
            delete_button(
                "Delete everything", "Yes, delete everything", what, every_id, assignments, added
            )
    with st.expander("Import a journal from another machine", key="journal_import"):
        hint = "Whose is it? Leave this empty to keep the names in it"
        st.text_input(hint, max_chars=MAX_NAME_CHARS, key="import_singer")
        intake.uploader("journal_zip", "The zip that was exported", _begin_import)
        st.caption(f"Over {MAX_FILE_MB} MB, run `vocal-coach journal --import FILE.zip`.")


def _begin_import(data: bytes, _: str) -> None:
    singer = widget_value("import_singer", "").strip() or None

    def do(work: Work[Imported]) -> Imported:
        work.advance("Importing", None)
        return import_zip(Journal(), io.BytesIO(data), singer)

    brief_state(_Held).importing = Work(LONG, do)


def finish_import() -> None:
    """Before the journal is read."""
    held = brief_state(_Held)
    with st.container(key="imported"):
        if held.importing:
            in_view.reveal("imported", "center", words="Importing")
            refusal = partial(common.failure, "That file could not be used.")
            if done := common.wait_for(held.importing, refusal):
                with in_view.noticed():
                    (st.warning if done.unreadable or done.disputed else st.success)(done.text)
            held.importing = None
