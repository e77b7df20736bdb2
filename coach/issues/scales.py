"""Where each measure passes from polish to minor to major. Every such limit stands here."""

from dataclasses import dataclass

from coach.reference.matching import IN_TUNE_CENTS, ON_TIME_MS, SHORT_PERCENT

MINOR, MAJOR = 1.0, 2.0


@dataclass(frozen=True)
class Scale:
    """Maps a measure to a size: 0 at `ideal`, `MINOR` at `minor`, `MAJOR` at `major`."""

    measure: str
    unit: str
    ideal: float
    minor: float
    major: float
    trust: float  # heuristic: how directly the measure shows the issue, whatever the room
    repeats: int = 1  # how often it must happen to be a fault
    whole_take: bool = False  # one value for the take, not one for each note or phrase

    def size(self, value: float) -> float:
        past = (value - self.minor) / (self.major - self.minor)
        return MINOR + past if past >= 0 else (value - self.ideal) / (self.minor - self.ideal)


# Heuristic unless a source is named: set on the tuning singers, so that a planted fault passes
# `minor` and about one place in fifteen of their untouched takes does.
SCALES = {
    "flat_notes": Scale("distance under the note", "cents", 0, IN_TUNE_CENTS, 60, 0.9),
    "sharp_notes": Scale("distance over the note", "cents", 0, IN_TUNE_CENTS, 60, 0.9),
    "unsteady_pitch": Scale("wander of the held pitch", "cents", 0, 42, 100, 0.85),
    # Ordinary singers drift about 11 cents in 50 seconds (Mauch et al. 2014).
    "key_drift": Scale("drift of the key", "cents", 0, 35, 70, 0.75, whole_take=True),
    "missed_leaps": Scale("error of the leap", "cents", 0, 36, 80, 0.75, repeats=2),
    "wrong_notes": Scale("notes wrong or left out", "%", 0, 0.01, 15, 0.95, whole_take=True),
    "rushing": Scale("gain in tempo", "%", 0, 10, 20, 0.75, whole_take=True),
    "dragging": Scale("loss of tempo", "%", 0, 10, 20, 0.75, whole_take=True),
    "uneven_pulse": Scale("distance from the tune's rhythm", "ms", 0, ON_TIME_MS, 300, 0.8),
    "tempo_against_tune": Scale("change of tempo", "%", 0, 18, 45, 0.8, whole_take=True),
    "choppy_line": Scale("silence between notes", "ms", 0, 45, 220, 0.7),
    "weak_consonants": Scale(
        "consonants against vowels", "dB", -5, -25.5, -45, 0.55, whole_take=True
    ),
    # Listeners mishear a quarter of well-sung words (Collister and Huron 2008); we allow double.
    "unclear_words": Scale("words missed in a passage", "%", 0, 50, 100, 0.55),
    "fading_phrase_ends": Scale("drop in level", "dB", 0, 8.5, 20, 0.7),
    "sagging_phrase_ends": Scale("pitch drop", "cents", 0, 28, 75, 0.8),
    "noisy_breaths": Scale("breath against singing", "dB", -45, -18, -10, 0.7, repeats=2),
    "broken_phrases": Scale("pause inside a syllable", "ms", 0, 250, 900, 0.6),
    "breathy_tone": Scale("breathiness index", "dB", -25, 8, 40, 0.65),
    "dull_tone": Scale("overtones from 2 to 3.6 kHz", "dB", -5, -32, -42, 0.5, whole_take=True),
    "hard_onsets": Scale("rise time", "ms", 80, 18, 5, 0.55, repeats=2),
    "scooping": Scale("time under the note", "ms", 0, 135, 330, 0.8),
    "uneven_vibrato": Scale("spread of vibrato cycles", "%", 0, 18, 30, 0.7),
    "register_break": Scale("flip in pitch", "semitones", 0, 3, 12, 0.65),
    "flat_dynamics": Scale("range of note levels", "dB", 16, 4.4, 1, 0.7, whole_take=True),
    "no_phrase_shape": Scale("swell within the phrase", "dB", 10, 2, 0.3, 0.6, repeats=2),
    "abrupt_endings": Scale("time to die away", "ms", 150, 35, 10, 0.6, repeats=2),
    "short_notes": Scale("share of the note left out", "%", 0, SHORT_PERCENT, 85, 0.7),
}
