"""The ear test: versions of a real take whose truth is known, and what a coach made of them."""
