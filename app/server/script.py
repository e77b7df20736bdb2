"""The script that Streamlit runs."""

import streamlit as st

from app.pages.classroom import files as class_files
from app.server import menu
from app.state.visit import is_visitor, keep_in_touch
from app.widgets import components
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
show_page = menu.show()
if not is_visitor():
    with showing_errors():
        class_files.follow_deletions()  # the Journal page deletes assignments too
with showing_errors():  # such as a settings file that was broken while the app was running
    show_page()
