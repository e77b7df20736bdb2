"""What the journal holds of each take. Measures go by id, so rewording a label breaks nothing."""

import re
import tomllib
from collections.abc import Mapping
from dataclasses import replace
from importlib.resources import files
from statistics import fmean

from coach.audio.decoding import decode_backing
from coach.audio.take import Take
from coach.coaches.built_in import BuiltInCoach
from coach.coaches.catalogue import DEFAULT_MODEL
from coach.issues import ISSUES
from coach.issues.choice import counted_findings, worth_saying
from coach.issues.cues import standings
from coach.issues.definition import MINOR
from coach.issues.finding import measure_faults
from coach.issues.habits import measure_id
from coach.issues.pitch import is_in_tune, tuned_songs
from coach.issues.preferences import Preferences
from coach.issues.score import ratings, score
from coach.pipeline import Request, Result, run
from coach.practice.journal.setup import Setup, SungTo
from coach.practice.sing_along.keys import transposed
from coach.reference.performance import Performance
from coach.reference.song import NO_SONG
from coach.schema import N_SLOTS, Review

_ENGLISH_KEYS = tomllib.loads(
    (files("coach.practice.journal") / "english_keys.toml").read_text("utf-8")
)
_EDITION_KEY = "edition"
_EDITION = 4  # raise it when a score or a measure changes its meaning
_EARLIER = "earlier."
_FEWEST_NOTES = 8  # heuristic: a share of fewer says little
_OFF_PITCH = frozenset({"flat", "sharp", "wrong", "missed"})

SCORE = f"score.{DEFAULT_MODEL}"
GOOD_NOTES, GOOD_NOTES_OF_TUNE = "good_notes", "good_notes.tune"
SUNG_S, SUNG_NOTES, EASY_MIDI = "sung_s", "sung_notes", "easy_midi"
AREA, SIZE, CARD = "area.", "size.", "card."  # before a category, an issue and an issue
_LABELS = {
    GOOD_NOTES: "Held notes on a note of their key (%)",
    GOOD_NOTES_OF_TUNE: "The melody's notes sung in tune (%)",
    SUNG_S: "Time spent singing (s)",
    SUNG_NOTES: "Notes sung",
    EASY_MIDI: "Middle of the take's range (MIDI number)",
    "notes_hit": "Notes hit (%)",
    # Only older takes have these.
    "abrupt_endings": "Abrupt endings: time to die away (ms)",
    "breathy_tone": "Breathy tone: breathiness index (dB)",
    "broken_phrases": "Broken phrases: pause inside a syllable (ms)",
    "dragging": "Dragging: loss of tempo (%)",
    "hard_onsets": "Hard onsets: rise time (ms)",
    "missed_leaps": "Missed leaps: error of the leap (cents)",
    "no_phrase_shape": "Shapeless phrases: swell within the phrase (dB)",
    "rushing": "Rushing: gain in tempo (%)",
}


def measures_of(
    review: Review, heard: Performance, preferences: Preferences | None = None
) -> dict[str, float]:
    """Everything that was measured, whether or not it made the five, and whoever wrote those."""
    preferences = preferences or Preferences.of(review)
    counted, measured = counted_findings(heard, preferences), measure_faults(heard, preferences)
    scores = {
        SCORE: score(heard, counted, preferences.on_purpose),
        f"score.{review.model}": review.score,
    }
    found = {key: round(value, 2) for key, value in scores.items() if value is not None}
    rated = ratings(heard, counted, preferences.on_purpose)
    # An area that is rated only when it has a fault would make a line of the bad days alone.
    found |= {f"{AREA}{area}": round(rated[area], 1) for area in standings(heard)}
    if review.melody and review.melody.same_song:
        found["notes_hit"] = round(100 * review.melody.notes_hit, 1)
    found |= _good_notes(heard)
    found |= {f.measure_id: f.worst for f in measure_faults(heard)}
    cards = worth_saying(counted)[:N_SLOTS]
    sized = (each for each in (*measured, *cards) if not preferences.excuses(each.issue))
    found |= {f"{SIZE}{each.issue}": round(each.habit, 2) for each in sized if each.detector.fault}
    found |= {f"{CARD}{each.issue}": number for number, each in enumerate(cards, 1)}
    about = {
        SUNG_S: round(heard.sung_s, 1),
        SUNG_NOTES: len(heard.notes),
        EASY_MIDI: round(heard.easy_midi),
    }
    return found | about | {_EDITION_KEY: _EDITION}


def _good_notes(heard: Performance) -> dict[str, float]:
    """By the usual limits, whatever the strictness."""
    if heard.match and heard.grade:
        notes = [each for each in heard.grade.notes if each.number is not None]
        key, good = GOOD_NOTES_OF_TUNE, [_OFF_PITCH.isdisjoint(each.faults) for each in notes]
    else:
        key, good = GOOD_NOTES, [is_in_tune(each) for song in tuned_songs(heard) for each in song]
        if len(good) < _FEWEST_NOTES:
            return {}
    return {key: round(100 * fmean(good), 1)} if good else {}


def is_current(measures: Mapping[str, float]) -> bool:
    return measures.get(_EDITION_KEY, 0) >= _EDITION


def comparable(measures: Mapping[str, float]) -> dict[str, float]:
    """Under ids that mean one thing in every take: an earlier method's are set apart."""
    prefix = "" if is_current(measures) else _EARLIER
    return {
        prefix * (_is_measured(key) or key.startswith(_EARLIER)) + key: value
        for key, value in measures.items()
        if key != _EDITION_KEY
    }


def review_again(take: Take, review: Review, setup: Setup | None, sung_to: SungTo | None) -> Result:
    """A kept take, with its own music, as its song is set up today."""
    song = setup.song() if setup else NO_SONG
    if sung_to:
        take = take.sung_to(decode_backing(sung_to.flac), in_step=sung_to.in_step)
        song = replace(song, melody=song.melody and transposed(song.melody, sung_to.semitones))
    preferences = setup.settings.preferences if setup else Preferences.of(review)
    return run(Request(take, BuiltInCoach(preferences), song))


def measured_again(measures: Mapping[str, float], result: Result | None) -> dict[str, float]:
    """Today's, beside an earlier method's and a language model's. None: no singing was found."""
    new = measures_of(result.review, result.performance) if result else {_EDITION_KEY: _EDITION}
    old = comparable(measures)
    if is_current(measures):
        old.pop("notes_hit", None)
    return new | {key: n for key, n in old.items() if not _is_measured(key) and key not in new}


def _is_measured(key: str) -> bool:
    """By our detectors, unlike a language model's score or a count of notes."""
    ours = (AREA, SIZE, CARD, GOOD_NOTES, SUNG_S, SUNG_NOTES, EASY_MIDI)
    return key == SCORE or key.partition(".")[0] in ISSUES or key.startswith(ours)


def stored_id(key: str) -> str:
    """The first journals used English labels as keys."""
    return _ENGLISH_KEYS.get(key) or re.sub(r"^Score by (.*) \(0 to 5\)$", r"score.\1", key)


def measure_label(key: str) -> str:
    """With its unit. An id from a newer version stands for itself."""
    if key.startswith(_EARLIER):
        which = "an earlier" if key.count(_EARLIER) == 1 else "a still earlier"
        return f"{measure_label(key.replace(_EARLIER, ''))}, by {which} method"
    name, _, which = key.partition(".")
    labels = _LABELS | {f"score.{which}": f"Score by {which} (0 to 5)"}
    labels[f"{AREA}{which}"] = f"{which.title()} (0 to 5)"
    if issue := ISSUES.get(which):
        labels[f"{SIZE}{which}"] = f"{issue.heading}: size of the habit (a fault from {MINOR:g})"
        labels[f"{CARD}{which}"] = f"{issue.heading}: place among the five"
    for each in ISSUES[name].detectors if name in ISSUES else ():
        labels[measure_id(name, each)] = (
            f"{ISSUES[name].heading}: {each.scale.measure} ({each.scale.unit})"
        )
    return labels.get(key, key)
