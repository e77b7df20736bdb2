"""What a score or karaoke file has beside the line that is sung."""

from coach.reference.melody import Melody, Target
from coach.reference.midi import is_midi, pitched_notes
from coach.reference.reading import read_players


def other_notes(data: bytes, name: str, melody: Melody) -> list[Target]:
    """Without what only doubles `melody`. A MIDI file's chords are whole, though no line is."""
    if is_midi(data):
        notes = pitched_notes(data, name)
    else:
        players, _ = read_players(data, name) or ([], ())
        notes = [note for player in players for line in player.lines for note in line.notes]
    sung = {(note.start_s, note.midi) for note in melody.notes}
    others = {(note.start_s, note.midi): note for note in notes}
    return [note for place, note in others.items() if place not in sung]
