"""The script that Streamlit runs."""

import streamlit as st

from app.jobs.shares import BOOTH, VISITOR
from app.pages.benchmark import ear_page, experts_page, leaderboard_page
from app.pages.booth import page as booth_page
from app.pages.classroom import files as class_files
from app.pages.classroom import page as class_page
from app.pages.coach import page as coach_page
from app.pages.compare import page as compare_page
from app.pages.journal import page as journal_page
from app.pages.present import page as present_page
from app.state.server_run import server_run
from app.state.visit import is_visitor, keep_in_touch, visit
from app.widgets import components, phone_panel
from app.widgets.messages import showing_errors

st.set_page_config(
    page_title="Vocal Coach",
    # A Material icon here would be fetched from the web.
    page_icon="🎤",
    layout="wide",
    menu_items={"About": "Vocal Coach: measured feedback on your singing."},
)
st.html(f"<style>{components.asset('page.css')}</style>")
keep_in_touch()
singers = [
    st.Page(
        coach_page.show, title="Coach", url_path="coach", default=not server_run().policy.present
    )
]
teachers = [st.Page(compare_page.show, title="Compare", url_path="compare")]
presenters = [
    st.Page(ear_page.show, title="Ear test", url_path="ear-test"),
    st.Page(experts_page.show, title="Experts", url_path="experts"),
    st.Page(leaderboard_page.show, title="Leaderboard", url_path="leaderboard"),
]
if not is_visitor():
    singers.append(st.Page(journal_page.show, title="Journal", url_path="journal"))
    teachers.insert(0, st.Page(class_page.show, title="Class", url_path="class"))

groups = {"For singers": singers, "For teachers": teachers, "For presenting models": presenters}
if server_run().policy.booth:
    groups = {"": [st.Page(booth_page.show, title="Vocal Coach", default=True)]}
elif server_run().policy.present:
    presenters.append(talk := st.Page(present_page.show, title="Talk", default=True))
    groups[""] = [st.Page(booth_page.show, title="Vocal Coach", url_path=present_page.BOOTH_PATH)]
page = st.navigation(groups, position="hidden")
is_booth = page in groups.pop("", [])
if is_visitor():
    visit().share.allowance = BOOTH if is_booth else VISITOR
is_bare = is_booth or (server_run().policy.present and page is talk)
with st.container(horizontal=True, vertical_alignment="bottom", gap="xsmall", key="pages"):
    for who, pages in {} if is_bare else groups.items():
        with st.container(width="content", gap=None):
            st.caption(who, width="content")
            with st.container(horizontal=True, gap=None, width="content"):
                for each in pages:
                    st.page_link(each)
    if not is_bare:
        phone_panel.show()
if not is_visitor():
    with showing_errors():
        class_files.follow_deletions()  # the Journal page deletes assignments too
with showing_errors():  # such as a settings file that was broken while the app was running
    page.run()
