"""An issue's exercise, in levels from a few easy notes to her own line.

The exercises are common teaching practice, and their doses heuristic. None asks for a note outside
her range, or for more volume.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date
from itertools import takewhile
from statistics import median

from coach.issues import ISSUES
from coach.practice.journal.tries import ExerciseTry
from coach.practice.lessons.ladder import FAILURES
from coach.practice.lessons.lines import Notes, length_s, moved
from coach.practice.lessons.tasks import Task
from coach.practice.sing_along.guide_tones import Tone
from coach.reference.melody import Melody, Target

TRIES_A_DAY = 6  # about two minutes
SUCCESSES = 2  # in a row, since one may be luck
_BREATH_S = 0.7
_FIFTH = 7
_FIVE_NOTES = (0, 2, 4, 5, 7, 5, 4, 2, 0)
# Each pattern's steps, and the seconds of each note but the last.
_PATTERNS = (((4, 2, 2, 0), 0.8), (_FIVE_NOTES, 0.55))
_LAST_NOTE_S = 1.6
_LEVEL_NAMES = ("A few easy notes", "A little scale", "Your own line, slowly", "Your own line")
_WORDS = ("sing", "sweet", "songs", "to", "six", "tall", "ships", "at", "sea")
UNJUDGED = "The coach can judge this only in a whole take, so it gives no tick."


@dataclass(frozen=True)
class Exercise:
    tip: str
    sound: str = "doo"  # to sing the patterns on; with none, they have words
    least_s: float = 3.0  # that its measure needs
    least_notes: int = 0
    variant: str | None = None  # of the only detector that may judge it
    is_judged: bool = True
    none_is_good: bool = False  # its measure has events only where there is a fault


_PASSAGE = Exercise("", least_s=13, least_notes=18)
EXERCISES = {
    "flat_notes": Exercise("Land on each note from above."),
    "sharp_notes": Exercise("Settle on each note. Do not push."),
    "off_centre_notes": Exercise("Hear each note before you sing it."),
    "wrong_notes": Exercise("Listen to where the tune goes."),
    "key_drift": replace(_PASSAGE, tip="Keep the first note in mind, and end on its level."),
    "off_the_music": Exercise("Slide until you blend with the tones.", is_judged=False),
    "unsteady_pitch": Exercise("Hold the long notes level, on an easy breath.", "oo"),
    "rushing": replace(_PASSAGE, tip="Tap the beat, and give each note its time.", variant="tune"),
    "dragging": replace(_PASSAGE, tip="Tap the beat, and breathe early.", variant="tune"),
    "uneven_pulse": Exercise("Tap the beat, and put each vowel on the tap.", "dah", least_notes=6),
    "choppy_line": Exercise("Let each note last until the next.", "oo", least_notes=4),
    "fading_phrase_ends": Exercise("Keep the breath moving to the very end.", "oo"),
    "sagging_phrase_ends": Exercise("Think the last note slightly upwards.", "oo"),
    "noisy_breaths": Exercise("Breathe in early, through a loose “ah”.", least_s=7),
    "breathy_tone": Exercise("Keep the buzz of a hum. Do not squeeze or get louder.", "mee"),
    "dull_tone": Exercise("Keep the ring of “ng”, at an easy volume.", "", least_s=7),
    "weak_consonants": Exercise("Finish every “s” and “t”, at an easy volume.", "", least_s=7),
    "unclear_words": Exercise("Finish every word, at an easy volume.", "", is_judged=False),
    "register_break": Exercise("Lighten as you rise. Never push.", "oo", none_is_good=True),
    "scooping": Exercise("Start right on each note, lightly.", "dee"),
    "uneven_vibrato": Exercise("Let the vibrato come by itself on long notes.", "oo", variant=""),
    "abrupt_endings": Exercise("Hold the last note for its whole length."),
    "flat_dynamics": Exercise("Sing the second half much more softly.", "ah", least_s=7),
}


def exercise_for(issue: str, variant: str | None = None) -> Exercise:
    """`variant` is that of the detector which found the fault, since no other may judge it."""
    found = EXERCISES.get(issue) or Exercise(f"{ISSUES[issue].polish_heading}.")
    if variant and found.variant not in (None, variant):
        return replace(found, is_judged=False, least_s=Exercise.least_s, least_notes=0)
    return found


@dataclass(frozen=True)
class Voice:
    """Where it lies. Without a range, exercises keep within a fifth round `easy_midi`."""

    easy_midi: int
    range_midi: tuple[int, int] | None = None

    @property
    def fifth(self) -> tuple[int, int]:
        """The lowest note of the patterns, and how far they may rise."""
        low, high = self.range_midi or (0, 127)
        span = min(_FIFTH, high - low)
        return min(max(self.easy_midi - 4, low), high - span), span

    def fitted(self, notes: Notes) -> Notes:
        """Moved into the range, as little as will do. Empty if it is too wide."""
        (low, high), midi = self.range_midi or (0, 127), [round(note.midi) for note in notes]
        least, most = low - min(midi), high - max(midi)
        return moved(notes, min(max(0, least), most)) if least <= most else ()

    def octaves_from(self, melody: Melody, semitones: int) -> int:
        """At which she would sing it, in that key."""
        return round((self.easy_midi - float(median(melody.midi)) - semitones) / 12)


UNHEARD = Voice(57)  # A3, which nearly every voice has


def warm_up(voice: Voice) -> list[tuple[str, Tone]]:
    """Hums, glides and a short scale, after Titze's warm-ups. Each tone has its sound."""
    first, span = voice.fifth
    steps = [step for step in _FIVE_NOTES if step <= span]
    hums = [[Tone((first + step,), 4.0)] for step in (*steps[1:3], 0)]
    glides = [[Tone((first, first + span, first), 4.0)]] * 3
    scales = [[Tone((first + step,), 0.55) for step in steps]] * 3
    return [
        (sound, tone)
        for sound, parts in (("hum", hums), ("oo", glides), ("mee", scales))
        for part in parts
        for tone in (*part, Tone((), 2.0))
    ]


def levels(issue: str, variant: str | None, voice: Voice, own: Sequence[Notes]) -> list[Task]:
    """`own` is the line that had the fault and those after it, at her own pitch."""
    exercise, (first, span) = exercise_for(issue, variant), voice.fifth
    passages = []
    for steps, note_s in _PATTERNS:
        pitches = [first + step for step in steps if step <= span]
        passages.append(_enough(exercise, [_pattern(exercise, pitches, note_s)]))
    if own and (line := voice.fitted(_enough(exercise, own))):
        passages += [line, line]
    return [
        Task(
            f"Exercise: {ISSUES[issue].heading.lower()}",
            f"{_LEVEL_NAMES[level]}. {exercise.tip}",
            notes,
            "none" if exercise.is_judged else "voice",
            slow=level == len(_PATTERNS),
            issue=issue,
            level=level,
            is_judged=exercise.is_judged,
        )
        for level, notes in enumerate(passages)
    ]


def _pattern(exercise: Exercise, pitches: list[int], note_s: float) -> Notes:
    words = (exercise.sound,) if exercise.sound else _WORDS
    return tuple(
        Target(
            n * note_s,
            n * note_s + (_LAST_NOTE_S if n + 1 == len(pitches) else note_s),
            midi,
            syllable=f"{words[n % len(words)]} ",
        )
        for n, midi in enumerate(pitches)
    )


def _enough(exercise: Exercise, passages: Sequence[Notes]) -> Notes:
    """As many as its measure needs, round and round, with a breath between."""
    notes: list[Target] = []
    turn = 0
    while not notes or length_s(notes) < exercise.least_s or len(notes) < exercise.least_notes:
        own, turn = passages[turn % len(passages)], turn + 1
        shift_s = (notes[-1].end_s + _BREATH_S if notes else 0) - own[0].start_s
        notes += [replace(n, start_s=n.start_s + shift_s, end_s=n.end_s + shift_s) for n in own]
    return tuple(notes)


def next_level(tasks: Sequence[Task], tries: Sequence[ExerciseTry], today: date) -> Task | None:
    """`tries` are at this exercise, oldest first. None when that is enough for today."""
    todays = [each for each in tries if each.day == today]
    counted = [each for each in tries if each.passed is not None or not tasks[0].is_judged]
    is_unmeasured = [each in counted for each in todays[-FAILURES:]] == [False] * FAILURES
    if len(todays) >= TRIES_A_DAY or is_unmeasured:
        return None
    if not counted:
        return tasks[0]
    last = counted[-1]
    alike = takewhile(lambda t: (t.level, t.passed) == (last.level, last.passed), counted[::-1])
    run, level = list(alike), last.level
    needed, step = (FAILURES, -1) if last.passed is False else (SUCCESSES, 1)
    level += step * (len(run) >= needed)
    if not 0 <= level < len(tasks) and sum(each.day == today for each in run) >= needed:
        return None
    return tasks[min(max(level, 0), len(tasks) - 1)]
