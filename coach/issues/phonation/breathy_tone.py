"""Air round the note."""

import numpy as np

from coach.arrays import HOP_S, n_frames
from coach.issues.definition import LEVEL_HAZARDS, Detector, Drill, Event, Issue, Measure, Scale
from coach.issues.phonation import loud_cores, tone_passages
from coach.listening import tone
from coach.listening.analysis import Analysis

_DIGITAL_SILENCE_DB = -100.0  # heuristic: no room is this quiet
_USUAL_RISE_DB = 2.0  # heuristic: of air over the take's clearer passages
_RISE_WEIGHT = 2.0  # heuristic: a change within a take is surer than its level


def _room_db(analysis: Analysis) -> float:
    """The background's level where air is measured, from the quietest moments round the singing."""
    heard = analysis.frames.level_between_db(*tone.AIR_BAND_HZ)
    # Not from before the first breath, where the recording may not have begun.
    first = max(int((~np.isnan(analysis.midi)).argmax()) - n_frames(0.1), 0)
    pauses = heard[first:][(np.isnan(analysis.midi) & ~analysis.foreign)[first:]]
    pauses = pauses[pauses > _DIGITAL_SILENCE_DB]
    return float(np.percentile(pauses, 10)) if len(pauses) * HOP_S >= 0.3 else -np.inf


def breathiness(analysis: Analysis) -> Measure:
    """For each passage, the fitted index in dB (see the model card), raised where it is airier than
    the rest of the same take."""
    frames, room_db, passages = analysis.frames, _room_db(analysis), tone_passages(analysis)
    cores = [loud_cores(analysis, notes) for notes in passages]
    airs_db = [tone.air_db(frames, index, room_db) for index in cores]
    clear_db = float(np.percentile(airs_db, 25)) + _USUAL_RISE_DB if passages else 0.0
    events = [
        Event(
            tone.breathiness(frames, index, room_db) + _RISE_WEIGHT * max(air_db - clear_db, 0),
            notes[0].first,
            notes[-1].stop,
            max(notes, key=lambda note: note.core_s).midi,
        )
        for notes, index, air_db in zip(passages, cores, airs_db, strict=True)
    ]
    return Measure(events, joins=True)


_DETECTOR = Detector(
    breathiness,
    Scale("breathiness index", "dB", -25, 8, 40, 0.65),
    fault="{some:passages|sounds|sound} airy: the passage from {time}, around {note}, has "
    "about {margin:.0f} dB more air in it than the top of the usual range. If that is "
    "not the colour you want, clear it.",
    fine="Your tone is mostly clear. The airiest is the passage from {time}, around {note}, "
    "with about {margin:.0f} dB {side} air in it than would start to sound breathy.",
    hazards=LEVEL_HAZARDS,
)
ISSUE = Issue(
    "Breathy tone",
    "A clearer tone",
    [_DETECTOR],
    Drill(
        do="Hum {easy} until it buzzes, then open into “mee” and keep the buzz. Sing the "
        "passage from {time} on “mee”, then as written. Do not squeeze or get louder; new "
        "breathiness that lasts is a matter for a doctor.",
        dose="Five hums and three passages, about two minutes.",
        check="you hear less air round the note, and one breath lasts longer.",
        tones=("easy", "phrase"),
    ),
    styles={"pop": 0.7, "classical": -0.3},
    often_style=True,
)
