"""Sets our measurement beside each of a language model's diagnoses."""

from coach.issues import ISSUES
from coach.issues.definition import MINOR
from coach.issues.finding import Finding
from coach.notation import clock
from coach.schema import Check, Diagnosis

CAVEAT = "Our measurement is a second opinion, not the truth: it misses faults and can be wrong."


def check_diagnoses(diagnoses: list[Diagnosis], ours: list[Finding]) -> list[Diagnosis]:
    findings = {finding.issue: finding for finding in ours}
    return [
        diagnosis.model_copy(
            update={"check": _check(diagnosis, _witness(diagnosis.issue, findings))}
        )
        for diagnosis in diagnoses
    ]


def _witness(issue: str | None, findings: dict[str, Finding]) -> Finding | None:
    """Notes that miss both ways include flat ones, though we may not know which."""
    own = findings.get(issue or "")
    wider = findings.get(ISSUES[issue].narrows) if issue in ISSUES else None
    return wider if wider and wider.habit >= MINOR and not (own and own.is_fault) else own


def _check(diagnosis: Diagnosis, finding: Finding | None) -> Check:
    if finding is None:
        why = (
            "This take does not let us measure it."
            if diagnosis.issue in ISSUES and ISSUES[diagnosis.issue].detectors
            else "We have no measure for this."
        )
        return Check(mark="not_measured", text=why)
    worst, limit = finding.evidence[0], finding.evidence[-1]
    where = f", at {clock(finding.regions[0].start_s)}" * (finding.kind != "stretch")
    text = (
        f"{worst.name.capitalize()}: {worst.value:g} {worst.unit} at worst{where}. The normal "
        f"range ends at {limit.value:g}."
    )
    if finding.severity == "polish":
        rare = " It passes that too seldom to count." if finding.past_limit else ""
        return Check(mark="differs", text=text + rare, evidence=finding.evidence)
    ours = [] if diagnosis.regions else list(finding.regions)
    return Check(mark="agrees", text=text, evidence=finding.evidence, regions=ours)
