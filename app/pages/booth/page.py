"""Booth mode: one phrase, one timed recording, a reward, and then nothing of it is left."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cache, partial

import streamlit as st

from app.jobs.booth_takes import within_limit
from app.jobs.measuring import Measured, OtherSound, SungTo
from app.jobs.music import Prepared, Recipe
from app.jobs.reviews import SpanReviews
from app.jobs.shares import BOOTH, BOOTH_S
from app.pages.booth import take_home
from app.state.page import widget_value
from app.state.server_run import server_run
from app.state.visit import start_afresh, state
from app.widgets import common, components, intake, live, sounds, take_panel
from app.widgets.messages import reporting, show_message
from coach.audio.decoding import decode_take
from coach.audio.take import Take
from coach.issues.preferences import DEFAULTS
from coach.practice.sing_along.arranging import Arrangement
from coach.practice.sing_along.guide_tones import Tone, render
from coach.reference.melody import Melody
from coach.reference.reading import tunes
from coach.reference.song import Song
from visualizers.playback import to_flac
from visualizers.reward import build_reward, fix

RECORDING_S = 18  # heuristic: the phrase, sung slowly
_TUNE = "amazing-grace"  # most people know it
_PHRASE_NOTES = 16  # those of its first two lines


@cache
def _phrase() -> Melody:
    return replace(tunes()[_TUNE], notes=tunes()[_TUNE].notes[:_PHRASE_NOTES])


@cache
def _guide_tones() -> bytes:
    tones = [Tone((note.midi,), note.end_s - note.start_s) for note in _phrase().notes]
    return to_flac(render(tones, "tune"))


@cache
def _with_tune() -> Prepared:
    return Recipe(_phrase().name, Arrangement(), _phrase(), guide=True).prepare()


@dataclass
class _Fixes:
    by_match: dict[bool, Take | None] = field(default_factory=dict)


@dataclass
class _Turn:
    """Apart from the take on the other pages, which is the presenter's own."""

    key: str = ""


@reporting()
def _bring(
    load: Callable[[], Take], size_bytes: int, _: str | None = None, sung_to: SungTo | None = None
) -> None:
    key = take_panel.add_take(partial(within_limit, load), size_bytes, sung_to)
    _clear()
    state(_Turn).key = key


def _uploaded(data: bytes, name: str) -> None:
    _bring(partial(decode_take, data, name, BOOTH_S), len(data))  # a long one is not decoded


def _clear() -> None:
    server_run().takes.forget(state(_Turn).key)


def _next_singer() -> None:
    _clear()
    # A presenter keeps their keys, and the replies that they paid for.
    if server_run().policy.booth:
        start_afresh()


def show() -> None:
    with st.container(key="booth"):
        st.title("Vocal Coach", anchor=False)
    turn()


def turn(phones_url: str | None = None) -> None:
    """One singer's. With `phones_url`, the room is invited to sing there too."""
    reviews = server_run().takes.get(state(_Turn).key)
    show_message()
    # While a take is awaited the invitation goes at once, with its sound.
    place = st.container() if reviews and reviews.plain.done else st.empty()
    with place.container(key="booth_turn"):
        plain = take_panel.checked(reviews, _clear) if reviews else None
        if reviews and plain:
            _ending(reviews, plain)
        elif not reviews:
            with st.container(key="booth_invitation"):
                _invitation(phones_url)
    with st.container(key="booth_again"):
        if reviews and not plain:
            st.button("Try again", type="primary", on_click=_clear)


def _ending(reviews: SpanReviews, plain: Measured) -> None:
    # Notes that our own limit cut off are not the singer's to miss.
    cut_off = abs(reviews.sound.duration_s - BOOTH_S) < 0.1
    sung = None if cut_off else common.wait_for(reviews.measure(Song(_phrase()), DEFAULTS))
    shown = sung if sung and sung.result.performance.match else plain  # any song is welcome
    kept, matched = state(_Fixes, reviews.page_states).by_match, shown is not plain
    if matched not in kept:
        kept[matched] = reviews.with_voice(lambda take: fix(take, shown.result))
    fixed = kept[matched]
    reward, home = st.columns([3, 1], gap="medium")
    with reward:
        other = OtherSound(to_flac(fixed), fixed.start_s, has_music=False) if fixed else None
        view = build_reward(shown.tracks, shown.result, fixed)
        components.timeline(view, reviews.sound.flac, other=other)
    with home:
        take_home.show(reviews, shown)
        about = "Erases this take. A report that you asked for stays until its time is up."
        st.button("Next singer", on_click=_next_singer, help=about)


def _invitation(phones_url: str | None) -> None:
    first, second = tunes()[_TUNE].lyrics.splitlines()[:2]
    st.write(
        "Press Record and sing this, in any key, or any song you like. It takes about "
        f"{RECORDING_S} seconds, and waits if you need longer."
    )
    st.header(f"“{first}, {second[0].lower()}{second[1:]}”", anchor=False)
    music = _with_tune() if widget_value("with_tune", False) else None
    # With a subject, it neither offers nor erases what was left unsent on another page.
    live.recorder(_bring, music=music, timed_s=RECORDING_S, max_s=BOOTH_S, subject="booth")
    st.toggle("Play the melody while I sing", key="with_tune")
    tune, upload, *rest = st.columns(3 if phones_url else 2)
    if phones_url:
        with rest[0]:
            st.write("Or sing on your own phone")
            take_home.show_code(phones_url, 200)
    tune.write("Hear the melody (synthetic)")
    with tune:
        sounds.player(_guide_tones())
    with upload:
        label = f"No microphone? Upload a take of up to {BOOTH_S} seconds"
        intake.uploader("booth_file", label, _uploaded, max_upload_size=BOOTH.arriving_mb)
    st.write("Nothing is kept unless you ask for a report, and **Next singer** erases your take.")
