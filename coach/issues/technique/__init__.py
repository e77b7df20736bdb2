"""Ways into a note, registers and vibrato."""
