"""The way back to takes and parts that a model has answered on: those replies were paid for."""

from dataclasses import replace

import streamlit as st

from app.jobs.reviews import SpanReviews
from app.state.server_run import server_run
from app.state.visit import state
from app.widgets import take_panel
from coach.notation import span_label


def _others(shown: SpanReviews | None) -> list[tuple[take_panel.CurrentTake, SpanReviews]]:
    now = take_panel.current()
    return [
        (replace(take, span=each.span, earlier=None), each)
        for take in (state(take_panel.PutAside).takes | {now.key: now}).values()
        for each in server_run().takes.with_replies(take.key)
        if each is not shown
    ]


def offer(shown: SpanReviews | None) -> None:
    if not (others := _others(shown)):
        return
    # Its key changes with the take, so that it closes once one is opened.
    with st.popover("Earlier replies", key=f"earlier_{shown.plain.id if shown else ''}"):
        st.caption("Kept until you clear that take, or leave.")
        for take, each in others:
            info = each.first.result.review.take
            part = f", {span_label(info.span.start_s, info.span.end_s)}" if info.span else ""
            with st.container(horizontal=True, vertical_alignment="center"):
                st.text(f"{info.name}{part}", width="stretch")
                key = f"back to {each.plain.id}"
                st.button("Go back", key, on_click=take_panel.return_to, args=(take,))


def recover(shown: SpanReviews) -> None:
    """The same take, brought again, gets its replies back. Call it once that has been checked."""

    def identity(each: SpanReviews) -> object:
        return each.first.result.review.take, each.sound.sung_to, each.sound.flac

    for take, each in [] if shown.asked else _others(shown):
        if identity(each) == identity(shown):
            take_panel.return_to(take)
            st.rerun()
