"""Which pages there are, who gets each, and the links between them."""

from collections.abc import Callable
from typing import NamedTuple

import streamlit as st

from app.jobs.shares import BOOTH, VISITOR
from app.pages.benchmark import ear_page, experts_page, leaderboard_page
from app.pages.booth import page as booth
from app.pages.classroom import page as classroom
from app.pages.coach import page as coach
from app.pages.compare import page as compare
from app.pages.journal import page as journal
from app.pages.practice import page as practice
from app.pages.present import page as present
from app.state.server_run import server_run
from app.state.visit import is_visitor, visit
from app.widgets import phone_panel


class Listed(NamedTuple):
    title: str
    path: str
    show: Callable[[], None]
    for_visitors: bool = False


MENU = {
    "For singers": [
        Listed("Coach", "coach", coach.show, for_visitors=True),
        Listed("Practice", "practice", practice.show),
        Listed("Journal", "journal", journal.show),
    ],
    "For teachers": [
        Listed("Class", "class", classroom.show),
        Listed("Compare", "compare", compare.show, for_visitors=True),
    ],
    "For presenting models": [
        Listed("Ear test", "ear-test", ear_page.show, for_visitors=True),
        Listed("Experts", "experts", experts_page.show, for_visitors=True),
        Listed("Leaderboard", "leaderboard", leaderboard_page.show, for_visitors=True),
    ],
}
_TALK = Listed("Talk", "talk", present.show, for_visitors=True)
_BOOTH = Listed("Vocal Coach", present.BOOTH_PATH, booth.show, for_visitors=True)


def show() -> Callable[[], None]:
    """Draws the links, and gives what draws the page that was asked for."""
    policy = server_run().policy
    groups = {
        who: [e for e in own if e.for_visitors or not is_visitor()] for who, own in MENU.items()
    }
    bare = []  # these fill the screen, with no links
    if policy.booth:
        groups, bare = {}, [_BOOTH]
    elif policy.present:
        groups["For presenting models"].append(_TALK)
        bare = [_TALK, _BOOTH]
    offered = [*bare, *(each for own in groups.values() for each in own)]
    pages = {
        each: st.Page(each.show, title=each.title, url_path=each.path, default=each == offered[0])
        for each in offered
    }
    page = st.navigation(list(pages.values()), position="hidden")
    asked = next(each for each in pages if pages[each] is page)
    if is_visitor():
        visit().share.allowance = BOOTH if asked == _BOOTH else VISITOR
    with st.container(horizontal=True, vertical_alignment="bottom", gap="xsmall", key="pages"):
        if asked not in bare:
            for who, own in groups.items():
                with st.container(width="content", gap=None):
                    st.caption(who, width="content")
                    with st.container(horizontal=True, gap=None, width="content"):
                        for each in own:
                            st.page_link(pages[each])
            phone_panel.show()
    return page.run
