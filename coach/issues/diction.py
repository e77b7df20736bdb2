"""Do the consonants come through? Vowel exercises and humming get no claim."""

import numpy as np

from coach.arrays import mean_db, n_frames, smooth
from coach.issues.finding import Event, Measure, Tally
from coach.listening.analysis import Analysis

# All heuristic.
_HISS_BAND_HZ = (3600.0, 8000.0)
_VOWEL_TREBLE_DB = 15.0
_MIN_WORDS_S, _MIN_NOTES = 5.0, 8  # a short line may hold no hissed consonant at all
_PASSAGE_S, _PASSAGE_WORDS = 8.0, 8
_REACH = n_frames(0.16)  # consonants stand just outside the notes


def weak_consonants(analysis: Analysis) -> Measure | None:
    frames = analysis.frames
    worded = [p for p in analysis.phrases if analysis.has_words(p.first, p.stop)]
    if (
        sum(p.duration_s for p in worded) < _MIN_WORDS_S
        or sum(len(p.notes) for p in worded) < _MIN_NOTES
    ):
        return None
    hiss_db = frames.level_between_db(*_HISS_BAND_HZ)
    # A bright vowel has treble too; it counts for less the smaller its share of the sound.
    hiss_db = smooth(hiss_db + np.clip(hiss_db - frames.level_db + 3, -_VOWEL_TREBLE_DB, 0), 3)
    between = ~analysis.foreign
    for note in analysis.notes:
        between[note.core] = False

    contrasts = []
    for phrase in worded:
        span = slice(max(phrase.first - _REACH, 0), phrase.stop + _REACH)
        if between[span].any():
            sung_db = mean_db(frames.level_db[phrase.first : phrase.stop])
            contrasts.append((float(hiss_db[span][between[span]].max()) - sung_db, phrase))
    if not contrasts:
        return None
    # Some lines have no "s" or "t", so the take is judged by its crisper ones.
    crisp_db = float(np.percentile([contrast_db for contrast_db, _ in contrasts], 80))
    soft = [phrase for contrast_db, phrase in contrasts if contrast_db <= crisp_db]
    phrase = max(soft, key=lambda p: min(p.duration_s, _PASSAGE_S))

    def word(t: Tally) -> str:
        level = f"peak about {abs(t.value):.0f} dB under your vowels"
        if t.fault:
            return (
                "Consonants such as “s” and “t” barely come through: even the crisper ones "
                f"{level}. Listen to the line from {t.time}. Singing on “la”, or a covered "
                "microphone, sounds the same."
            )
        return (
            f"Your consonants come through: the crisper ones {level}. The line from {t.time} is "
            "among the softer."
        )

    event = Event(crisp_db, phrase.first, phrase.stop, phrase.notes[0].midi)
    return Measure("weak_consonants", [event], word, throughout=True)


def unclear_words(analysis: Analysis) -> Measure | None:
    """Passages of the lyrics, by the share of their words that a speech recogniser missed."""
    words = analysis.lyrics
    if len(words) < _PASSAGE_WORDS - 2:
        return None
    events, lost = [], dict[float, str]()
    for rows in np.array_split(np.arange(len(words)), max(len(words) // _PASSAGE_WORDS, 1)):
        missed = [words[row] for row in rows if not words[row].heard]
        shown, percent = missed or [words[row] for row in rows], 100 * len(missed) / len(rows)
        first, stop = analysis.frames_between(shown[0].start_s, shown[-1].end_s)
        nearest = min(analysis.notes, key=lambda note: abs(note.first - first))
        events.append(Event(percent, first, stop, nearest.midi))
        lost.setdefault(percent, ", ".join(f"“{word.text}”" for word in missed[:6]))
    count = sum(not word.heard for word in words)

    def word(t: Tally) -> str:
        missed = (
            f"a speech recogniser missed {count} of your {len(words)} words, most of all from "
            f"{t.time}: {lost[t.value]}"
        )
        if t.fault:
            return (
                f"Some words do not come across: {missed}. It is a weak listener, so ask a person "
                "too."
            )
        return (
            f"Your words mostly come across: {missed}. Listeners miss about a quarter of well-sung "
            "words."
        )

    return Measure("unclear_words", events, word, sure=False)
