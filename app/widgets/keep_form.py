"""The button that keeps a take in the journal. Visitors get none."""

from dataclasses import dataclass, field

import streamlit as st

from app.jobs.measuring import Measured, Sound
from app.state.page import widget_value
from app.state.visit import is_visitor, state
from app.widgets import in_view, song_memory, take_panel
from app.widgets.journal_changes import Looking
from app.widgets.song_memory import who_sings
from coach import CoachError, Review
from coach.notation import note_name
from coach.practice.journal.filing import filled_in, usual_place
from coach.practice.journal.measures import measures_of
from coach.practice.journal.rows import MAX_NAME_CHARS, spelt_as, tidy_name
from coach.practice.journal.setup import Setup
from coach.practice.journal.store import Journal
from coach.practice.journal.undo import Place

_FORM_PX = 300  # fits a phone, and is fixed so that Keep stays under the thumb
_FIELDS = ("song", "known", "singer", "range")


@dataclass
class KeptAs:
    song: str = ""
    singer: str = ""


@dataclass
class _Form:
    about: object = None  # what the offered names were worked out from
    offered: Place = ("", "")
    kept_ids: dict[str, list[str]] = field(default_factory=dict)  # by the part that was reviewed
    outcome: Place | CoachError | None = None  # shown once


@dataclass
class _Forms:
    by_key: dict[str, _Form] = field(default_factory=dict)


@dataclass
class _RangeGiven:
    """The range that was saved with this take, so that correcting the singer takes it along."""

    midi: tuple[int, int] | None = None
    singer: str = ""
    replaced_midi: tuple[int, int] | None = None


def keep_button(sound: Sound, measured: Measured, review: Review, which: str = "") -> None:
    if is_visitor():
        return
    kept, singing, melody = take_panel.song_state(KeptAs), who_sings(), review.melody
    chosen = "" if song_memory.strayed(review, sound) else singing.song
    label, limit = f"Keep {which}in my journal", MAX_NAME_CHARS
    key = f"{label} {take_panel.current().key}"
    form = take_panel.take_state(_Forms).by_key.setdefault(key, _Form())
    about = review.take, melody and melody.same_song and melody.reference, chosen, singing.singer
    if form.about != about and not kept.song:
        form.offered = (singing.singer, chosen) if chosen else _usual_place(sound, review)
        form.about = about
    singer, song = (kept.singer, kept.song) if kept.song else form.offered
    key += f" {singer} {song} {sum(map(len, form.kept_ids.values()))}"  # a new key shows new names
    found = song_memory.found_range() or take_panel.song_state(_RangeGiven).midi

    def submitted() -> None:
        typed = {name: widget_value(f"{key} {name}", "") for name in _FIELDS}
        name = typed["known"] or typed["song"]
        if name == song and not (typed["known"] or chosen or kept.song):
            name = _usual_place(sound, review)[1]  # another window may have used it since
        try:
            place = tidy_name(typed["singer"], "singer"), tidy_name(name, "song")
            form.outcome = _file(form, place, sound, measured, review)
            kept.singer, kept.song = form.outcome
            _give_range(kept.singer, found if typed["range"] else None)
            song_memory.hand_to(kept.singer)
        except CoachError as error:
            form.outcome = error

    with st.popover(label), st.form(label, border=False, width=_FORM_PX):
        st.text_input("Song", song, max_chars=limit, key=f"{key} song")
        if not chosen and (known := _songs(singing.singer, kept.song)):
            hint = "Or choose one of yours"
            st.selectbox(
                hint,
                known,
                None,
                key=f"{key} known",
                placeholder=hint,
                label_visibility="collapsed",
            )
        st.text_input("Singer", singer, max_chars=limit, key=f"{key} singer")
        if found:
            low, high = map(note_name, found)
            st.checkbox(f"{low} to {high} is this singer's range", True, key=f"{key} range")
        with st.container(gap="xsmall"):  # above the button, since a phone may show nothing below
            _say(form.outcome)
        st.form_submit_button("Keep", type="primary", on_click=submitted)
    form.outcome = None


def _say(outcome: Place | CoachError | None) -> None:
    if outcome is None:
        st.caption(
            "The sound, the review and the song's melody, lyrics and music are saved on this "
            "machine, until you delete them."
        )
    elif isinstance(outcome, CoachError):
        with in_view.noticed():
            st.text(str(outcome))
    else:
        with in_view.noticed():
            st.success("Kept. See the Journal page.")


def _file(form: _Form, place: Place, sound: Sound, measured: Measured, review: Review) -> Place:
    """Gives the names as the journal spells them."""
    entry_id = keep(*place, sound, measured, review, _setup(*place, sound, measured))
    place = Journal().place_of(entry_id) or place
    # A range or a setting changes the review, and a corrected name is for them all.
    (same := form.kept_ids.setdefault(str(review.take.span), [])).append(entry_id)
    Journal().move(same, singer=place[0], song=place[1], misfiled=True)
    return place


def _usual_place(sound: Sound, review: Review) -> Place:
    given = song_memory.on_page(review, sound)
    return usual_place(Journal(), who_sings().singer, review, sound.flac, given)


def _give_range(singer: str, range_midi: tuple[int, int] | None) -> None:
    journal, given = Journal(), take_panel.song_state(_RangeGiven)
    if given.singer and journal.range_midi(given.singer) == given.midi:
        journal.set_range(given.singer, given.replaced_midi)
        given.singer = ""
    if range_midi:
        given.midi, given.singer = range_midi, singer
        given.replaced_midi = journal.range_midi(singer)
        journal.set_range(singer, range_midi)
        who_sings().range_midi = range_midi


def _songs(singer: str, but: str) -> list[str]:
    try:
        return [each for each in Journal().songs(singer) if each != but]
    except CoachError:  # Keep will say why
        return []


def _setup(singer: str, song: str, sound: Sound, measured: Measured) -> Setup:
    """A page that was given this song speaks for all of it, unless another was then sung."""
    journal, singing, review = Journal(), who_sings(), measured.result.review
    singer = spelt_as(singer, journal.singers())
    song, new = spelt_as(song, journal.songs(singer)), song_memory.on_page(review, sound)
    if (singer, song) == (singing.singer, singing.song) and not song_memory.strayed(review, sound):
        return new
    try:
        return filled_in(new, journal.setup(singer, song))
    except CoachError:  # what it remembered is damaged
        return new


def keep(
    singer: str, song: str, sound: Sound, measured: Measured, review: Review, setup: Setup | None
) -> str:
    """Our own measures go with it, whichever model wrote the review."""
    journal, heard = Journal(), measured.result.performance
    measures = measures_of(review, heard, measured.result.preferences)
    tracks = measured.tracks.model_dump_json()
    entry_id = journal.keep(
        song,
        review,
        measures,
        tracks,
        sound.flac,
        singer=singer,
        setup=setup,
        sung_to=sound.sung_to,
    )
    vars(state(Looking)).update(singer=singer, song=song, take="")
    return entry_id
