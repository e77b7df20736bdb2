"""Singing a take again, to the music that it had, and what has changed."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial

import streamlit as st

from app.jobs.measuring import Measured, SungTo
from app.jobs.music import Prepared
from app.jobs.reviews import SpanReviews
from app.state.visit import state
from app.widgets import in_view, intake, live, sounds
from coach.audio.decoding import decode_backing
from coach.audio.kept_music import to_kept_flac
from coach.audio.take import LIFTED, RATE_HZ, MusicFile, Samples, Take
from coach.practice.retake.verdict import VERDICT_WORDS, Retake
from coach.practice.sing_along.playback import SingAlong
from coach.reference.song import Song

_KEY = "retake_file"
_LEAD_IN_S, _TAIL_S = 4.0, 1.5  # heuristic: of music round a phrase
_MARKS = {"better": ":green[▲ {}]", "same": "= {}", "worse": ":red[▼ {}]", "not_comparable": "{}"}

Span = tuple[float, float]


@dataclass
class _Result:
    seen: bool = False  # it has been brought into view


@dataclass
class _Music:
    made: dict[Span | None, Prepared] = field(default_factory=dict)  # only the last chosen


def bring_in(
    reviews: SpanReviews, bring: Callable[..., None], phrase_s: Span | None = None
) -> None:
    """`bring` is as `live.recorder`'s. The music may begin just before `phrase_s`."""
    music, sung_to = None, reviews.sound.sung_to
    if sung_to:
        backing = reviews.first.result.performance.backing
        offered = ["This line", "The whole song", "No music"]
        offered = offered if phrase_s and backing and backing.pieces else offered[1:]
        label = "The music that you sang to"
        chosen = st.segmented_control(label, offered, default=offered[0], required=True)
        if chosen == "No music":
            sung_to = None
        else:
            music = _music(reviews, sung_to, phrase_s if chosen == "This line" else None)
    record, upload = st.columns(2)
    with record:
        live.recorder(bring, _KEY, music, subject=reviews.plain.id)
    with upload:
        uploaded = partial(bring, sung_to=sung_to and replace(sung_to, in_step=False))
        intake.take_uploader("The line, or the whole take", uploaded, _KEY)


def _music(reviews: SpanReviews, sung_to: SungTo, phrase_s: Span | None) -> Prepared:
    def cut(whole: MusicFile, take: Take) -> MusicFile:
        backing = reviews.first.result.performance.backing

        def part(samples: Samples) -> Samples:
            beside = backing.music_of(replace(take, backing=samples)) if backing else None
            assert phrase_s and beside is not None
            span_s = max(phrase_s[0] - _LEAD_IN_S, 0), phrase_s[1] + _TAIL_S
            return take.with_samples(beside).span(*span_s).samples

        sung = whole.with_guide if whole.choice == LIFTED else None
        return MusicFile(part(whole.samples), whole.choice, None if sung is None else part(sung))

    held = state(_Music, reviews.page_states)
    if phrase_s not in held.made:
        music = decode_backing(sung_to.flac)
        music = reviews.with_samples(partial(cut, music)) if phrase_s else music
        sung = music.with_guide if music.choice == LIFTED else None
        samples = music.samples if sung is None else sung
        sound = Take("music", samples, len(samples) / RATE_HZ)
        played = SungTo(to_kept_flac(music) if phrase_s else sung_to.flac, sung_to.semitones, True)
        reviews.page_bytes += sound.samples.nbytes - sum(
            each.along.sound.samples.nbytes for each in held.made.values() if each.along.sound
        )
        held.made = {phrase_s: Prepared(SingAlong(sound), played, sung is not None)}
    return held.made[phrase_s]


def song_for(again: SpanReviews, first: Measured, written: Song) -> Song:
    """In the first take's key. A retake that has music is moved to that music's by itself."""
    return written if again.sound.sung_to else first.result.performance.song


def changes(result: Retake, again: SpanReviews) -> None:
    with st.container(key="retake"):
        for warning in result.warnings:
            st.warning(warning)
        if not (shown := state(_Result, again.page_states)).seen:
            shown.seen = True
            in_view.reveal("retake", "center")
        for change in result.issues:
            verdict = _MARKS[change.verdict].format(VERDICT_WORDS[change.verdict])
            st.markdown(f"**{verdict}: {change.heading}**")
            st.text(change.in_brief)
        sounds.player(again.sound.flac)
        if compared := [each for each in result.issues if each.places]:
            with st.expander("The numbers"):
                for change in compared:
                    st.text(f"{change.heading}. {change.text}")
                st.caption(
                    "A change that another recording of the same singing could show counts as the "
                    "same."
                )
