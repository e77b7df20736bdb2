"""Measurements to sentences. Nothing that is stored or compared depends on them."""
