"""The same places in two takes, and the verdict."""
