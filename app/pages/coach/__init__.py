"""The Coach page."""
