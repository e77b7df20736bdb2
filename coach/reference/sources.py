"""The files that a command or a program names for a take: what was sung, and to what."""

import os
from pathlib import Path

from coach.audio.decoding import load_backing, take_name
from coach.audio.take import MusicFile
from coach.errors import CoachError
from coach.reference.lyric_files import load_sheet
from coach.reference.lyric_sheets import only_words, timed_lines
from coach.reference.reading import load_melody, read_file
from coach.reference.released import read_released
from coach.reference.song import Song

Source = str | os.PathLike[str]


def load_sources(
    *,
    song: Source | None = None,
    reference: Source | None = None,
    part: str | None = None,
    same_key: bool = False,
    lyrics: Source | None = None,
    backing: Source | None = None,
) -> tuple[Song, MusicFile | None]:
    """A released `song` gives both the melody and the music. Either may be named beside it."""
    if reference is None and (part or (same_key and song is None)):
        raise CoachError("A part and --same-key are for a melody: name one with --reference.")
    if None not in (song, reference, backing):
        raise CoachError(
            "With a melody and a backing, the song has nothing to give. Leave one out."
        )
    sheet = (
        "" if lyrics is None else load_sheet(Path(lyrics), part if lyrics == reference else None)
    )
    melody, music = (
        None if reference is None else load_melody(reference, part),
        load_backing(backing),
    )
    if song is not None:
        data, name = read_file(Path(song), "song"), take_name(Path(song))
        # Placing untimed lyrics would take Whisper minutes, and only name the lines.
        released = read_released(data, name, sheet if timed_lines(sheet) else "", whole=False)
        melody, music = melody or released.melody, music or released.music
    return Song(melody, same_key, only_words(sheet)), music
