"""The built-in coach: it says only what it measured."""

from dataclasses import dataclass
from typing import ClassVar

from coach.audio.take import Take
from coach.drills import prescribe
from coach.issues import find_faults
from coach.issues.finding import Finding
from coach.issues.preferences import DEFAULTS, Preferences
from coach.issues.score import score
from coach.issues.strengths import find_strength
from coach.listening.analysis import Analysis
from coach.listening.words import whisper_model
from coach.notation import counted
from coach.provenance import versions
from coach.schema import N_SLOTS, Correction, Diagnosis, Review
from coach.taxonomy import CATEGORY_OF
from coach.wording import warnings as caveats

_TEXT_FOR_OPEN_SLOTS = (
    "Sing at least 10 seconds of a song with words, in two or more phrases, with a leap and a "
    "long last note"
)


@dataclass(frozen=True)
class BuiltInCoach:
    preferences: Preferences = DEFAULTS
    id: ClassVar[str] = "acoustic"

    def review(self, take: Take, analysis: Analysis) -> Review:
        findings = find_faults(analysis, self.preferences)
        chosen = list(enumerate(findings[:N_SLOTS], 1))
        warnings = [*take.warnings, *caveats.recording_warnings(analysis)]
        if len(chosen) < N_SLOTS:
            quiet = ", with nothing else sounding and no clipping" if analysis.hazards else ""
            warnings.append(
                "This take gave too little to measure for "
                f"{counted(N_SLOTS - len(chosen), 'more point')}. {_TEXT_FOR_OPEN_SLOTS}{quiet}."
            )
        return Review(
            model=self.id,
            take=take.info(),
            diagnoses=[_diagnosis(f"d{n}", finding) for n, finding in chosen],
            corrections=[
                Correction(id=f"p{n}", diagnosis_id=f"d{n}", text=prescribe(finding, analysis))
                for n, finding in chosen
            ],
            strengths=[find_strength(analysis, findings)],
            top3=list(dict.fromkeys(CATEGORY_OF[finding.issue] for finding in findings))[:3],
            score=score(analysis, findings),
            warnings=warnings,
            excluded=caveats.excluded(analysis),
            style=self.preferences.style,
            strictness=self.preferences.strictness,
            on_purpose=sorted(self.preferences.on_purpose),
            versions=versions() | ({"whisper": whisper_model()} if analysis.lyrics else {}),
            melody=analysis.grade,
            words=list(analysis.lyrics),
        )


def _diagnosis(diagnosis_id: str, finding: Finding) -> Diagnosis:
    return Diagnosis(
        id=diagnosis_id,
        category=CATEGORY_OF[finding.issue],
        issue=finding.issue,
        severity=finding.severity,
        text=finding.text,
        confidence=finding.confidence,
        evidence=list(finding.evidence),
        regions=list(finding.regions),
    )
