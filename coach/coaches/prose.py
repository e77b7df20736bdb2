"""A reply in prose as claims in the model's own words: one for each item, or else each sentence."""

import re

from coach.coaches import claims
from coach.coaches.draft import Claim, Draft, read_score, read_severity, read_spans
from coach.coaches.items import Block, blocks

_SENTENCE_END = re.compile(
    r"(?<=[^\d\s][.!?])\s+|(?<=\d[.!?])\s+(?=[A-Z])|;\s+"
    r"|,? (?:but|however,?) |, (?=which can be \w+ (?:by|with|through) )"
)
_ITEM_PART = re.compile(
    r"(?<=[.!?;])\s+(?=\D)|(?:,| [-\u2013\u2014|]|(?<=[\d)]):?) (?=(?:so )?[Tt]ry )"
    r"|, (?=which can be \w+ (?:by|with|through) )"
)
_EXERCISE_LABEL = re.compile(r"^(?:exercises?|correction|fix|tip|suggestion)\s?:\s*", re.I)
_TRY = re.compile(r"(?:so )?try\b|exercises?\s?:", re.I)
_DETAIL = re.compile(r"(?:when|time\w*|severity)\s?:|\W*(?:major|minor|\d+:\d\d)", re.I)
_TOPIC = re.compile(r"(?:\W*(?:major|minor)\W+)?((?:[\w/]+ ){0,2}[\w/]+)\s?[:(\u2013\u2014-]", re.I)
_SCORE = re.compile(
    r"\b(?:score|rating|rate)\b\D{0,25}(\d+(?:\.\d+)?(?:\s*(?:/|out of)\s*\d+)?)", re.I
)
_ADVICE = re.compile(
    r"^(?:(?:so )?try|which can be|practi[sc]e|work on|focus on|use|sing|hum|aim|keep|do|exercise|"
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
    listed: list[tuple[int, Claim]] = []  # with each one's number
    for block in blocks(text):
        if block.number is None:
            _read_line(draft, block.lines[0])
        else:
            _read_item(draft, block, listed)
    if items := [claim for _, claim in listed]:  # an opening or a summary only repeats them
        covered = {claim.category for claim in items}
        draft.claims = items + [each for each in draft.claims if each.category not in covered]
    draft.top3 = list(dict.fromkeys(claim.category for claim in draft.claims if claim.category))
    return draft


def _read_item(draft: Draft, item: Block, listed: list[tuple[int, Claim]]) -> None:
    """Whatever words it uses, an item that is neither praise nor advice alone is one problem."""
    heard, advice = _parts(item)
    text, exercise = _joined(heard), _joined(advice)
    if item.kind == "strengths":
        draft.strengths += [(claims.category_of(text), text)] if text else []
        return
    if not heard or item.kind == "exercises":
        target = next((claim for n, claim in listed if n and n == item.number), None)
        whole = _joined(heard + advice)
        if target and target.correction is None and whole:
            target.correction = whole
        elif whole:
            _link(draft.claims, [], whole)
        return
    topic = _TOPIC.match(text)
    readings = [Claim.read(each, topic[1] if topic else "") for each in heard]
    category = next((each.category for each in readings if each.category), None)
    issue = next(
        (each.issue for each in readings if each.issue and each.category == category), None
    )
    severity = _SEVERITY.search(text)
    fine = _PRAISE.search(text) or claims.denied_issues(text)
    complains = _COMPLAINT.search(text) and not claims.denied_issues(text)
    if fine and not (issue or severity or complains or exercise):
        draft.strengths.append((category, text))
    elif category or severity or exercise or complains or read_spans(text):
        grade = read_severity(severity[1]) if severity else None
        spans_s = list(dict.fromkeys(read_spans(text) or _clock_spans(exercise)))
        draft.claims.append(Claim(text, category, issue, grade, spans_s, exercise or None))
        listed.append((item.number or 0, draft.claims[-1]))


def _parts(item: Block) -> tuple[list[str], list[str]]:
    """What was heard, and what to do: all from the first advice on, but for a time or a grade."""
    heard: list[str] = []
    advice: list[str] = []
    parts = [each.strip() for line in item.lines for each in _ITEM_PART.split(line)]
    # Before the "Try" that we ask for, "Use of vibrato is uneven" is no advice.
    first_try = next((n for n, part in enumerate(parts) if _TRY.match(part)), 0)
    for n, part in enumerate(parts):
        # "The note should be higher" opens an item as a fault, and follows one as advice.
        found = _ADVICE.search(part) or _EXERCISE_LABEL.match(part)
        advises = found and (found.start() == 0 or any(map(claims.issue_of, heard[-2:])))
        if n >= first_try and (advice or advises) and not _DETAIL.match(part):
            advice.append(re.sub("^which", "This", _EXERCISE_LABEL.sub("", part)))
        else:
            heard.append(part)
    return [each for each in heard if each], [each for each in advice if each]


def _clock_spans(advice: str) -> list[tuple[float, float]]:
    """In advice, "10 to 15 seconds" is how long to practise, and only m:ss is a place."""
    return read_spans(re.sub(r"\d\s?s", "", advice))


def _joined(parts: list[str]) -> str:
    ended = (each if each.endswith((".", "!", "?", ":", ";")) else f"{each}." for each in parts)
    return " ".join(ended)


def _read_line(draft: Draft, line: str) -> None:
    on_line: list[Claim] = []
    for part in _SENTENCE_END.split(line):
        sentence = part.strip()
        if score := _SCORE.search(sentence):
            draft.score = read_score(score[1])
        elif sentence.endswith(":") or len(sentence.split()) < _MIN_WORDS:
            continue
        elif _ADVICE.search(sentence):
            _link(draft.claims, on_line, sentence)
        else:
            on_line += filter(None, (_add(draft, each) for each in _unlisted(sentence)))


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
