"""The built-in coach: it says only what it measured."""

from collections.abc import Callable
from dataclasses import dataclass

from coach.audio.take import Take
from coach.coaches.catalogue import ABILITIES, DEFAULT_MODEL, Abilities
from coach.issues import CATEGORY_OF
from coach.issues.choice import counted_findings, worth_saying
from coach.issues.note_list import preferred_grade
from coach.issues.preferences import DEFAULTS, Preferences
from coach.issues.score import ratings, score
from coach.issues.strengths import find_strength, good_habits
from coach.listening.analysis import Analysis
from coach.listening.words import whisper_model
from coach.provenance import versions
from coach.reference.performance import Performance
from coach.schema import N_SLOTS, Review
from coach.wording import cards, warnings
from coach.wording.areas import areas
from coach.wording.lines import lines_of
from coach.wording.plain import plain_sentence
from coach.wording.strengths import strength
from coach.wording.verdict import scale_notes, verdict


@dataclass(frozen=True)
class BuiltInCoach:
    preferences: Preferences = DEFAULTS
    abilities: Abilities = ABILITIES["acoustic"]

    def notice(self, analysis: Analysis) -> None:
        return None

    def prepare(self, take: Take, heard: Performance) -> Callable[[], Review]:
        counted, meant = counted_findings(heard, self.preferences), self.preferences.on_purpose
        findings = worth_saying(counted)
        praise = find_strength(heard, counted, good := good_habits(heard, counted))
        chosen = list(enumerate(findings[:N_SLOTS], 1))
        lines, points = lines_of(heard), score(heard, counted, meant)
        review = Review(
            model=DEFAULT_MODEL,
            take=take.info(),
            diagnoses=[
                cards.diagnosis(n, finding, heard, plain_sentence(finding, heard, lines))
                for n, finding in chosen
            ],
            corrections=cards.corrections(findings[:N_SLOTS], heard),
            strengths=[strength(praise, heard, lines)] if praise else [],
            top3=list(dict.fromkeys(CATEGORY_OF[finding.issue] for finding in findings))[:3],
            score=points,
            verdict=verdict(heard, counted, good, scored=points is not None),
            areas=areas(heard, counted, good, ratings(heard, counted, meant)),
            warnings=[
                *take.warnings,
                *warnings.recording_warnings(heard),
                *scale_notes(heard),
                *warnings.open_slots(heard, N_SLOTS - len(chosen)),
            ],
            excluded=warnings.excluded(heard),
            style=self.preferences.style,
            strictness=self.preferences.strictness,
            on_purpose=sorted(self.preferences.on_purpose),
            versions=versions() | ({"whisper": whisper_model()} if heard.words_sung else {}),
            melody=preferred_grade(heard, self.preferences),
            words=list(heard.words_sung),
            phrases=lines,
        )
        return lambda: review
