"""Air round the note."""

from dataclasses import replace
from functools import partial

from coach.issues.definition import (
    LEVEL_HAZARDS,
    Detector,
    Drill,
    Event,
    Issue,
    Measure,
    Said,
    Scale,
    Stretch,
)
from coach.issues.phonation import loud_cores, tone_passages
from coach.listening import tone
from coach.listening.analysis import Analysis


def breathiness(analysis: Analysis) -> Measure:
    """Each passage's rating, from 0 to 100, by the network of `coach.listening.tone`."""
    events = [
        Event(
            tone.rating(analysis.breathiness[loud_cores(analysis, notes)]),
            notes[0].first,
            notes[-1].stop,
            max(notes, key=lambda note: note.core_s).midi,
        )
        for notes in tone_passages(analysis)
    ]
    return Measure(events, joins=True)


def _measure(analysis: Analysis, *, words: bool) -> Measure | None:
    """Of a song, or of a vowel exercise: whichever most of the take is."""
    worded_s = sum(p.duration_s for p in analysis.phrases if analysis.has_words(p.first, p.stop))
    return breathiness(analysis) if words == (2 * worded_s >= analysis.sung_s) else None


_RATES = "rates {value:.0f} on a scale from 0 (clear) to 100 (very breathy)."
_STYLE = " Keep it if that is the sound you want."
# Journals hold an earlier measure, in dB, under the issue's own id; so both have a variant.
_IN_SONG = Detector(
    partial(_measure, words=True),
    Scale("breathiness", "out of 100", 15, tone.BREATHY_FROM, 85),
    Said(
        "{some:passages|sounds|sound} breathy, with air round the note: the one from {time}, "
        "around {note}, " + _RATES + _STYLE,
        "{Around}, you can hear air escaping round the notes." + _STYLE,
    ),
    Said(
        "Your airiest passage, from {time} around {note}, " + _RATES,
        "{Around}, you can hear air escaping round the notes.",
    ),
    Stretch(
        Said(
            "Your tone from {time} is clear. The next step is to keep it as clear when you sing "
            "softly.",
            "Your voice is clear {in}. The next step is to keep it as clear when you sing softly.",
        ),
        Drill(
            do="Sing the passage from {time} on “mee” at your usual volume, then softer each time, "
            "keeping the same buzz. Then put the words back.",
            dose="Four times, about two minutes. Stop before it becomes a whisper.",
            check="the softest one has no more air in it than the first.",
            tones=("easy", "phrase"),
        ),
    ),
    several="{some} passages sound breathy.",
    hazards=LEVEL_HAZARDS,
    variant="song",
)
# A little air colours a lyric; an exercise asks for a clear tone.
_ON_VOWEL = replace(
    _IN_SONG,
    measure=partial(_measure, words=False),
    scale=Scale("breathiness without words", "out of 100", 10, 40, 80),
    variant="vowel",
)
ISSUE = Issue(
    "Breathy tone",
    "A clearer tone",
    [_IN_SONG, _ON_VOWEL],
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
    moment="breathy passage",
    subject="tone",
    gist="your tone is breathy",
    praise="your tone is clear",
)
