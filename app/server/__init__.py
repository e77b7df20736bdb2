"""Start-up, who may ask for what, and all that is served outside Streamlit's script."""
