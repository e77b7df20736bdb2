"""The journal: its storage and migrations, export and import, and progress."""
