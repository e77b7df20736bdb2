"""A reply in prose as claims in the model's own words: one for each item, or else each sentence."""

import re
from dataclasses import dataclass, field

from coach.coaches import claims
from coach.coaches.draft import UNMATCHED, Claim, Draft, read_score, read_severity, read_spans
from coach.coaches.outline import Item, Kind, label_of, sections
from coach.issues import issue_named

_SENTENCE_END = re.compile(
    r"(?<=[^\d\s][.!?])\s+|(?<=\d[.!?])\s+(?=[A-Z])|;\s+"
    r"|,? (?:but|however,?) |, (?=which can be \w+ (?:by|with|through) )"
)
_ITEM_PART = re.compile(
    r"(?<=[.!?;])\s+(?=\D)|(?:,| [-\u2013\u2014|]|(?<=[\d)]):?) (?=(?:so )?[Tt]ry )"
    r"|, (?=which can be \w+ (?:by|with|through) )"
)
_EXERCISE_LABEL = re.compile(
    r"^(?:(?:suggested |recommended )?(?:exercise|correction|fix|tip|suggestion|recommendation|"
    r"prescription|solution|drill)s?|(?:how )?to (?:fix|improve)(?: it| this)?|what to (?:do|try))"
    r"\s?:\s*",
    re.I,
)
_TRY = re.compile(rf"(?:so )?try\b|{_EXERCISE_LABEL.pattern}", re.I)
_DETAIL = re.compile(r"\W*(?:major|minor|\d+:\d\d)", re.I)
_FIELD = re.compile(
    r"(?:(?P<category>category|area|aspect)|(?P<severity>severity|priority)"
    r"|(?P<when>when|where|time\w*(?<!timing)|regions?)|(?P<praise>strengths?|positives?)"
    r"|issues?|problems?|diagnosis|text|description|observation|what (?:i|you) \w+)"
    r"\s?:\s*(?P<said>.*)",
    re.I,
)
_OUT_OF = re.compile(r"\b\d+(?:\.\d+)?\s*(?:/|out of)\s*\d+")
_NO_FAULT = re.compile(r"\bno (?:\w+ )?(?:issues?|problems?|concerns?)\b", re.I)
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
    r"accurate|warm|clear|steady|well|solid|nice|easy to|in (?:time|tune))\b",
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
    reader = _Reader()
    for section in sections(text):
        said = " ".join(line for item in section.items for line in item.lines())
        if section.kind == "top3":
            reader.top3 += section.items
        elif section.kind == "score":
            number = _OUT_OF.search(said) or re.search(r"\d+(?:\.\d+)?", said)
            reader.draft.score = read_score(number and number[0])
        else:
            n_earlier = len(reader.listed)
            reader.read(section.items, section.kind)
            if grade := _SEVERITY.search(section.heading):
                for _, claim in reader.listed[n_earlier:]:
                    claim.severity = claim.severity or read_severity(grade[1])
    return reader.finish()


@dataclass
class _Reader:
    draft: Draft = field(default_factory=Draft)
    listed: list[tuple[int, Claim]] = field(default_factory=list)  # with each one's number
    top3: list[Item] = field(default_factory=list)
    unsure: list[Claim] = field(default_factory=list)  # neither a complaint nor praise
    lists_praise: bool = False  # among its problems, so that an item need not be one

    def read(self, items: list[Item], kind: Kind | None, topic: str = "") -> None:
        for place, item in enumerate(items, 1):
            own = item.words if item.is_title and claims.category_of(item.words) else ""
            if _holds_items(item):
                self.read(item.under, kind, own or topic)
            elif kind == "strengths":
                self._praise(_joined(item.lines()), own or topic)
                self.draft.is_doubtful |= any(map(read_spans, item.lines())) and any(
                    map(claims.issue_of, item.lines())
                )
            elif kind == "exercises":
                if item.style and len(items) == len(self.listed):  # one for each, in order
                    item.number = item.number or place
                self._advise(item, own or topic)
            elif kind == "summary" or not (item.style or topic):
                for line in item.lines():
                    _read_line(self.draft, line)
            else:
                self._weigh(item, kind, own or topic)

    def finish(self) -> Draft:
        draft = self.draft
        if not (self.listed or draft.claims):  # then its top three are its problems
            self.read(self.top3, "problems")
        if items := [claim for _, claim in self.listed]:  # an opening or a summary repeats them
            covered = {claim.category for claim in items}
            placed = {span for claim in items for span in claim.spans_s}
            draft.is_doubtful |= any(
                each.category in covered and not placed >= set(each.spans_s)
                for each in draft.claims
            )
            draft.claims = items + [each for each in draft.claims if each.category not in covered]
        ranked = (
            claims.categories_of(item.words)[: 1 if item.style else None] for item in self.top3
        )
        named = [each for row in ranked for each in row]
        in_order = [claim.category for claim in draft.claims if claim.category]
        draft.top3 = list(dict.fromkeys(named or in_order))
        draft.is_doubtful |= self.lists_praise and bool(self.unsure)
        return draft

    def _praise(self, text: str, topic: str) -> None:
        if text := re.sub(r"^(?:\w+ )?strengths?\s?:\s*", "", text, flags=re.I):
            found = claims.category_of(topic) or claims.category_of(text), text
            self.draft.strengths.append(found)

    def _advise(self, item: Item, topic: str) -> None:
        """For the problem that it is labelled with, or else for the one with its number."""
        text = _EXERCISE_LABEL.sub("", _joined(item.lines()))
        category = claims.category_of(topic or label_of(text))
        free = [(n, claim) for n, claim in self.listed if claim.correction is None]
        fitting = [claim for _, claim in free if category and claim.category == category]
        topics = claims.categories_of(text)
        fitting += [
            claim
            for n, claim in free
            if n == item.number and (not topics or claim.category in topics)
        ]
        fitting += [claim for _, claim in free if claim.category in topics]
        fitting += [claim for n, claim in free if n == item.number]
        if text and fitting:
            fitting[0].correction = text
        elif text and item.style and len(free) > 1:
            self.draft.warnings.append(UNMATCHED)
        elif text:
            _link(self.draft.claims, [], text)

    def _weigh(self, item: Item, kind: Kind | None, topic: str) -> None:
        """Whatever words it uses, an item that is neither praise nor advice alone is a problem."""
        fields, lines = _fields(item)
        heard, advice = _parts(lines)
        text, exercise = _joined(heard), _joined(advice)
        topic = fields.get("category") or topic or label_of(text)
        if "praise" in fields:
            self._praise(fields["praise"], topic)
        if not (text := text or fields.get("issue", "").replace("_", " ")):
            self._advise(Item(exercise, number=item.number), "")
            return
        readings = [Claim.read(each, topic, fields.get("issue", "")) for each in heard or [text]]
        category = next((each.category for each in readings if each.category), None)
        issue = next((r.issue for r in readings if r.issue and r.category == category), None)
        titled = f"{item.words * item.is_title} {text}"
        graded = _SEVERITY.search(_NO_FAULT.sub("", titled))
        severity = read_severity(fields.get("severity") or (graded[1] if graded else ""))
        places = read_spans(f"{titled} {fields.get('when', '')}")
        spans_s = list(dict.fromkeys(places or _clock_spans(exercise)))
        denies = claims.denied_issues(text) or _NO_FAULT.search(text)
        complains = issue or severity or exercise or (_COMPLAINT.search(text) and not denies)
        if not complains and (denies or _PRAISE.search(text)):
            self._praise(text, topic)
            self.lists_praise = True
        elif complains or category or spans_s or kind == "problems" or self.listed:
            claim = Claim(text, category, issue, severity, spans_s, exercise or None)
            self.draft.claims.append(claim)
            self.listed.append((item.number or len(self.listed) + 1, claim))
            self.unsure += [claim] * (not complains and kind != "problems")


def _holds_items(item: Item) -> bool:
    """It is a heading over points, and not itself a point with its details."""
    if not item.is_title or claims.issue_of(item.words):
        return False
    if not (item.number or claims.category_of(item.words)):
        detailed = any(_FIELD.match(each.words) or _TRY.match(each.words) for each in item.under)
        return not detailed or any(each.number for each in item.under)
    points = [each.words for each in item.under if each.style and not _is_detail(each.words)]
    return sum(bool(claims.issue_of(each) or _PRAISE.search(each)) for each in points) > 1


def _is_detail(words: str) -> bool:
    return bool(_FIELD.match(words) or _ADVICE.match(words) or _EXERCISE_LABEL.match(words))


def _fields(item: Item) -> tuple[dict[str, str], list[str]]:
    """What it gives as JSON would, such as "Severity: major", and its other lines."""
    fields: dict[str, str] = {}
    lines = []
    for line in item.lines():
        labelled = _FIELD.match(line)
        said = labelled["said"] if labelled else line
        names = ("category", "severity", "when", "praise")
        name = labelled and next((each for each in names if labelled[each]), None)
        if labelled and issue_named(said):
            name = "issue"
        if name:
            first, _, rest = said.partition(". ") if name != "praise" else (said, "", "")
            fields[name] = first if name == "praise" else first.rstrip(".")
            said = rest
        lines.append(said)
    only_topic = item.is_title and item.under and not claims.issue_of(item.words)
    return fields, lines[1:] if only_topic and claims.category_of(item.words) else lines


def _parts(lines: list[str]) -> tuple[list[str], list[str]]:
    """What was heard, and what to do: all from the first advice on, but for a time or a grade."""
    heard: list[str] = []
    advice: list[str] = []
    parts = [each.strip() for line in lines for each in _ITEM_PART.split(line)]
    # Before the "Try" that we ask for, "Use of vibrato is uneven" is no advice.
    first_try = next((n for n, part in enumerate(parts) if _TRY.match(part)), 0)
    for n, part in enumerate(parts):
        # "The note should be higher" opens an item as a fault, and follows one as advice.
        found = _ADVICE.search(part) or _EXERCISE_LABEL.match(part)
        advises = found and (found.start() == 0 or any(map(_complains, heard[-2:])))
        if n >= first_try and (advice or advises) and not _DETAIL.match(part):
            advice.append(re.sub("^which", "This", _EXERCISE_LABEL.sub("", part)))
        else:
            heard.append(part)
    return [each for each in heard if each], [each for each in advice if each]


def _complains(words: str) -> bool:
    return bool(claims.issue_of(words) or (_COMPLAINT.search(words) and not _DETAIL.match(words)))


def _clock_spans(advice: str) -> list[tuple[float, float]]:
    """In advice, "10 to 15 seconds" is how long to practise, and only m:ss is a place."""
    return read_spans(re.sub(r"\d\s?s", "", advice))


def _joined(parts: list[str]) -> str:
    ended = (each if each.endswith((".", "!", "?", ":", ";")) else f"{each}." for each in parts)
    return " ".join(each for each in ended if each != ".")


def _read_line(draft: Draft, line: str) -> None:
    on_line: list[Claim] = []
    for part in _SENTENCE_END.split(line):
        sentence = part.strip()
        if score := _SCORE.search(sentence):
            draft.score = read_score(score[1])
        elif re.search(r"\bgive\b|^overall", sentence, re.I) and (
            score := _OUT_OF.search(sentence)
        ):
            draft.score = read_score(score[0])
        elif sentence.endswith(":") or (
            len(sentence.split()) < _MIN_WORDS and not _TRY.match(sentence)
        ):
            continue
        elif _ADVICE.search(sentence):
            _link(draft.claims, on_line, _EXERCISE_LABEL.sub("", sentence))
        elif on_line and _is_only_a_place(sentence):
            on_line[-1].spans_s += read_spans(sentence)
        else:
            on_line += filter(None, (_add(draft, each) for each in _unlisted(sentence)))


def _is_only_a_place(sentence: str) -> bool:
    """As in "It is worst at 0:05-0:08"."""
    claim = Claim.read(sentence)
    return bool(read_spans(sentence) and not claim.category and not _PRAISE.search(sentence))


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
        elif read_spans(sentence) and not (denied or _PRAISE.search(sentence)):
            draft.is_doubtful = True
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
