"""A released song, with voice and band together: taken apart, and its tune followed."""
