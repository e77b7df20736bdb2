"""Several takes of one song, put in order."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import streamlit as st

from app.jobs.measuring import SungTo
from app.jobs.reviews import SpanReviews
from app.jobs.work import BRIEF, LONG, TAKE_LIMITS, WORKERS, Work
from app.state.server_run import server_run
from app.state.visit import state
from app.widgets import (
    common,
    intake,
    model_calls,
    model_picker,
    song_memory,
    song_panel,
    sounds,
    take_panel,
)
from app.widgets.messages import reporting, show_message
from coach import CoachError
from coach.audio.take import Take
from coach.coaches.catalogue import ModelSpec
from coach.issues.preferences import DEFAULTS
from coach.practice.ranking.by_ear import MAX_ASKED_TAKES, notice, rank_by_listening
from coach.practice.ranking.by_measure import MIN_TAKES, Placed, rank_by_measure
from coach.reference.song import Song


@dataclass
class RankingState:
    keys: list[str] = field(default_factory=list)  # in the take store
    rankings: dict[object, Work[Any]] = field(default_factory=dict)


def show() -> None:
    st.caption(
        f"Add up to {MAX_ASKED_TAKES} takes of one song, one after another, and see which is best."
    )
    intake.show(_add)
    show_message()
    page, spec = state(RankingState), model_picker.choose_one()
    takes = {key: reviews for key in page.keys if (reviews := server_run().takes.get(key))}
    page.keys, placed = list(takes), None
    with st.container():
        for key in page.keys:
            if not take_panel.checked(takes[key]):
                st.button("Remove it", key, on_click=server_run().takes.forget, args=(key,))
                del takes[key]
    with st.container():
        if len(takes) < MIN_TAKES:
            st.info("Add another take." if takes else "Add the first take.")
        else:
            placed = _measured(takes) if spec.abilities.measures else _heard(takes, spec)
    places = dict(zip(takes, placed or [], strict=False))
    with st.container(key="ranking"):
        for key in sorted(places, key=lambda k: (places[k].rank, places[k].take.name)) or takes:
            _row(key, takes[key], places.get(key))


@reporting()
def _add(
    load: Callable[[], Take], size_bytes: int, _: str | None, sung_to: SungTo | None = None
) -> None:
    if len(keys := state(RankingState).keys) >= MAX_ASKED_TAKES:
        raise CoachError(f"There is room for {MAX_ASKED_TAKES} takes. Remove one first.")
    if (added := song_memory.added_song()) and not sung_to:  # its singer may be heard in the take
        sung_to = SungTo(added[1].flac)
    keys.append(take_panel.add_take(load, size_bytes, sung_to))


def _measured(takes: dict[str, SpanReviews]) -> list[Placed] | None:
    song, rankings = Song(song_panel.chosen_song().melody), state(RankingState).rankings
    if song.melody:
        st.text(f"Against {song.melody.name}, as chosen on the Coach page.")
    results = [song_panel.measured(each, song, DEFAULTS).result for each in takes.values()]
    if (name := (song, *takes)) not in rankings or rankings[name].cancelled:
        job = partial(rank_by_measure, results)
        rankings[name] = Work(BRIEF, lambda own: WORKERS.run(job, TAKE_LIMITS, own.stop))
    return common.wait_for(rankings[name])


def _heard(takes: dict[str, SpanReviews], spec: ModelSpec) -> list[Placed] | None:
    results, rankings = [each.first.result for each in takes.values()], state(RankingState).rankings
    work: Work[list[Placed]] | None = rankings.get(name := (spec.model_dump_json(), *takes))
    if work and (placed := common.wait_for(work, can_cancel=True)):
        return placed

    def start(key: str | None) -> Work[list[Placed]]:
        return Work(LONG, lambda own: rank_by_listening(results, spec, key, own.stop, own.advance))

    st.text(notice(spec, [each.sound.duration_s for each in takes.values()]))
    begin = model_calls.paid_start(rankings, name, spec, len(takes) * (len(takes) - 1), start)
    model_calls.start_button("Rank these takes", [spec], begin)
    return None


def _row(key: str, reviews: SpanReviews, placed: Placed | None) -> None:
    with st.container(border=True):
        place, words, sound = st.columns([1, 8, 4], vertical_alignment="center")
        place.header(str(placed.rank) if placed else "?", anchor=False)
        name = reviews.first.result.review.take.name
        words.text(f"{name} ({placed.standing})" if placed else name)
        if placed:
            notes = [f"Note: {each}" for each in placed.warnings]
            words.text("\n".join([f"• {each}" for each in placed.reasons] + notes))
        with sound:
            sounds.player(reviews.sound.flac)
        sound.button(
            "Remove", key, on_click=server_run().takes.forget, args=(key,), type="tertiary"
        )
