"""Columns for Compare that need no key: the no-audio baseline, and any published replies."""

from dataclasses import dataclass

import streamlit as st

from app.jobs.reviews import WHOLE
from app.state.visit import bound, state
from app.widgets import benchmark_data, take_panel
from benchmark_bridge.leaderboard import published
from benchmark_bridge.lineup import Contender, no_audio, published_replies
from coach import TakeInfo
from visualizers.comparison import MAX_MODELS, MIN_MODELS, Entry


@dataclass
class ReferenceChoice:
    references: list[str] | None = None  # until the user chooses, they fill a lone model's page


def _label(who: Contender) -> str:
    return f"{who.name} ({who.kind})"


def choose(n_models: int) -> list[Contender]:
    """A published reply is about a whole recording, so a part of one has none."""
    take, library = take_panel.current(), benchmark_data.library()
    recording = library.recordings.get(take.example_id or "") if library else None
    replies = published_replies(recording, ()) if recording and take.span == WHOLE else []
    offered = {_label(who): who for who in (no_audio(), *replies)}
    choice, room = state(ReferenceChoice), MAX_MODELS - n_models
    usual = list(offered)[:room] if n_models < MIN_MODELS else []
    wanted = usual if choice.references is None else choice.references
    names = [name for name in offered if name in wanted]
    tied = bound(choice, "references", names)
    st.pills("Also compare, with no key", list(offered), selection_mode="multi", **tied)
    if len(names) > room:
        st.text(f"{MAX_MODELS} columns fit, so this leaves out: {', '.join(names[room:])}.")
    return [offered[name] for name in names[:room]]


def entry(who: Contender, take: TakeInfo) -> Entry:
    scored_as = who.row.model_id if who.row and who.row is not published().majority else None
    return Entry(name=_label(who), review=who.as_review(take), scored_as=scored_as)
