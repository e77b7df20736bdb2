"""What the singer is aiming for: a melody, lyrics, a style and a strictness."""

from concurrent.futures import wait

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from app.policy import POLICY
from app.studio import Job, Outcome, Visit
from app.tasks import Task
from app.views import intake
from app.views.state import remembered, studio, visitor
from coach import CoachError
from coach.audio.take import Take
from coach.coaches import transformers_backend
from coach.coaches.built_in import BuiltInCoach
from coach.coaches.catalogue import find_model
from coach.coaches.readiness import check_ready
from coach.issues.preferences import DEFAULTS, STRICTNESS, STYLES, Preferences
from coach.listening.words import whisper_model
from coach.reference.lyrics import read_lyrics
from coach.reference.reading import FORMATS, read_melody, tunes
from coach.reference.song import NO_WHISPER, Song
from coach.taxonomy import HEADINGS
from visualizers.view import build_tracks

_OWN_TUNE = "own"
_KEPT_TASKS = 3


def _hears_words() -> bool:
    """Visitors cannot start a download on the host."""
    spec = find_model(f"transformers:{whisper_model()}")
    return not POLICY.shared or check_ready(spec, None).ready


def guide() -> Song:
    me = visitor()
    melody = me.own_melody if me.tune == _OWN_TUNE else tunes().get(me.tune)
    return Song(melody, me.same_key and melody is not None, me.lyrics.strip() * _hears_words())


def preferences() -> Preferences:
    me = visitor()
    return Preferences(me.style, me.strictness, frozenset(me.on_purpose))


def show() -> None:
    me = visitor()
    with st.expander("Melody, lyrics and style", key="song_panel"):
        melody, lyrics, style = st.columns(3, gap="medium")
        with melody:
            _melody()
        with lyrics:
            _lyrics()
        with style:
            names = {name: name.replace("-", " ").capitalize() for name in STYLES}
            st.selectbox(
                "Style",
                list(STYLES),
                format_func=names.__getitem__,
                **remembered("style", me.style),
            )
            st.segmented_control(
                "Strictness",
                list(STRICTNESS),
                format_func=str.title,
                required=True,
                **remembered("strictness", me.strictness),
            )
            st.caption("These two move the built-in coach's limits.")
        if problem := st.session_state.pop("song_problem", ""):
            st.error("That file could not be used.")
            st.text(problem)
    with st.container(horizontal=True):
        for issue in me.on_purpose:
            label = f"On purpose: {HEADINGS[issue][0].lower()}. Undo"
            st.button(label, on_click=_not_on_purpose, args=(issue,))


def _not_on_purpose(issue: str) -> None:
    visitor().on_purpose = [each for each in visitor().on_purpose if each != issue]


def _melody() -> None:
    me = visitor()
    titles = {"": "None"} | {name: tune.name for name, tune in tunes().items()}
    if me.own_melody:
        titles[_OWN_TUNE] = me.own_melody.name
    st.selectbox(
        "Melody", list(titles), format_func=titles.__getitem__, **remembered("tune", me.tune)
    )
    if me.tune == _OWN_TUNE and me.own_melody and me.own_melody.parts:
        st.session_state.part = me.own_melody.part
        st.selectbox("Part", me.own_melody.parts, key="part", on_change=_part_chosen)
    if me.tune:
        st.toggle("Another key counts as wrong", **remembered("same_key", me.same_key))
    intake.uploader("Or your own melody", _melody_uploaded, help=f"{FORMATS}.")


def _melody_uploaded(file: UploadedFile) -> None:
    _read_melody(file.getvalue(), file.name, None)


def _part_chosen() -> None:
    if file := visitor().reference_file:
        _read_melody(*file, st.session_state.part)


def _read_melody(data: bytes, name: str, part: str | None) -> None:
    me = visitor()
    try:
        me.own_melody = melody = studio().in_turn(lambda: read_melody(data, name, part))
    except CoachError as error:
        st.session_state.song_problem = str(error)
    else:
        me.tune, me.reference_file = _OWN_TUNE, (data, name) if melody.parts else None


def _lyrics() -> None:
    me, melody = visitor(), guide().melody
    st.text_area(
        "Lyrics",
        placeholder="Paste the words that you sing",
        max_chars=20_000,
        **remembered("lyrics", me.lyrics),
    )
    if melody and melody.lyrics and not me.lyrics:
        st.button("Use this melody's words", on_click=setattr, args=(me, "lyrics", melody.lyrics))
    intake.uploader("Or a text file of them", _lyrics_uploaded, max_upload_size=1)
    if not _hears_words():
        st.text("Lyrics are not checked here. The host can run: vocal-coach prepare --lyrics")
    elif transformers_backend.is_installed():
        st.text(f"{whisper_model()} listens for them on this machine, after one download.")
    else:
        st.text(NO_WHISPER.replace("were not", "cannot be"))


def _lyrics_uploaded(file: UploadedFile) -> None:
    try:
        visitor().lyrics = read_lyrics(file.getvalue(), file.name)
    except CoachError as error:
        st.session_state.song_problem = str(error)


def guided(visit: Visit, job: Job, chosen: Song | None = None) -> Outcome:
    """The built-in coach's review with this visitor's choices. Waits while it is worked out."""
    assert job.outcome
    plain, chosen, liking, shared = job.outcome, chosen or guide(), preferences(), studio()
    if chosen == Song() and liking == DEFAULTS:
        return plain

    def review(take: Take) -> Outcome:
        # New preferences need no new alignment, and no second hearing of the words.
        done = (
            task.result
            for name, task in list(job.tasks.items())
            if isinstance(name, tuple) and name[0] == chosen
        )
        earlier = next(filter(None, done), None)
        analysis = earlier.analysis if earlier else chosen.apply(take, plain.analysis)
        result = BuiltInCoach(liking).review(take, analysis)
        return Outcome(analysis, build_tracks(take, analysis), result, plain.elapsed_s)

    if (chosen, liking) not in job.tasks:
        old = [n for n, task in job.tasks.items() if isinstance(task.result, Outcome)][
            :-_KEPT_TASKS
        ]
        job.tasks = {name: task for name, task in job.tasks.items() if name not in old}
        job.tasks[chosen, liking] = Task[Outcome]().start(
            lambda _: shared.with_take(visit, job.span, review), brief=True
        )
    task, place = job.tasks[chosen, liking], st.empty()
    while not wait([task.future], 0.15).done:
        place.progress(0.5, "Listening for the words" if chosen.lyrics else "Following the melody")
    place.empty()
    if task.error:
        place.text(task.error)
    return task.result or plain
