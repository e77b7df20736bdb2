"""The seven categories and the issue vocabulary that detectors, drills and reviews share."""

from enum import StrEnum


class Category(StrEnum):
    """VocalCoachBench's categories; its files call PHONATION "VOCALIZATION"."""

    PITCH = "PITCH"
    RHYTHM = "RHYTHM"
    DICTION = "DICTION"
    BREATH = "BREATH"
    PHONATION = "PHONATION"
    TECHNIQUE = "TECHNIQUE"
    EXPRESSION = "EXPRESSION"


# Each issue's heading as a fault, and as something already fine that is worth refining.
_VOCABULARY = {
    Category.PITCH: {
        "flat_notes": ("Flat notes", "Centring notes from below"),
        "sharp_notes": ("Sharp notes", "Centring notes from above"),
        "unsteady_pitch": ("Unsteady pitch", "Steadier held notes"),
        "key_drift": ("Drifting key", "Holding the key"),
        "missed_leaps": ("Missed leaps", "Landing leaps"),
        "wrong_notes": ("Wrong notes", "Knowing the tune"),
    },
    Category.RHYTHM: {
        "rushing": ("Rushing", "Holding the tempo back"),
        "dragging": ("Dragging", "Keeping the tempo moving"),
        "uneven_pulse": ("Uneven pulse", "A more even pulse"),
        "choppy_line": ("Choppy line", "A smoother line"),
    },
    Category.DICTION: {
        "weak_consonants": ("Weak consonants", "Crisper consonants"),
        "blurred_vowels": ("Blurred vowels", "More distinct vowels"),
        "unclear_words": ("Unclear words", "Clearer words"),
    },
    Category.BREATH: {
        "fading_phrase_ends": ("Fading phrase ends", "Carrying phrases to the end"),
        "sagging_phrase_ends": ("Sagging phrase ends", "Keeping last notes up"),
        "broken_phrases": ("Broken phrases", "Placing breaths"),
        "noisy_breaths": ("Noisy breaths", "Quieter breaths"),
    },
    Category.PHONATION: {
        "breathy_tone": ("Breathy tone", "A clearer tone"),
        "pressed_tone": ("Pressed tone", "An easier tone"),
        "strained_high_notes": ("Strained high notes", "Easier high notes"),
        "dull_tone": ("Dull tone", "A brighter tone"),
        "vocal_fry": ("Vocal fry", "Cleaner low notes"),
        "hard_onsets": ("Hard onsets", "Gentler starts"),
    },
    Category.TECHNIQUE: {
        "scooping": ("Scooping", "Starting on the note"),
        "uneven_vibrato": ("Uneven vibrato", "A more even vibrato"),
        "register_break": ("Register break", "Blending registers"),
        "blurred_runs": ("Blurred runs", "Cleaner runs"),
    },
    Category.EXPRESSION: {
        "flat_dynamics": ("Flat dynamics", "More contrast"),
        "no_phrase_shape": ("Shapeless phrases", "Shaping phrases"),
        "abrupt_endings": ("Abrupt endings", "Rounding off endings"),
    },
}

CATEGORY_OF = {issue: category for category, issues in _VOCABULARY.items() for issue in issues}
HEADINGS = {issue: pair for issues in _VOCABULARY.values() for issue, pair in issues.items()}
