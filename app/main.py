"""The script that Streamlit runs."""

import streamlit as st

from app.views import coach_page

st.set_page_config(
    page_title="Vocal Coach",
    # A Material icon here would be fetched from the web.
    page_icon="🎤",
    layout="wide",
    menu_items={"About": "Vocal Coach: measured feedback on your singing."},
)
coach_page.show()
