"""The detectors: measurements in, findings out. One module a category."""

from coach.issues import breath, diction, expression, melody, phonation, pitch, rhythm, technique
from coach.issues.finding import Detector, Finding, conclude
from coach.issues.preferences import DEFAULTS, Preferences
from coach.listening.analysis import Analysis
from coach.listening.check import Hazard

_MASKING = frozenset({Hazard.BACKING, Hazard.CROWD})
LEVEL_HAZARDS = _MASKING | {Hazard.CLIPPING}

# Each detector, with the hazards under which it stays silent.
DETECTORS: dict[Detector, frozenset[Hazard]] = {
    pitch.flat_notes: frozenset(),
    pitch.sharp_notes: frozenset(),
    pitch.unsteady_pitch: frozenset(),
    pitch.key_drift: frozenset(),
    pitch.missed_leaps: frozenset(),
    rhythm.rushing: frozenset(),
    rhythm.dragging: frozenset(),
    rhythm.choppy_line: _MASKING,
    diction.weak_consonants: LEVEL_HAZARDS | {Hazard.NO_TREBLE},
    breath.fading_phrase_ends: LEVEL_HAZARDS,
    breath.sagging_phrase_ends: frozenset(),
    breath.noisy_breaths: LEVEL_HAZARDS,
    breath.broken_phrases: _MASKING,
    phonation.breathy_tone: LEVEL_HAZARDS,
    phonation.dull_tone: LEVEL_HAZARDS,
    phonation.hard_onsets: LEVEL_HAZARDS,
    technique.scooping: frozenset(),
    technique.uneven_vibrato: frozenset(),
    technique.register_break: _MASKING,
    expression.flat_dynamics: LEVEL_HAZARDS,
    expression.no_phrase_shape: LEVEL_HAZARDS,
    expression.abrupt_endings: LEVEL_HAZARDS,
}
# These need a melody or lyrics.
GUIDED: tuple[Detector, ...] = (
    melody.wrong_notes,
    melody.uneven_pulse,
    melody.short_notes,
    melody.rushing,
    melody.dragging,
    diction.unclear_words,
)
LEVEL_DEPENDENT = {each.__name__ for each, hazards in DETECTORS.items() if hazards >= LEVEL_HAZARDS}


def find_faults(analysis: Analysis, preferences: Preferences = DEFAULTS) -> list[Finding]:
    """Every issue that there is something to say about, worst first."""
    findings = measure_faults(analysis, preferences)
    return [
        each for each in findings if not each.absent and each.issue not in preferences.on_purpose
    ]


def measure_faults(analysis: Analysis, preferences: Preferences = DEFAULTS) -> list[Finding]:
    """Every issue that could be measured, worst first."""
    findings = []
    for detector, hazards in (DETECTORS | dict.fromkeys(GUIDED, frozenset[Hazard]())).items():
        safe = analysis.without(hazards)
        measure = detector(safe) if safe.phrases else None
        if measure and (
            finding := conclude(safe, measure, preferences.scale(measure.issue, measure.scale))
        ):
            findings.append(finding)
    findings.sort(key=lambda finding: finding.rank, reverse=True)
    # Where two measures show one issue, the worse speaks for it.
    worst = {each.issue: each for each in sorted(findings, key=lambda finding: finding.size)}
    return [finding for finding in findings if worst[finding.issue] is finding]
