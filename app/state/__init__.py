"""All that the app remembers, by how long it lives."""
