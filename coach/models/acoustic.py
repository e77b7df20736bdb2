"""The built-in coach: it says only what it measured."""

import math

from coach.drills import prescribe
from coach.faults import find_faults
from coach.faults.finding import Finding
from coach.faults.scales import MINOR
from coach.faults.strengths import find_strength
from coach.listening import caveats
from coach.listening.analysis import Analysis
from coach.notation import counted
from coach.schema import N_SLOTS, Correction, Diagnosis, Review
from coach.take import Take
from coach.taxonomy import CATEGORY_OF

# Heuristic: a polish item costs a little and a fault a lot, each weighed by its confidence.
_POLISH_COST, _SCORE_DECAY = 0.25, 0.14
_MIN_SCORED = 2  # heuristic: findings
_TEXT_FOR_OPEN_SLOTS = (
    "Sing at least 10 seconds of a song with words, in two or more phrases, with a leap and a "
    "long last note"
)


class AcousticCoach:
    id = "acoustic"

    def review(self, take: Take, analysis: Analysis) -> Review:
        findings = find_faults(analysis)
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
            score=_score(findings),
            warnings=warnings,
            excluded=caveats.excluded(analysis),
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


def _score(findings: list[Finding]) -> float | None:
    if len(findings) < _MIN_SCORED:
        return None
    costs = [
        finding.confidence * max(finding.size, 0) * (1 if finding.size >= MINOR else _POLISH_COST)
        for finding in findings[:N_SLOTS]
    ]
    # An open slot is not a perfect one: it costs as much as the mildest finding.
    costs += costs[-1:] * (N_SLOTS - len(costs))
    return 5 * math.exp(-_SCORE_DECAY * sum(costs))
