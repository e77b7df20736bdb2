"""Data in, the review's timeline, cards and HTML report out. No Streamlit."""
