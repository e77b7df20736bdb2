"""The sound of the tone itself, and of its start."""

import numpy as np

from coach.arrays import HOP_S, n_frames
from coach.issues.finding import Event, Measure, Tally, beyond_consonants
from coach.listening import harmonics, tone
from coach.listening.analysis import Analysis
from coach.listening.notes import Note

# All heuristic.
_DIGITAL_SILENCE_DB = -100.0
_USUAL_RISE_DB, _RISE_WEIGHT = 2.0, 2.0  # of air over the take's clearer passages
_PASSAGE_S = 1.2  # of note cores; one vowel or consonant must not decide
_MIN_TONE_S = 0.8
_SOFT_DB = -20.0
_LOWEST_MIDI = 38.5  # under E2, harmonics lie too close to hear the noise between them
_MIN_ONSET_NOTE_S = 0.15


def _cores(analysis: Analysis, notes: list[Note]) -> np.ndarray:
    index = np.concatenate([np.arange(note.core.start, note.core.stop) for note in notes])
    loud = analysis.frames.level_db[index] > _SOFT_DB
    return np.asarray(index[loud & (analysis.midi[index] > _LOWEST_MIDI)])


def _passages(analysis: Analysis) -> list[list[Note]]:
    """Runs of notes inside a phrase, each long enough to have a tone of its own."""
    passages = []
    for phrase in analysis.phrases:
        groups: list[list[Note]] = [[]]
        for note in phrase.notes:
            if sum(each.core_s for each in groups[-1]) >= _PASSAGE_S:
                groups.append([])
            groups[-1].append(note)
        if len(groups) > 1 and sum(note.core_s for note in groups[-1]) < _MIN_TONE_S:
            groups[-2:] = [groups[-2] + groups[-1]]
        passages += groups
    return [notes for notes in passages if len(_cores(analysis, notes)) >= n_frames(_MIN_TONE_S)]


def _room_db(analysis: Analysis) -> float:
    """The background's level where air is measured, from the quietest moments round the singing."""
    heard = analysis.frames.level_between_db(*tone.AIR_BAND_HZ)
    # Not from before the first breath, where the recording may not have begun.
    first = max(int((~np.isnan(analysis.midi)).argmax()) - n_frames(0.1), 0)
    pauses = heard[first:][(np.isnan(analysis.midi) & ~analysis.foreign)[first:]]
    pauses = pauses[pauses > _DIGITAL_SILENCE_DB]
    return float(np.percentile(pauses, 10)) if len(pauses) * HOP_S >= 0.3 else -np.inf


def breathiness_db(analysis: Analysis) -> list[Event]:
    """For each passage: the index, raised where it is airier than the rest of the same take."""
    frames, room_db, passages = analysis.frames, _room_db(analysis), _passages(analysis)
    cores = [_cores(analysis, notes) for notes in passages]
    airs_db = [tone.air_db(frames, index, room_db) for index in cores]
    clear_db = float(np.percentile(airs_db, 25)) + _USUAL_RISE_DB if passages else 0.0
    return [
        Event(
            tone.breathiness(frames, index, room_db) + _RISE_WEIGHT * max(air_db - clear_db, 0),
            notes[0].first,
            notes[-1].stop,
            max(notes, key=lambda note: note.core_s).midi,
        )
        for notes, index, air_db in zip(passages, cores, airs_db, strict=True)
    ]


def breathy_tone(analysis: Analysis) -> Measure | None:
    events = breathiness_db(analysis)

    def word(t: Tally) -> str:
        passage = f"the passage from {t.time}, around {t.note},"
        margin = f"{max(abs(t.value - t.limit), 1):.0f} dB"
        if t.fault:
            return (
                f"{t.of('passages', 'sounds', 'sound')} airy: {passage} has about {margin} more "
                "air in it than the top of the usual range. If that is not the colour you want, "
                "clear it."
            )
        side = "less" if t.value < t.limit else "more"
        return (
            f"Your tone is mostly clear. The airiest is {passage} with about {margin} {side} air "
            "in it than would start to sound breathy."
        )

    return Measure("breathy_tone", events, word, joins=True)


def dull_tone(analysis: Analysis) -> Measure | None:
    ring_db = analysis.frames.harmonic_db[:, harmonics.HARMONIC_BANDS][:, -1]
    # "Oo" and humming are dark by nature, so only words are judged, by their brighter vowels.
    passages = [
        notes for notes in _passages(analysis) if analysis.has_words(notes[0].first, notes[-1].stop)
    ]
    if len(passages) < 2:
        return None
    cores = [_cores(analysis, notes) for notes in passages]
    bright_db = float(np.percentile(ring_db[np.concatenate(cores)], 75))
    darkest = passages[int(np.argmin([np.median(ring_db[index]) for index in cores]))]

    def word(t: Tally) -> str:
        level = (
            f"the overtones that give ring are about {abs(t.value):.0f} dB under the whole sound"
        )
        if t.fault:
            return (
                f"The tone sounds muffled, most of all from {t.time}: even on your brighter "
                f"vowels, {level}. A covered or distant microphone can sound the same."
            )
        return (
            f"Your tone is bright enough: on the brighter vowels, {level}. It is darkest from "
            f"{t.time}."
        )

    event = Event(bright_db, darkest[0].first, darkest[-1].stop, darkest[0].midi)
    return Measure("dull_tone", [event], word, throughout=True)


def hard_onsets(analysis: Analysis) -> Measure | None:
    def word(t: Tally) -> str:
        start = f"{t.where} jumps from silence to full voice in about {t.value:.0f} ms"
        if t.fault:
            return (
                f"{t.of('phrases', 'starts', 'start')} with a bump: {start}. On a “b” or “d” that "
                "is natural; on a vowel it sounds hard."
            )
        return (
            f"Hard starts are not a habit of yours. The quickest is {t.where}, at full voice in "
            f"about {t.value:.0f} ms."
        )

    events = [
        Event.on(phrase.notes[0], rise_ms)
        for phrase in analysis.phrases
        if analysis.starts_freely(phrase)
        and phrase.notes[0].duration_s >= _MIN_ONSET_NOTE_S
        and (rise_ms := analysis.rise_ms[phrase.first]) is not None
    ]
    return Measure("hard_onsets", events, word, repeats=beyond_consonants(analysis, events))
