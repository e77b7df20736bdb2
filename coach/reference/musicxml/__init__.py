"""The lines of a MusicXML score, plain or zipped.

`document` opens it, `signs` and `form` find the order of its bars, `staves` reads their notes
through music21, `voices` parts those into lines, and `singing` gives each line its times and words.
"""

from collections import Counter
from dataclasses import replace

from coach.errors import CoachError
from coach.reference.musicxml import document, signs
from coach.reference.musicxml.form import Form, too_long
from coach.reference.musicxml.singing import Singer, Timing
from coach.reference.musicxml.voices import find_voices
from coach.reference.parts import Player

_MAX_SUNG = 300_000  # heuristic: notes and bars of all lines, with repeats written out


def read_musicxml(data: bytes, name: str) -> tuple[list[Player], tuple[str, ...]]:
    """With any warning."""
    root = document.open_score(data, name)
    named = document.parts_to_read(root, name)
    form = Form(name, signs.read_signs(root))
    plays = Counter(form.order({}))

    from coach.reference.musicxml.staves import read_staves  # music21 takes a second to load

    read = [(title, read_staves(part)) for title, part in named]
    readable = [(title, staves) for title, staves in read if staves]
    if read and not readable:
        raise CoachError(f"{name} could not be read as sheet music: its notes are damaged.")
    voices = [(title, find_voices(staves.chords)) for title, staves in readable]
    notes = (note for _, own in voices for voice in own for note in voice.notes)
    bars = plays.total() * sum(len(own) for _, own in voices)
    if bars + sum(plays[note.bar] for note in notes) > _MAX_SUNG:
        raise too_long(name)
    timing = Timing.of([staves for _, staves in readable], len(form.bars))
    players = [Player(t, [Singer(v, form, timing).part() for v in own]) for t, own in voices]
    lost = ", ".join(title or "an unnamed part" for title, staves in read if not staves)
    return _sharing_words(players), (f"Damaged in {name}, and left out: {lost[:200]}.",) * bool(
        lost
    )


def _sharing_words(players: list[Player]) -> list[Player]:
    """A hymn prints its words once. A wordless line in the same rhythm sings them too."""
    lines = [line for player in players for line in player.lines]
    if worded := max(lines, key=lambda line: len(line.lyrics), default=None):
        starts_s = {note.start_s for note in worded.notes if note.syllable}
        for player in players:
            for index, line in enumerate(player.lines):
                together = sum(note.start_s in starts_s for note in line.notes)
                if not line.lyrics and 2 * together > max(len(line.notes), len(starts_s)):
                    player.lines[index] = replace(line, lyrics=worded.lyrics)
    return players
