"""Where Whisper hears each line of lyrics that have no times."""

from collections.abc import Callable

import numpy as np

from coach import checkpoints
from coach.audio.take import Take
from coach.errors import CoachError
from coach.listening import words
from coach.reference import lyrics
from coach.reference.lyric_sheets import languages
from coach.reference.melody import Melody
from coach.reference.song_chart import ChartLine

_BREATH_S = 0.6  # heuristic: a rest this long is as good a start as any
_EARLY_S = 0.2  # heuristic: by which Whisper starts a sung word early
_PULL = 0.6  # heuristic: the seconds of rest that are worth a second's move
_NO_TIMES = "The lyrics have no times, so the lines have no words."


def place_lines(
    melody: Melody, voice: Take, sung: list[ChartLine], text: str, progress: Callable[[float], None]
) -> list[tuple[float, str]]:
    """Each line's start and words. `sung` is where there are notes."""
    if not checkpoints.is_installed():
        raise CoachError(
            f"{_NO_TIMES} Give an LRC file, or let Whisper place them. {checkpoints.INSTALL}"
        )
    written = [(line, lyrics.words_in(line)) for line in languages(text)[0].split("\n")]
    every = [word for _, own in written for word in own]
    pieces = words.in_pieces([(line.start_s, line.end_s) for line in sung])
    heard, source = [], checkpoints.local_source(words.whisper_model())
    try:
        for count, piece in enumerate(pieces, 1):
            heard += words.hear_words(voice, [piece], lyrics.language_of(every), source)
            progress(count / len(pieces))
    except CoachError as error:
        raise CoachError(f"{_NO_TIMES} {error}") from None
    # On a clock that skips the breaks, so that no unheard line is put in one.
    edges_s = np.ravel([(line.start_s, line.end_s) for line in sung])
    most_s = np.resize([np.inf, _BREATH_S], len(edges_s) - 1)
    sung_s = np.cumsum(np.r_[0, np.minimum(np.diff(edges_s), most_s)])
    for at, word in enumerate(heard):
        start_s, end_s = np.interp([word.start_s + _EARLY_S, word.end_s], edges_s, sung_s).tolist()
        heard[at] = word.model_copy(update={"start_s": start_s, "end_s": end_s})
    placed = lyrics.place_words(every, heard, 0, sung_s[-1])
    if not placed:
        raise CoachError(
            f"{_NO_TIMES} Too few of them could be recognised: check that they are this song's, "
            "or give them as an LRC file."
        )
    # Whisper's times are rough, so a line starts at a note nearby that follows a rest.
    notes_s = np.interp(melody.starts_s, edges_s, sung_s)
    rests_s = np.minimum(melody.starts_s - np.r_[-np.inf, melody.ends_s[:-1]], _BREATH_S)
    firsts = np.cumsum([0, *(len(own) for _, own in written)]).tolist()
    starts = []
    for first, (line, own) in zip(firsts, written, strict=False):
        if own and first in placed:
            note = (rests_s - _PULL * np.abs(notes_s - placed[first].start_s)).argmax()
            starts.append((float(melody.starts_s[note]), line))
    return starts
