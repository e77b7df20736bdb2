"""Tonight: ten minutes on one habit, from the singer's own kept takes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from functools import lru_cache, partial
from typing import NamedTuple

import streamlit as st

from app.jobs.kept_takes import size_bytes
from app.jobs.measuring import Measured, SungTo
from app.jobs.reviews import WHOLE, SpanReviews
from app.jobs.work import Work
from app.state.page import Once, showing
from app.state.server_run import server_run
from app.state.visit import state
from app.state.voice_range import VoiceRange
from app.widgets import (
    common,
    exercise_panel,
    file_reading,
    in_view,
    keep_form,
    retake_panel,
    sounds,
    take_panel,
)
from app.widgets.messages import reporting, showing_errors
from app.widgets.song_memory import found_range, who_sings
from coach.audio.decoding import decode_take
from coach.audio.take import Take
from coach.issues.finding import Finding, measure_faults
from coach.issues.preferences import Preferences
from coach.practice.journal.entries import Entry
from coach.practice.journal.progress import whole_takes
from coach.practice.journal.setup import Setup
from coach.practice.journal.store import Journal
from coach.practice.lessons import plan_words
from coach.practice.lessons.pitch_correction import mend
from coach.practice.lessons.practice_plan import (
    Plan,
    plan,
    warm_up,
    weak_phrase,
)
from coach.practice.retake.verdict import compare
from coach.practice.sing_along.guide_tones import render
from coach.reference.song import Song
from coach.wording.warnings import HEALTH_CAUTIONS
from visualizers.playback import other_mix, to_wav

_FOLDING_MS = 600  # Streamlit takes half a second to close the step above
_STEPS = (
    "1. Warm up · 2 minutes",
    "2. One exercise · 3 minutes",
    "3. Your weakest line · 2 minutes",
    "4. Sing it again · 3 minutes",
)
_DONE = Once[str]("tonight is done")
_MOVED = Once[bool]("to another step")


@dataclass
class _Source:
    """The kept take that tonight is built on, measured anew."""

    about: object = None
    key: str = ""
    retake_key: str = ""
    song: Work[Song] | None = None
    preferences: Preferences = field(default_factory=Preferences)


@dataclass
class _Evening:
    step: int | None = 0
    source: _Source = field(default_factory=_Source)


class _Ready(NamedTuple):
    entry: Entry
    reviews: SpanReviews
    measured: Measured
    finding: Finding
    song: Song


def show(entries: Sequence[Entry]) -> Plan | None:
    """For one singer's takes."""
    st.subheader("Tonight", anchor=False)
    if not (found := plan(entries, date.today())):
        st.text("These takes give too little to plan from. Keep one of a verse or more.")
        return None
    with st.container(key="tonight"):
        with st.container(gap="xsmall"):
            if (done := _DONE.take()) is not None:
                with in_view.noticed(block="center"):
                    st.success(f"Kept. That is tonight done. {done}")
            _why(found)
        for step, draw in enumerate((_warm_up, _drill, _phrase, _retake)):
            _step(step, found, draw)
        st.caption(HEALTH_CAUTIONS[1])
    ahead, health = st.columns([3, 2])
    with ahead, st.container(key="ahead", gap="xsmall"):
        st.markdown("**The next two weeks**")
        st.text("\n".join(plan_words.days_ahead(found, date.today())))
        st.caption("This changes as you keep new takes.")
    with health.expander("Looking after your voice"):
        for caution in (HEALTH_CAUTIONS[0], *HEALTH_CAUTIONS[2:]):
            st.text(caution)
    return found


def _why(found: Plan) -> None:
    if progress := plan_words.moved_on(found):
        st.success(progress)
    st.markdown(f"**{plan_words.headline(found)}** {plan_words.gist(found)}".strip())
    st.text(plan_words.reason(found))
    for each in plan_words.advice(found):
        st.info(each)


def _step(step: int, found: Plan, draw: Callable[[Plan], None]) -> None:
    """One is open at a time, and only that one is worked out."""
    evening, key = state(_Evening), f"tonight_{step}"

    def toggled(is_open: bool) -> None:
        evening.step = step if is_open else None
        _MOVED.put(is_open)

    def go_on() -> None:
        evening.step = step + 1
        _MOVED.put(True)

    with st.expander(_STEPS[step], **showing(key, evening.step == step, toggled)), showing_errors():
        if evening.step == step:
            draw(found)
            if step + 1 < len(_STEPS):
                st.button("Next", f"after_{step}", on_click=go_on, type="primary")
            if _MOVED.take():
                in_view.reveal(key, after_ms=_FOLDING_MS)


def _range(singer: str) -> tuple[int, int] | None:
    found_here = state(VoiceRange).midi if singer == who_sings().singer else None
    return found_here or Journal().range_midi(singer)


@lru_cache(maxsize=2)
def _warm_up_wav(easy_midi: int, range_midi: tuple[int, int] | None) -> bytes:
    return to_wav(render(warm_up(easy_midi, range_midi), "warm-up"))


def _warm_up(found: Plan) -> None:
    st.markdown(
        "Play this twice, and join in quietly.\n\n"
        "- Three long notes: hum each.\n"
        "- Three slides up and down: sing them on “oo”, or blow through loose lips so that they "
        "buzz (a lip trill).\n"
        "- Three little runs of notes: sing them on “mee”."
    )
    sounds.player(_warm_up_wav(found.easy_midi, _range(found.take.singer)))
    st.caption("Synthetic tones, in the middle of your voice.")


def _ready(found: Plan) -> _Ready | None:
    with st.container(gap=None):
        return _measured(found)


def _measured(found: Plan) -> _Ready | None:
    """Waits for the kept take to be measured, as its song is set up today."""
    entry, evening = found.take, state(_Evening)
    source, span = evening.source, entry.review.take.span
    part = (span.start_s, span.end_s) if span else WHOLE
    about = entry.id, entry.singer, entry.song, entry.measures
    reviews = server_run().takes.get(source.key, part) if source.about == about else None
    if not (reviews and source.song) or source.song.cancelled:
        server_run().takes.forget(source.key, source.retake_key)
        source = evening.source = _begin(entry, about)
        reviews = server_run().takes.get(source.key, part)
    assert reviews and source.song
    if not ((song := common.wait_for(source.song)) and common.wait_for(reviews.plain)):
        return None
    if not (measured := common.wait_for(reviews.measure(song, source.preferences))):
        return None
    heard = measured.result.performance
    for each in (*measured.result.findings, *measure_faults(heard, source.preferences)):
        if each.issue == found.issue:
            finding = replace(each, range_midi=_range(entry.singer))
            return _Ready(entry, reviews, measured, finding, song)
    st.text("This song's settings have changed since this take. Measure it again for a new plan.")
    return None


def _begin(entry: Entry, about: object) -> _Source:
    journal = Journal()
    setup, flac = journal.setup(entry.singer, entry.song), journal.sound(entry.id)[1]
    load = partial(decode_take, flac, entry.review.take.name)
    key = take_panel.add_take(load, len(flac), journal.sung_to(entry.id))
    preferences = setup.settings.preferences if setup else Preferences.of(entry.review)
    song = file_reading.in_worker((setup or Setup()).song, size_bytes(setup or Setup()))
    return _Source(about, key, "", song, preferences)


def _drill(found: Plan) -> None:
    if ready := _ready(found):
        exercise_panel.show("tonight_exercise", ready.measured, ready.finding)
        if music := ready.reviews.sound.sung_to:
            st.caption("The music that you sang to")
            sounds.player(music.flac)


def _phrase(found: Plan) -> None:
    if not (ready := _ready(found)):
        return
    heard, finding, kept_at = ready.measured.result.performance, ready.finding, ready.entry.kept_at
    span_s, tones = weak_phrase(heard, finding)

    def as_sung(take: Take) -> list[tuple[str, Take]]:
        if both := mend(take, heard, finding):
            return [("As you sang it", both[0]), ("Your voice, tuned by the computer", both[1])]
        return [("As you sang it", take.span(*span_s))]

    def with_music(take: Take) -> list[tuple[str, Take]]:
        mix = other_mix(take, heard)
        return (
            [("With the music", (mix.take if mix.has_music else take).span(*span_s))] if mix else []
        )

    day = kept_at.astimezone()
    st.text(f"From “{ready.entry.song}”, as you sang it on {day.day} {day:%B}.")
    exercise_panel.finding_text("tonight_finding", ready.measured, finding)
    with st.container(key="weak_phrase"):
        for label, take in (
            *ready.reviews.with_voice(as_sung),
            *(ready.reviews.with_samples(with_music) if heard.backing else ()),
            ("Its notes, slowly and then at speed (synthetic)", render(tones, "guide")),
        ):
            st.caption(label)
            sounds.player(take)
    st.text("Listen, then sing it twice slowly and twice at speed.")


@reporting()
def _bring(
    load: Callable[[], Take], size_bytes: int, _: str | None, sung_to: SungTo | None = None
) -> None:
    source = state(_Evening).source
    server_run().takes.forget(source.retake_key)
    source.retake_key = take_panel.add_take(load, size_bytes, sung_to)


def _retake(found: Plan) -> None:
    if not (ready := _ready(found)):
        return
    source = state(_Evening).source
    st.text(f"Sing “{ready.entry.song}” once through, as much of it as last time.")
    retake_panel.bring_in(ready.reviews, _bring)
    if not ((again := server_run().takes.get(source.retake_key)) and take_panel.checked(again)):
        return
    song = retake_panel.song_for(again, ready.measured, ready.song)
    if second := common.wait_for(again.measure(song, source.preferences)):
        result = compare(ready.measured.result, second.result, found.issue)
        retake_panel.changes(result, again)
        if result.issues:  # or else it is another song
            st.button(
                "Keep this take", on_click=_keep, args=(ready.entry, again, second), type="primary"
            )


@reporting()
def _keep(first: Entry, again: SpanReviews, second: Measured) -> None:
    journal, evening, review = Journal(), state(_Evening), second.result.review
    entry_id = keep_form.keep(first.singer, first.song, again.sound, second, review, None)
    if (found := found_range()) and journal.singers() == [first.singer]:  # so it is nobody else's
        journal.set_range(first.singer, found)
        who_sings().range_midi = found
    counts = entry_id in {each.id for each in whole_takes(journal.entries(first.singer))}
    _DONE.put(
        "" if counts else "It is only a part of the song, so it changes neither plan nor progress."
    )
    server_run().takes.forget(evening.source.retake_key)
    evening.step = None
