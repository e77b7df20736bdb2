"""`--present`: the story in about three minutes, a screen a step, on the arrow keys."""

from collections.abc import Callable
from functools import partial
from html import escape

import streamlit as st

from app.pages.benchmark import ear_round, leaderboard_page, story
from app.pages.booth import page as booth_page
from app.pages.booth import take_home
from app.widgets import benchmark_data, components, take_panel
from app.widgets.messages import show_message
from benchmark_bridge.leaderboard import TOP3, published
from benchmark_bridge.library import Library
from benchmark_bridge.lineup import is_planted
from benchmark_bridge.records import Recording
from examples.demo import demo_takes
from visualizers import takeaways

BOOTH_PATH = "booth"
_STEPS = {
    "take": "Hear a take",
    "trainers": "What the trainers said",
    "models": "What the models said",
    "leaderboard": published().finding(TOP3)[0],
    "question": "Can you hear it?",
    "answer": "Who else heard it?",
    "audience": "Your turn",
}
# A synthetic example has neither trainers nor models' replies.
_WITH_NO_DOWNLOAD = {"trainers": "What was planted", "models": "Who found it?"}


def _step() -> str:
    """It is kept in the address, so that a reload stays on it."""
    return step if (step := st.query_params.get("step", "")) in _STEPS else next(iter(_STEPS))


def _move(by: int) -> None:
    names = list(_STEPS)
    st.query_params["step"] = names[min(max(names.index(_step()) + by, 0), len(names) - 1)]


def show() -> None:
    step, library = _step(), benchmark_data.library()
    real = [recording for recording, _ in demo_takes(library)] if library else []
    st.html(f"<script>{components.script('steps')}</script>", unsafe_allow_javascript=True)
    _heading(step, (_STEPS if real else _STEPS | _WITH_NO_DOWNLOAD)[step])
    takeaway = st.container(key="finding").empty()

    def say(sentence: str) -> None:
        takeaway.html(f"<p><b>{escape(sentence)}</b></p>")

    with st.container(key=f"showing_{step}"):
        if step == "leaderboard":
            say(published().finding(TOP3)[1])
            leaderboard_page.for_a_room()
        elif step == "audience":
            say(takeaways.of_turn(booth_page.RECORDING_S))
            url = take_home.address()
            booth_page.turn(url and f"{url}/{BOOTH_PATH}")
        else:
            choose = story.choose if step == "take" else story.chosen
            _on_a_take(step, library, choose(real or story.PLANTED), say)


def _on_a_take(
    step: str, library: Library | None, recording: Recording, say: Callable[[str], None]
) -> None:
    with st.container(key="wait_for_take"):
        show_message()
        heard = story.sound(library, recording)
        if not (heard and (measured := take_panel.checked(heard))):
            return
    if step in ("question", "answer"):
        ear_round.show(heard, answered=step == "answer", again=partial(_move, -1), say=say)
        return
    view = story.board(library, recording, measured, [story.built_in(measured)])
    if step == "take":
        say(takeaways.of_take(recording, heard.sound.duration_s))
    else:
        say(takeaways.of_trainers(recording) if step == "trainers" else takeaways.of_board(view))
    components.timeline(view | {"part": step}, heard.sound.flac)
    ear_round.prepare(heard)
    if is_planted(recording):
        story.offer_trainers()


def _heading(step: str, title: str) -> None:
    number = list(_STEPS).index(step) + 1
    with st.container(horizontal=True, vertical_alignment="center", key="one_screen"):
        st.title(title, anchor=False)
        st.button("← Back", "step_back", on_click=_move, args=(-1,), disabled=number == 1)
        st.text(f"{number} of {len(_STEPS)}", width="content")
        if number < len(_STEPS):
            st.button("Next →", "step_on", on_click=_move, args=(1,), type="primary")
        else:
            st.link_button("The whole app", "/experts")
