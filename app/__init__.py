"""The command line and the Streamlit app: thin, with no analysis of their own."""
