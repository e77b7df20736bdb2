"""The best thing measured in a take."""

from collections.abc import Iterator

import numpy as np

from coach.issues import LEVEL_HAZARDS, expression, phonation, pitch, technique
from coach.issues.finding import Event, Finding, name_of, region
from coach.issues.scales import SCALES
from coach.listening.analysis import Analysis
from coach.notation import clock
from coach.schema import N_SLOTS, Evidence, Strength
from coach.taxonomy import Category

# All heuristic: the value at which each is worth praising. Merit is 1 there.
_IN_TUNE_CENTS, _MIN_NOTES = 13.0, 5
_STEADY_CENTS, _LONG_NOTE_S = 18.0, 0.9
_EVEN_VIBRATO_PERCENT = 7.0
_VIBRATO_HZ = (4.5, 7.5)  # 6 Hz is rated most fitting (J Voice 2012), with our margin
_CLEAR_MARGIN_DB = 14.0
_CONTRAST_DB = 11.0
_EVEN_PULSE_MS = 25.0
_LONG_PHRASE_S = 7.0
_LISTED_MERIT = 0.85  # better to praise what the five cards do not already discuss

# Merit, the issues that would contradict the praise, and the praise.
_Candidate = tuple[float, set[str], Strength]


def find_strength(analysis: Analysis, findings: list[Finding]) -> Strength:
    faults = {finding.issue for finding in findings if finding.severity != "polish"}
    candidates = [*_of_pitch(analysis), *_of_sound(analysis.without(LEVEL_HAZARDS))]
    listed = {finding.issue for finding in findings[:N_SLOTS]}
    fair = [
        (merit * (_LISTED_MERIT if against & listed else 1), strength)
        for merit, against, strength in candidates
        if not against & faults
    ]
    return max([*fair, _longest_phrase(analysis)], key=lambda pair: pair[0])[1]


def _praise(
    analysis: Analysis, category: Category, text: str, event: Event, measure: str, unit: str
) -> Strength:
    """`text` may hold {note} and {time}."""
    heard = region(analysis, event.first, event.stop)
    return Strength(
        category=category,
        text=text.format(note=name_of(analysis, event.midi), time=clock(heard.start_s)),
        evidence=[Evidence(name=measure, value=round(event.value, 1), unit=unit)],
        regions=[heard],
    )


def _lower_is_better(value: float, worthy: float) -> float:
    return 2 * worthy / (worthy + value)


def _of_pitch(analysis: Analysis) -> Iterator[_Candidate]:
    judged = pitch.judged_notes(analysis)
    if analysis.tuning and analysis.tuning.clear and len(judged) >= _MIN_NOTES:
        error_cents = float(np.mean([abs(tuned.error_cents) for tuned in judged]))
        best = min(judged, key=lambda tuned: abs(tuned.error_cents) - 10 * tuned.note.core_s)
        text = (
            f"You sing in tune: your {len(judged)} held notes are on average {error_cents:.0f} "
            "cents from their centre. Hear {note} at {time}."
        )
        event = Event.on(best.note, error_cents)
        yield (
            _lower_is_better(error_cents, _IN_TUNE_CENTS),
            {"flat_notes", "sharp_notes", "missed_leaps", "key_drift"},
            _praise(analysis, Category.PITCH, text, event, "mean note error", "cents"),
        )

    if long := [note for note in pitch.long_notes(analysis) if note.core_s >= _LONG_NOTE_S]:
        note = max(long, key=lambda each: each.core_s)
        moved_cents = 100 * float(np.ptp(np.nanpercentile(analysis.centre[note.core], [10, 90])))
        text = (
            f"You hold a note steady: {{note}} at {{time}} lasts {note.duration_s:.1f} seconds, "
            f"and its centre stays within about {moved_cents:.0f} cents."
        )
        event = Event.on(note, moved_cents)
        yield (
            _lower_is_better(moved_cents, _STEADY_CENTS),
            {"unsteady_pitch", "sagging_phrase_ends"},
            _praise(analysis, Category.PITCH, text, event, "movement of the centre", "cents"),
        )

    vibratos = technique.sustained_vibratos(analysis)
    if pleasant := [v for v in vibratos if _VIBRATO_HZ[0] <= v.rate_hz <= _VIBRATO_HZ[1]]:
        vibrato = max(pleasant, key=lambda each: len(each.turns))
        text = (
            f"Your vibrato on {{note}} at {{time}} is even: {vibrato.rate_hz:.1f} swings a second, "
            f"about {vibrato.extent_cents:.0f} cents to either side."
        )
        event = technique.vibrato_event(analysis, vibrato, vibrato.rate_hz)
        yield (
            _lower_is_better(100 * vibrato.unevenness, _EVEN_VIBRATO_PERCENT),
            {"uneven_vibrato"},
            _praise(analysis, Category.TECHNIQUE, text, event, "vibrato rate", "Hz"),
        )

    if pulse := analysis.pulse:
        error_ms = 1000 * float(np.mean(np.abs(pulse.gaps_s - pulse.units * pulse.unit_s)))
        text = (
            f"You keep a steady pulse: notes follow each other within about {error_ms:.0f} ms of "
            "it on average."
        )
        longest = max(analysis.phrases, key=lambda phrase: len(phrase.notes))
        event = Event(error_ms, longest.first, longest.stop, longest.notes[0].midi)
        yield (
            _lower_is_better(error_ms, _EVEN_PULSE_MS),
            {"rushing", "dragging", "uneven_pulse"},
            _praise(analysis, Category.RHYTHM, text, event, "mean distance from the pulse", "ms"),
        )


def _of_sound(analysis: Analysis) -> Iterator[_Candidate]:
    if passages := phonation.breathiness_db(analysis):
        scale = SCALES["breathy_tone"]
        clearest = min(passages, key=lambda event: event.value)
        text = (
            f"Your tone is clear: the passage from {{time}} has {scale.minor - clearest.value:.0f} "
            "dB less air in it than one that would sound breathy."
        )
        typical_db = scale.minor - float(np.median([event.value for event in passages]))
        yield (
            min(typical_db / _CLEAR_MARGIN_DB, 1.2),
            {"breathy_tone", "dull_tone"},
            _praise(analysis, Category.PHONATION, text, clearest, scale.measure, scale.unit),
        )

    if range_db := expression.level_range_db(analysis):
        loudest = max(
            analysis.notes, key=lambda n: (n.held, analysis.frames.level_db[n.core].mean())
        )
        text = (
            f"You use loud and soft: your notes span about {range_db:.0f} dB, with the peak on "
            "{note} at {time}."
        )
        event = Event.on(loudest, range_db)
        yield (
            min(range_db / _CONTRAST_DB, 1.1),
            {"flat_dynamics", "no_phrase_shape", "fading_phrase_ends"},
            _praise(analysis, Category.EXPRESSION, text, event, "range of note levels", "dB"),
        )


def _longest_phrase(analysis: Analysis) -> tuple[float, Strength]:
    """True of any take, so it is said when nothing else stands out."""
    phrase = max(analysis.phrases, key=lambda each: each.duration_s)
    text = (
        f"You carry the phrase from {{time}} for {phrase.duration_s:.1f} seconds without a pause."
    )
    event = Event(phrase.duration_s, phrase.first, phrase.stop, phrase.notes[0].midi)
    # Never below 0.75, so that a middling measurement is not dressed up as praise.
    merit = float(np.clip(phrase.duration_s / _LONG_PHRASE_S, 0.75, 0.95))
    return merit, _praise(analysis, Category.BREATH, text, event, "longest phrase", "s")
