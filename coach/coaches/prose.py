"""Splits a reply in prose into claims, each in the model's own words."""

import re

from coach.coaches import claims
from coach.coaches.draft import Claim, Draft, read_score, read_severity, read_spans

_SENTENCE_END = re.compile(
    r"(?<=[^\d\s][.!?])\s+|(?<=\d[.!?])\s+(?=[A-Z])|;\s+"
    r"|,? (?:but|however,?) |, (?=which can be \w+ (?:by|with|through) )"
)
_LIST_MARK = re.compile(r"^[\s#>*•-]*(?:\d{1,2}[.)]\s+)?|\*\*")
_SCORE = re.compile(
    r"\b(?:score|rating|rate)\b\D{0,25}(\d+(?:\.\d+)?(?:\s*(?:/|out of)\s*\d+)?)", re.I
)
_ADVICE = re.compile(
    r"^(?:try|which can be|practi[sc]e|work on|focus on|use|sing|hum|aim|keep|do|exercise|"
    r"correction|to (?:fix|improve|address|enhance))\b"
    r"|\b(?:should|recommend|suggest|would (?:help|benefit)|could (?:try|practi[sc]e))\b",
    re.I,
)
_PRAISE = re.compile(
    r"^strengths?\b|\b(?:good|great|strong|excellent|lovely|beautiful|pleasant|"
    r"accurate|warm|clear|steady|well)\b",
    re.I,
)
_COMPLAINT = re.compile(
    r"\b(?:not|lack\w*|poor\w*|weak\w*|problems?|issues?|needs?|too|off|out of|"
    r"struggl\w+|major|minor|"
    r"could be|un(?:clear|even|st\w+)|in(?:consistent|accura\w+|sufficient)|"
    r"shallow|thin|nasal)\b|n't",
    re.I,
)
_SEVERITY = re.compile(
    r"\b(major|minor)\b(?! (?:key|scale|third|second|sixth|seventh|chord))", re.I
)
_LISTED = re.compile(r"(.*\b(?:issues|problems|struggles) with )([\w ,]+)\.?")
_MAX_LIST_CHARS = 500  # heuristic: the search costs the square of a sentence's length
_MIN_WORDS = 3  # heuristic: fewer make a heading, not a claim


def read_prose(text: str) -> Draft:
    draft = Draft()
    for line in text.splitlines():
        on_line: list[Claim] = []
        for part in _SENTENCE_END.split(_LIST_MARK.sub("", line)):
            sentence = part.strip()
            if score := _SCORE.search(sentence):
                draft.score = read_score(score[1])
            elif len(sentence.split()) < _MIN_WORDS or sentence.endswith(":"):
                continue
            elif _ADVICE.search(sentence):
                _link(draft.claims, on_line, sentence)
            else:
                on_line += filter(None, (_add(draft, each) for each in _unlisted(sentence)))
    draft.top3 = list(dict.fromkeys(claim.category for claim in draft.claims if claim.category))
    return draft


def _unlisted(sentence: str) -> list[str]:
    """Splits "issues with pitch, breath and tone" into one sentence for each."""
    listed = _LISTED.fullmatch(sentence) if len(sentence) <= _MAX_LIST_CHARS else None
    topics = re.split(r",? and |, ", listed[2]) if listed else []
    if listed and len(topics) > 1 and all(claims.category_of(topic) for topic in topics):
        return [f"{listed[1]}{topic}." for topic in topics]
    return [sentence]


def _add(draft: Draft, sentence: str) -> Claim | None:
    claim = Claim.read(sentence)
    labelled = sentence.lower().startswith("strength")
    complains = claim.issue or (claim.category and _COMPLAINT.search(sentence))
    denied = not claim.issue and claims.denied_issues(sentence)
    if labelled or denied or not complains:
        if labelled or (claim.category and _PRAISE.search(sentence)):
            praise = re.sub(r"^strengths?:\s*", "", sentence, flags=re.I)
            place = 0 if labelled else len(draft.strengths)
            draft.strengths.insert(place, (claims.category_of(praise), praise))
        return None
    severity = _SEVERITY.search(sentence)
    claim.severity = read_severity(severity[1]) if severity else None
    claim.spans_s = read_spans(sentence)
    draft.claims.append(claim)
    return claim


def _link(earlier: list[Claim], on_line: list[Claim], advice: str) -> None:
    """To the one claim on its line, else the latest on its topic, else the one just before it."""
    if len(on_line) == 1 or (on_line and advice.startswith("which")):
        last = on_line[-1]
        last.correction = f"{last.correction or ''} {re.sub('^which', 'This', advice)}".strip()
        return
    topic = claims.category_of(advice)
    fitting = [claim for claim in earlier if topic and claim.category == topic] or earlier[-1:]
    if free := [claim for claim in fitting if claim.correction is None]:
        free[-1].correction = advice
