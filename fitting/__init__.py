"""Scripts that rebuild the weights that the project ships."""
