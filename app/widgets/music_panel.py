"""Music to sing to: what is played, in which key and tempo, and which part of it."""

import math
from dataclasses import dataclass
from functools import partial

import streamlit as st

from app.jobs.music import Playing, Prepared, Recipe, Recording, read_backing
from app.jobs.reviews import SpanReviews
from app.jobs.work import FILES, WORKERS, Work, file_limits
from app.state.visit import bound, brief_state, state
from app.state.voice_range import VoiceRange
from app.widgets import common, file_reading, in_view, intake, live, song_panel, sounds, take_panel
from app.widgets.song_panel import SongChoice
from coach.notation import clock
from coach.practice.journal.setup import Settings
from coach.practice.sing_along.arranging import MAX_MUSIC_S, MIN_LOOP_S, SLOWEST, Arrangement
from coach.practice.sing_along.keys import MAX_SEMITONES, key_change, suggest_key
from coach.reference.melody import Melody
from coach.reference.phrasing import phrase_label, phrases

_MAX_BACKING_MB = 200  # heuristic: ten minutes as 24-bit WAV
_IF_IN_KEY = " This takes the track to be in the melody's key."
_SOURCES = {
    "": "Nothing",
    "backing": "My backing track",
    "guide": "The melody, as a guide",
    "parts": "The other parts",
    "teacher": "The melody's recording",
}


@dataclass
class MusicChoice:
    source: str = ""
    backing: Recording | None = None
    melody_is_timed: bool = False  # to the backing
    with_guide: bool = False
    semitones: int = 0
    tempo_percent: int = 100
    count_in: bool = True
    singer_percent: int = Settings().singer_percent
    phrase_s: tuple[float, ...] = ()  # to loop, where the melody's times are known
    part_s: tuple[float, ...] = ()  # and where they are not
    played: frozenset[int] = frozenset()  # the hash of each `SungTo` that was made of this music


@dataclass
class _Preparing:
    recipe: Recipe | None = None
    work: Work[Prepared] | None = None


def _offered() -> list[str]:
    own = song_panel.own_song() or SongChoice()
    has = {
        "backing": state(MusicChoice).backing,
        "guide": song_panel.chosen_song().melody,
        "parts": own.score_file,
        "teacher": own.recording,
    }
    return ["", *(source for source, present in has.items() if present)]


def _source() -> str:
    source = state(MusicChoice).source
    return source if source in _offered() else ""


def _timed_melody() -> Melody | None:
    """The melody, if it is on the clock of what is played."""
    is_timed = _source() != "backing" or state(MusicChoice).melody_is_timed
    return song_panel.chosen_song().melody if is_timed else None


def _phrases(melody: Melody) -> dict[tuple[float, ...], str]:
    found: dict[tuple[float, ...], str] = {(): "No, all of it once"}
    for number, notes in enumerate(phrases(melody), 1):
        start_s = max(melody.notes[notes[0]].start_s, 0.0)  # a chart may begin before its track
        end_s = max(melody.notes[notes[-1]].end_s, start_s + 2 * MIN_LOOP_S)
        number = melody.notes[notes[0]].line + 1 if melody.lifted else number
        found[start_s, end_s] = f"Line {number}, {phrase_label(melody, notes)}"
    return found


def _recipe() -> Recipe | None:
    if not (source := _source()):
        return None
    choice, song, melody = state(MusicChoice), state(SongChoice), _timed_melody()
    recording = {"backing": choice.backing, "teacher": song.recording}.get(source)
    loop_s = choice.part_s
    if melody:
        loop_s = choice.phrase_s if choice.phrase_s in _phrases(melody) else ()
    elif recording and loop_s:
        is_whole = loop_s[1] - loop_s[0] >= _last_mark_s(recording)
        loop_s = () if is_whole else (loop_s[0], max(loop_s[1], loop_s[0] + MIN_LOOP_S))
    guide = source == "guide" or (choice.with_guide and bool(melody) and source != "teacher")
    name = recording.name if recording else melody.name if melody else ""
    span_s = (loop_s[0], loop_s[1]) if loop_s else None
    return Recipe(
        name,
        Arrangement(choice.semitones, choice.tempo_percent / 100, choice.count_in, span_s),
        melody,
        recording,
        song.score_file[0] if song.score_file and source == "parts" else b"",
        guide,
        solo=source == "teacher",
        singer=choice.singer_percent / 100 if song.chart else 0.0,
        chart=song.chart,
    )


def _last_mark_s(recording: Recording) -> float:
    return float(math.ceil(recording.duration_s))


def ready() -> Playing | None:
    """What is chosen, once it can be played."""
    made = brief_state(_Preparing)
    if not (made.recipe and made.work and made.work.result and made.recipe == _recipe()):
        return None
    how, source, chart = made.recipe.how, _source(), made.recipe.chart
    is_cut = bool(chart and not how.loop_s and chart.duration_s > MAX_MUSIC_S * how.speed)
    name = f"{'the other parts of ' * (source == 'parts')}{made.recipe.name}"
    said = [
        key_change(how.semitones) * bool(how.semitones),
        f"at {how.speed:.0%} of its tempo" * (how.speed < 1),
        f"looping from {clock(how.loop_s[0])}" if how.loop_s else "",
        f"for the first {MAX_MUSIC_S // 60} minutes" * is_cut,
    ]
    state(MusicChoice).played |= {hash(made.work.result.sung_to)}
    elsewhere = made.recipe.heard_elsewhere(made.work.result)
    changes = tuple(filter(None, said))
    return Playing(made.work.result, name, changes, elsewhere, source == "backing")


def show(playing: Playing | None, reviews: SpanReviews | None) -> None:
    """`playing` is what the recorder above was given."""
    choice = state(MusicChoice)
    file_reading.finish("backing")
    is_added = bool(state(SongChoice).chart)  # so there is no other music to choose
    label = "Key, tempo, loop and a warm-up" if is_added else "Music to sing to, and a warm-up"
    with st.expander(label, key="music_panel"):
        parts = [_what] * (not is_added) + [_key, _pace] * bool(_source())
        for column, draw in zip(st.columns(3, gap="medium"), parts, strict=False):
            with column:
                draw(choice)
        with st.container():
            if playing:
                sounds.player(playing.prepared.sung_to.flac)
            # Against any other music, or none, an added song's singer could pass for her.
            _buttons(playing, None if is_added else reviews)
        live.games()
    _prepare()
    if (now := ready()) != playing and (now or playing):
        st.rerun()


def _what(choice: MusicChoice) -> None:
    offered, source = _offered(), _source()
    if len(offered) > 1:
        tied = bound(choice, "source", source)
        st.radio("Play while I record", offered, format_func=_SOURCES.__getitem__, **tied)
    intake.uploader(
        "backing_file",
        "A backing track",
        _backing_uploaded,
        max_upload_size=_MAX_BACKING_MB,
        help=f"Audio, video or a karaoke zip, up to {MAX_MUSIC_S // 60} minutes.",
    )
    melody = song_panel.chosen_song().melody
    if not melody:
        st.caption(
            "Music with no singer, as in karaoke. The coach removes it from your recording, and "
            "checks your notes and timing against it. With no track, choose a melody above and "
            "sing to that."
        )
    elif source == "backing":
        about = "As a karaoke game's chart is. Its notes are then shown as you sing."
        st.toggle(
            "The melody is timed to this track", help=about, **bound(choice, "melody_is_timed")
        )
    if _timed_melody() and source in ("backing", "parts"):
        st.toggle("Play the melody too", **bound(choice, "with_guide"))


def _backing_uploaded(data: bytes, name: str) -> None:
    choice = state(MusicChoice)

    def use(backing: Recording) -> None:
        # A new track starts as it is: a take that was sung to it elsewhere needs it so.
        vars(choice).update(vars(MusicChoice("backing", backing, count_in=choice.count_in)))

    file_reading.start("backing", partial(read_backing, data, name), len(data), use)


def _key(choice: MusicChoice) -> None:
    tied = bound(choice, "semitones")
    st.slider("Key: lower or higher, in piano keys", -MAX_SEMITONES, MAX_SEMITONES, **tied)
    melody, voice = song_panel.chosen_song().melody, state(VoiceRange)
    if voice.low_midi is None or voice.high_midi is None or not melody:
        also = " and choose the song's melody" * (not melody)
        st.caption(f"For a key that suits you, find your range below{also}.")
        return
    best = suggest_key(melody, voice.low_midi, voice.high_midi)
    st.text(best.text + _IF_IN_KEY * (not _timed_melody()))
    if choice.semitones != best.semitones:
        st.button("Use that key", on_click=setattr, args=(choice, "semitones", best.semitones))


def _pace(choice: MusicChoice) -> None:
    tied = bound(choice, "tempo_percent")
    st.slider("Tempo: the speed", round(100 * SLOWEST), 100, step=5, format="%d%%", **tied)
    if melody := _timed_melody():
        labels = _phrases(melody)
        tied = bound(choice, "phrase_s", choice.phrase_s if choice.phrase_s in labels else ())
        st.selectbox("Loop a line", list(labels), format_func=labels.__getitem__, **tied)
    elif choice.backing:
        end_s = _last_mark_s(choice.backing)
        tied = bound(choice, "part_s", choice.part_s or (0.0, end_s))
        st.slider("Loop a part, in seconds", 0.0, end_s, step=0.5, format="%.1f", **tied)
    st.toggle("Count me in", **bound(choice, "count_in"))


def _buttons(playing: Playing | None, reviews: SpanReviews | None) -> None:
    sung_to = reviews and reviews.sound.sung_to
    with st.container(horizontal=True):
        if playing and st.button("Go to Record", type="primary"):
            in_view.reveal(f"{live.TAKE}_recorder", "center", words="Ready to record")
        if playing and reviews and sung_to not in (playing.elsewhere, playing.prepared.sung_to):
            again = partial(take_panel.bring_again, reviews, playing.elsewhere)
            st.button("My take was sung to this", on_click=again)
        if reviews and sung_to:
            again = partial(take_panel.bring_again, reviews, None)
            st.button("Review my take with no backing", on_click=again)


def _prepare() -> None:
    made, recipe = brief_state(_Preparing), _recipe()
    if recipe != made.recipe or (made.work and made.work.cancelled):
        if made.work:
            made.work.cancel()
        made.recipe, made.work = recipe, _start(recipe) if recipe else None
    with st.container():
        if made.work:
            # The page's style holds Record back while this container is there.
            with st.container(key=None if made.work.done else "music_waiting"):
                common.wait_for(made.work, partial(common.failure, "That cannot be played."))


def _start(recipe: Recipe) -> Work[Prepared]:
    def do(work: Work[Prepared]) -> Prepared:
        work.advance("Getting the music ready", None)
        return WORKERS.run(recipe.prepare, file_limits(recipe.size_bytes), work.stop)

    return Work(FILES, do)
