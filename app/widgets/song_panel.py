"""What the singer is aiming for: a melody, lyrics, a style and a strictness."""

from dataclasses import dataclass, field
from functools import partial

import streamlit as st

from app.jobs.music import Recording, read_reference
from app.jobs.reviews import Measured, SpanReviews
from app.state.page import set_widget, showing, widget_value
from app.state.visit import bound, is_visitor, state
from app.state.voice_range import VoiceRange
from app.widgets import common, file_reading, intake, take_panel
from coach import checkpoints
from coach.coaches.catalogue import find_model
from coach.coaches.readiness import check_ready
from coach.issues import ISSUES
from coach.issues.preferences import DEFAULTS, STRICTNESS, STYLES, Preferences
from coach.listening.words import whisper_model
from coach.practice.journal.setup import File, Settings
from coach.reference.lyric_files import read_lyrics
from coach.reference.melody import Melody
from coach.reference.performance import NO_WHISPER
from coach.reference.reading import FORMATS, tunes
from coach.reference.song import Song
from coach.reference.song_chart import SongChart

OWN_TUNE = "own"
_MAX_MIX_BYTES = 100 * 2**20  # heuristic: any song as sound, but not as a long video


@dataclass
class SongChoice:
    tune: str = ""  # one of ours, or the one in `own_melody`
    own_melody: Melody | None = None
    melody_file: File | None = None  # of `own_melody`, for the journal
    score_file: tuple[bytes, str] | None = None  # to read another part from
    recording: Recording | None = None  # that `own_melody` was heard in
    part: str = ""  # or else the take chooses
    same_key: bool = False
    lyrics: str = ""
    style: str = DEFAULTS.style
    strictness: str = DEFAULTS.strictness
    on_purpose: frozenset[str] = frozenset()  # as a song of the journal remembers it
    # Of an added song:
    chart: SongChart | None = None  # that `own_melody` is from
    earlier_charts: tuple[tuple[SongChart, int], ...] = ()  # for Undo, each with the line edited
    kept_settings: Settings | None = None


@dataclass
class OnPurpose:
    issues: frozenset[str] = field(default_factory=lambda: state(SongChoice).on_purpose)


def hears_words() -> bool:
    """Visitors cannot start a download on the host."""
    spec = find_model(f"transformers:{whisper_model()}")
    return not is_visitor() or check_ready(spec, None).ready


def own_song() -> SongChoice | None:
    """The choice, while its melody is the visitor's own file."""
    return state(SongChoice) if state(SongChoice).tune == OWN_TUNE else None


def words_of(chart: SongChart) -> str:
    return "\n".join(line.words for line in chart.lines if line.words)


def chosen_song() -> Song:
    choice = state(SongChoice)
    melody = choice.own_melody if choice.tune == OWN_TUNE else tunes().get(choice.tune)
    return Song(melody, choice.same_key and bool(melody), choice.lyrics.strip() * hears_words())


def measured(
    reviews: SpanReviews, song: Song | None = None, preferences: Preferences | None = None
) -> Measured:
    """The built-in coach's review, with this visitor's choices unless given. Waits for it."""
    choice = state(SongChoice)
    meant = take_panel.song_state(OnPurpose).issues
    comfortable = state(VoiceRange).midi
    preferences = preferences or Preferences(choice.style, choice.strictness, meant, comfortable)
    work = reviews.measure(song or chosen_song(), preferences)
    with st.container(gap=None):
        found = common.wait_for(work)
        if work.broke_down:
            st.button("Review it again", f"again {work.id}", on_click=reviews.try_again)
    return found or reviews.first


def set_on_purpose(issue: str, meant: bool) -> None:
    choice = take_panel.song_state(OnPurpose)
    choice.issues = choice.issues | {issue} if meant else choice.issues - {issue}


def show() -> None:
    choice = state(SongChoice)
    file_reading.finish("melody", "lyrics")
    label = "Style and words" if choice.chart else "Melody, lyrics and style"
    with st.expander(label, key="song_panel"):
        parts = (_style, _own_words) if choice.chart else (_melody, _lyrics, _style)
        for column, draw in zip(st.columns(3, gap="medium"), parts, strict=False):
            with column:
                draw(choice)
    with st.container(horizontal=True):
        for issue in sorted(take_panel.song_state(OnPurpose).issues):
            label = f"On purpose: {ISSUES[issue].heading.lower()}. Undo"
            st.button(label, on_click=set_on_purpose, args=(issue, False))


def _style(choice: SongChoice) -> None:
    named = common.spelt_out
    st.selectbox("Style", list(STYLES), format_func=named, **bound(choice, "style"))
    tied = bound(choice, "strictness")
    st.segmented_control("Strictness", list(STRICTNESS), format_func=named, required=True, **tied)
    st.caption("These two set how much the coach lets pass. Pop allows more sliding, say.")


def _own_words(choice: SongChoice) -> None:
    words = words_of(choice.chart) if choice.chart else ""
    tied = showing(
        "check_words", bool(choice.lyrics), lambda on: setattr(choice, "lyrics", words * on)
    )
    st.toggle("Check that my words are clear", disabled=not words, **tied)
    if words:
        _who_hears_words()
    else:
        st.caption("Add the lyrics first.")


def _melody(choice: SongChoice) -> None:
    own, titles = choice.own_melody, {"": "None"} | {n: tune.name for n, tune in tunes().items()}
    if own:
        titles[OWN_TUNE] = own.name
    st.selectbox("Melody", list(titles), format_func=titles.__getitem__, **bound(choice, "tune"))
    st.caption("The notes that you mean to sing: one of ours, a recording or sheet music.")
    if choice.tune == OWN_TUNE and own and choice.score_file:
        set_widget("part", choice.part)
        st.selectbox(
            "Part",
            ("", *own.parts),
            format_func=lambda name: name or "Whichever I sing",
            key="part",
            on_change=_part_chosen,
            args=choice.score_file,
        )
    if choice.tune:
        about = "Otherwise you may sing the whole melody higher or lower than it is written."
        st.toggle("Another key counts as wrong", help=about, **bound(choice, "same_key"))
    intake.uploader("melody_file", "Or your own melody", _read, help=f"{FORMATS}.")


def _part_chosen(data: bytes, name: str) -> None:
    _read(data, name, widget_value("part", "") or None)


def _read(data: bytes, name: str, part: str | None = None) -> None:
    choice = state(SongChoice)

    def use(read: tuple[Melody, Recording | None]) -> None:
        melody, choice.recording = read
        choice.own_melody, sound = melody, choice.recording
        # A mix's melody is found by its two sides, which the mono recording has lost.
        is_kept_whole = not sound or (melody.lifted and len(data) <= _MAX_MIX_BYTES)
        kept = sound.flac if sound and not is_kept_whole else data
        choice.melody_file = None if is_visitor() else File(name, kept)
        choice.tune, choice.score_file = OWN_TUNE, (data, name) if melody.parts else None
        choice.part = part or ""

    file_reading.start("melody", partial(read_reference, data, name, part), len(data), use)


def _lyrics(choice: SongChoice) -> None:
    melody, hint = chosen_song().melody, "Paste the words that you sing"
    st.text_area("Lyrics", placeholder=hint, max_chars=20_000, **bound(choice, "lyrics"))
    if melody and (words := melody.lyrics):
        use = partial(setattr, choice, "lyrics", words)
        st.button("Use this melody's words", on_click=use, disabled=bool(choice.lyrics))
    kinds = "Text, a chord sheet, LRC, subtitles, sheet music, or a karaoke file with words."
    intake.uploader(
        "lyrics_file", "Or a file of them", _lyrics_uploaded, max_upload_size=1, help=kinds
    )
    _who_hears_words()


def _who_hears_words() -> None:
    if not hears_words():
        st.text("Lyrics are not checked here. The host can run: vocal-coach prepare --lyrics")
    elif checkpoints.is_installed():
        st.text("A speech recogniser listens for them on this machine, after one download.")
    else:
        st.text(NO_WHISPER.replace("were not", "cannot be"))


def _lyrics_uploaded(data: bytes, name: str) -> None:
    use = partial(setattr, state(SongChoice), "lyrics")
    file_reading.start("lyrics", partial(read_lyrics, data, name), len(data), use)
