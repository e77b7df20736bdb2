"""Music to sing to: keys, arranging, guide tones and the count-in."""
