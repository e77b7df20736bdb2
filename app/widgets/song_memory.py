"""A song of the journal, on the Coach page: its melody, words, music, settings."""

from contextlib import suppress
from dataclasses import dataclass
from functools import partial

import streamlit as st

from app.jobs.kept_takes import Opened, open_setup, size_bytes
from app.jobs.measuring import Sound, SungTo
from app.jobs.music import Recording
from app.state.page import set_widget, widget_value
from app.state.visit import is_visitor, state
from app.state.voice_range import VoiceRange
from app.widgets import file_reading, take_panel
from app.widgets.messages import reporting
from app.widgets.music_panel import MusicChoice
from app.widgets.song_panel import OWN_TUNE, OnPurpose, SongChoice
from coach import CoachError, Review
from coach.practice.journal.database import DEFAULT_SINGER
from coach.practice.journal.filing import OF_MUSIC
from coach.practice.journal.setup import File, Settings, Setup
from coach.practice.journal.store import Journal
from coach.practice.journal.undo import Place
from coach.reference.reading import tunes
from coach.reference.song_chart import SongChart

_OF_SONG = ("part", "same_key", "lyrics", "style", "strictness")


@dataclass
class Singing:
    """Who is at the Coach page, and which of their songs it is set up for."""

    singer: str = ""  # until `who_sings` has asked the journal
    song: str = ""
    range_midi: tuple[int, int] | None = None  # as the journal last gave it or was given it


def who_sings() -> Singing:
    """At first, whoever last kept a take."""
    if not (singing := state(Singing)).singer:
        singing.singer = DEFAULT_SINGER
        with suppress(CoachError):  # the Journal page says why
            singing.singer = Journal().last_singer()
    return singing


def found_range() -> tuple[int, int] | None:
    """One that was found at this page, and is not yet in the journal."""
    found = state(VoiceRange).midi
    return None if found == who_sings().range_midi else found


def hand_to(singer: str) -> None:
    """The page takes this singer's range, unless the one just found may be theirs."""
    singing, known = who_sings(), Journal().range_midi(singer)
    if not (found_range() and (singer == singing.singer or not known)):
        voice = state(VoiceRange)
        voice.low_midi, voice.high_midi = known or (None, None)
    singing.singer, singing.range_midi = singer, known


def added_song() -> tuple[SongChart, Recording] | None:
    """The released song that the page is set up for."""
    chart, music = state(SongChoice).chart, state(MusicChoice).backing
    return (chart, music) if chart and music else None


def strayed(review: Review, sound: Sound) -> bool:
    """From the page's song. A take that was recorded to an added song is of it, however far off."""
    was_played = bool(added_song()) and hash(sound.sung_to) in state(MusicChoice).played
    return bool(review.melody and not review.melody.same_song and not was_played)


def settings_on_page() -> Settings:
    """But for the melody."""
    song, music = state(SongChoice), state(MusicChoice)
    given = {name: getattr(song, name) for name in _OF_SONG}
    given |= {name: getattr(music, name) for name in OF_MUSIC}
    return Settings(**given, on_purpose=tuple(sorted(song.on_purpose)))


def on_page(review: Review, sound: Sound) -> Setup:
    """Without a melody that this take turned out not to sing."""
    song, music = state(SongChoice), state(MusicChoice)
    is_own, melody, tune = song.tune == OWN_TUNE, None, ""
    if review.melody and not strayed(review, sound):
        melody, tune = song.melody_file if is_own else None, "" if is_own else song.tune
    backing = File(music.backing.name, music.backing.flac) if music.backing else None
    own = {"tune": tune, "on_purpose": tuple(review.on_purpose)}
    return Setup(settings_on_page().model_copy(update=own), melody, backing)


def choose(place: Place | None) -> None:
    """For a callback. None clears the page of the song that it had."""
    setup = (Journal().setup(*place) if place else None) or Setup()
    singer, song = place or (None, "")
    use = partial(set_up, song, setup, singer=singer)
    if setup.melody or setup.backing:
        file_reading.start("song", partial(open_setup, setup), size_bytes(setup), use)
    else:
        use(Opened(None, None, None))


def set_up(song: str, setup: Setup, opened: Opened, singer: str | None = None) -> None:
    """Gives the page that song of the journal, or with no name one that is not kept."""
    given, file = setup.settings, setup.melody
    chosen = SongChoice(
        tune=OWN_TUNE if opened.melody else given.tune if given.tune in tunes() else "",
        own_melody=opened.melody,
        melody_file=file,
        score_file=(file.data, file.name)
        if file and opened.melody and opened.melody.parts
        else None,
        recording=opened.demonstration,
        on_purpose=given.preferences.on_purpose,
        chart=opened.chart if opened.backing and opened.backing.is_song else None,
        **given.model_dump(include=set(_OF_SONG)),
    )
    music = MusicChoice(backing=opened.backing, **given.model_dump(include=set(OF_MUSIC)))
    music.source = music.source or "backing" * bool(music.backing)
    if chosen.chart:
        music.source, music.melody_is_timed, music.with_guide = "backing", True, False
    # Widgets are bound to these very objects.
    vars(state(SongChoice)).update(vars(chosen))
    vars(state(MusicChoice)).update(vars(music))
    take_panel.song_state(OnPurpose).issues = chosen.on_purpose
    if not is_visitor():
        who_sings().song = song
        with suppress(CoachError):  # the Journal page says why
            hand_to(singer or who_sings().singer)
    if chosen.chart and music.backing:
        take_panel.give_music(SungTo(music.backing.flac))


def picker() -> None:
    """Drawn before all that it changes, and only once something has been kept."""
    if is_visitor():
        return
    file_reading.finish("song")
    try:
        places = Journal().places()
    except CoachError:  # the Journal page says why, and the coach needs no journal
        places = []
    if ((singing := who_sings()).singer, singing.song) not in places:  # renamed or deleted
        singing.song = ""
    with st.container():
        if places:
            _menu(places)


def _menu(places: list[Place]) -> None:
    singing, several = state(Singing), len({singer for singer, _ in places}) > 1
    set_widget("known_song", (singing.singer, singing.song) if singing.song else ("", ""))

    def label(place: Place) -> str:
        return "A new song" if not place[1] else place[1] + f" ({place[0]})" * several

    @reporting()
    def chosen() -> None:
        place = widget_value("known_song", ("", ""))
        choose(place if place[1] else None)

    st.selectbox(
        "Song from my journal",
        [("", ""), *sorted(places, key=lambda place: place[0] != singing.singer)],
        format_func=label,
        key="known_song",
        on_change=chosen,
        help="Brings back the song's melody, lyrics, music and settings.",
        width=420,
    )
