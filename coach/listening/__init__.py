"""What is in the sound: pitch, notes, phrases, tone and recording quality."""
