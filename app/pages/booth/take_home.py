"""The booth's report by QR code. None exists until the singer asks for it."""

from dataclasses import dataclass
from urllib.parse import urlsplit

import streamlit as st

from app.jobs.reviews import Measured, SpanReviews
from app.state.booth_reports import FILE_NAME, KEPT_MIN, path_of
from app.state.server_run import server_run
from app.state.visit import state, visit
from app.widgets.messages import reporting
from app.widgets.qr_code import qr_code
from coach.coaches.catalogue import DEFAULT_MODEL, is_loopback
from visualizers.playback import other_mix
from visualizers.report import build_report
from visualizers.view import build_view

_FRAME_PX = 520  # with the dialog's heading, it fits a screen 720 high


@dataclass
class _Asked:
    secret: str = ""


def address() -> str | None:
    """Where a phone finds this app: where this page did, unless that is this machine alone."""
    page = urlsplit(st.context.url or "")
    if page.hostname and not is_loopback(page.hostname):
        return f"{page.scheme}://{page.netloc}"
    return server_run().policy.network_url


def show_code(url: str, size_px: int) -> None:
    # Inline, since a picture's own address would be open to other visitors.
    st.image(qr_code(url).png_data_uri(scale=8, border=3), width=size_px)


@st.dialog("Your report", width="large")
def _open(secret: str) -> None:
    """Not in a tab: that, and its place in the history, would be there for the next singer."""
    if found := server_run().booth_reports.get(secret):
        st.download_button("Save it on this device", found.html, FILE_NAME, on_click="ignore")
    st.iframe(f"{path_of(secret)}?as=page", height=_FRAME_PX, alt="Your report")


def show(reviews: SpanReviews, measured: Measured) -> None:
    asked = state(_Asked, reviews.page_states)

    @reporting()
    def make() -> None:
        if not server_run().booth_reports.get(asked.secret):
            asked.secret = server_run().booth_reports.add(
                visit().share, reviews.sound.duration_s, report
            )

    def report() -> str:
        view = build_view(measured.tracks, measured.result.review, DEFAULT_MODEL)
        heard = reviews.first.result.performance
        take = reviews.with_samples(lambda take: take)  # it is short, so needs no turn to be held
        return build_report(take, view, other_mix(take, heard))

    st.subheader("Take it home", anchor=False)
    if not server_run().booth_reports.get(asked.secret):
        st.write(
            f"Your full report holds your singing. If you ask for it, we keep it for {KEPT_MIN} "
            "minutes, for anyone who has its code."
        )
        st.button("Make my report", on_click=make, type="primary")
        return
    if url := address():
        show_code(url + path_of(asked.secret), 220)
        st.write(f"Scan this on the same Wi-Fi. It is erased {KEPT_MIN} minutes after it was made.")
    else:
        st.write("Phones cannot reach this computer. For a code to scan, start with `--phone`.")
    with st.container(horizontal=True):
        if st.button("Open it here"):
            _open(asked.secret)
        st.button("Erase it now", on_click=server_run().booth_reports.erase, args=(asked.secret,))
