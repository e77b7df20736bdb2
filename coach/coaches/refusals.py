"""Tells what a model says about its own listening from what it says about the singing.

"Too noisy for me to assess the pitch" has a topic and a complaint, just as a diagnosis has. What
marks it is an obstacle beside words for judging, for the recording, or for the model itself. All of
this is heuristic, and English only.
"""

import re

from coach.coaches import claims
from coach.coaches.draft import Claim

TOKEN = "NO REVIEW"  # what our prompt asks for in place of a review


def _words(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{pattern})\b")


_SOUND = r"(?:audio|recordings?|sound files?|clips?|files?|attachments?)"
_DEAF = re.compile(
    r"\bI(?:.m| am)? ?(?:\w+ )?(?:can.?t|cannot|can not|couldn.t|could not|unable to|not able to|"
    r"don.t have the \w+ to|do not have the \w+ to) (?:\w+ )?"
    r"(?:(?:hear|listen to|access|process|analy[sz]e|play|"
    rf"evaluate) (?:\w+ ){{0,4}}{_SOUND}|hear anything|listen)"
    rf"|\bno {_SOUND}(?: \w+)? (?:was |is |has been )?(?:attached|provided|included|received)"
    rf"|\b(?:don.t|do not) (?:see|have) (?:an?|any|the) (?:\w+ )?{_SOUND}"
    rf"|\bplease (?:provide|upload|share|attach) (?:\w+ ){{0,3}}{_SOUND}|"
    r"\btext-(?:based|only) (?:AI|model|assistant)",
    re.IGNORECASE,
)
_CLAUSE_END = re.compile(r"[.;!?\n]\s|\n|\b(?:but|(?:al)?though|however)\b")
_OBSTACLE = _words(
    r"\w+n't|cannot|not|no|nothing|none|never|without|unable|inability|too|hard|difficult|"
    r"impossible|insufficient|lacks?|prevents?|declines?|refuses?|barely|trouble|beyond|outside|"
    r"poor|needs?|please|sorry|apolog\w+|unfortunately|un(?:fair|reliable|assess\w+|determined)"
)
_JUDGING = _words(
    r"(?:un)?(?:assess|evaluat|judg|analy[sz]|determin|critiqu|diagnos|identif|detect|discern|"
    r"perceiv|gaug|verif|comment|review|opinion)\w*|feedback|(?:to|be) (?:rated?|measured?)|"
    r"tell(?! (?:a|the) story)|knowing|"
    r"say (?:whether|if|any\w*|much)|guess|help with|assist|whether"
)
_ITSELF = _words(
    r"(?:i|i'm|i am)(?: \w+)? (?:can't|cannot|couldn't|could not|won't|unable|not able|trouble)"
    r"|(?:for|beyond) me|apolog\w+|an ai|language model"
)
_RECORDING = r"(?:recordings?|audio|clips?|files?|tracks?|samples?|uploads?|signal|stream|input)"
_MEDIUM = _words(
    rf"{_RECORDING}|re-?record|mic(?:rophone)?|background|static|hiss|echo|reverb|"
    r"(?<!breath )(?<!air )noise|silent|silence|speech|talking|instrument(?:al)?|"
    r"(?:in)?audible(?! \w*breath| inhal| gasp| nois)"
)
# These only lead up to the singing, or are about it.
_LEAD_IN = _words(
    rf"(?:in|throughout|across|of|listening to) (?:this|the|your)(?: {_RECORDING})+|"
    rf"{_RECORDING} (?:shows|reveals|features|exhibits|suffers)|backing track|silence between|"
    r"my (?:opinion|assessment|feedback|analysis) is|in my \w+|based on (?:the|this|my) \w+|"
    r"(?:i|you) can (?:tell|detect|identify|hear)|practi[sc]ing \w+|"
    r"i (?:hear|heard|notice|noticed|think|feel|would say|detect|perceive)"
)
_NO_SINGING = _words(
    r"(?:no|not|\w+n't)(?: \w+){0,3} (?:singing(?! through)|vocals|(?:a|any) (?:voice|singer))"
    r"(?= *(?:$|,|was|is|in|here|to|at))|n/a|not applicable"
)
# Not to hear these is to hear a fault.
_MISSED = re.compile(
    r"\b(?:hear|understand|make out|catch|tell|identify|discern)\b.{0,25}"
    r"\b(?:words?|lyrics?|consonants?|vowels?|vibrato|contrast|legato)\b"
)
_BLAME = _words(r"because|due to|since|given|as|by|over|under|in|through|from")
_SO = _words(r"making it|which makes it|so it is|so it's")
_OF_OTHERS = _words(
    r"common(?:ly)?|general(?:ly)?|typical(?:ly)?|hypothetical\w*|an example|"
    r"(?:many|most|some) (?:singers|people)|(?:singers|beginners) (?:\w+ )?(?:often|usually|tend)"
)
_DOUBT = _words(
    r"i|me|we|sorry|apolog\w+|unfortunately|please|no|nothing|cannot|can't|here|if|"
    r"(?<!needs )(?<!tends )(?<!fails )(?<!struggles )to \w+|"
    r"(?!(?:un)?stable|noticeable)\w+[ai]ble|n/a"
)
_A_GUESS = _words(
    r"if|whether|may|might|could(?! be (?:more|less))|would|perhaps|probably|likely|make sure|"
    r"watch (?:out )?for|(?:i|my)\b.{0,20}(?:n't|not)(?! hear| understand| make out)"
)
_ABOUT_A_TOPIC = _words(
    r"(?:issues?|problems?|struggles?) (?:with|is|to)|lacks?(?! any)|"
    r"lacking|weak|needs? (?:to|more)"
)
_SUBJECT_WORDS = 4  # heuristic: as in "the singer's overall pitch"


def is_deaf(text: str) -> bool:
    """It says that it has no audio, so whatever else it says is made up."""
    return bool(_DEAF.search(text))


def declines(text: str) -> bool:
    return TOKEN in text or any(map(_declines, _clauses(text)))


def is_refusal(claim: Claim) -> bool:
    return declines(claim.text) and not _names_a_fault(claim.text)


def heard_claims(found: list[Claim], prose: str) -> list[Claim]:
    """Without refusals, or the stock advice that follows one. `prose` is the text outside JSON."""
    if prose.lstrip("*#> ").startswith(TOKEN):
        return []
    if declines(prose) and (stock := _OF_OTHERS.search(prose.lower())):
        before = prose[: stock.start()]
        found = [claim for claim in found if claim.text.rstrip(".") in before]
    kept = [claim for claim in found if not is_refusal(claim)]
    if any(map(_is_particular, kept)):
        return kept
    # No list holds every way to refuse, so a reply with nothing particular must be beyond doubt.
    said = _LEAD_IN.sub(" ", " ".join(_clauses(" ".join([prose, *(each.text for each in found)]))))
    doubtful = any(each.search(said) for each in (_DOUBT, _JUDGING, _MEDIUM))
    return kept if not doubtful and any(map(_is_plain, kept)) else []


def _is_plain(claim: Claim) -> bool:
    """Its topic is its subject, or is said to have problems, or was given as a label."""
    subject = " ".join(_LEAD_IN.sub(" ", claim.text.lower()).split()[:_SUBJECT_WORDS])
    labelled = not claims.category_of(claim.text)
    return bool(labelled or claims.category_of(subject) or _ABOUT_A_TOPIC.search(claim.text))


def _is_particular(claim: Claim) -> bool:
    labelled = claim.issue and not claims.issue_of(claim.text)
    marked = claim.spans_s or claim.severity or labelled
    return bool(marked and not declines(claim.text)) or _names_a_fault(claim.text)


def _clauses(text: str) -> list[str]:
    return _CLAUSE_END.split(text.lower().replace("\u2019", "'"))


def _names_a_fault(text: str) -> bool:
    stated = (each for each in _clauses(text) if not _A_GUESS.search(_LEAD_IN.sub(" ", each)))
    return any(claims.issue_of(each) and not _declines(each) for each in stated)


def _declines(clause: str) -> bool:
    if _NO_SINGING.search(clause):
        return True
    said = _LEAD_IN.sub(" ", clause)
    judging, medium = _JUDGING.search(said), _MEDIUM.search(said)
    itself = _ITSELF.search(said)
    if not (judging or medium or itself) or (not medium and _MISSED.search(said)):
        return False
    first = min((each.start() for each in (judging, medium) if each), default=len(said))
    before = said[:first]
    if claims.category_of(before):  # the singing comes first, and may be what is at fault
        if not (judging or itself or _BLAME.search(before) or "audible" in said):
            return False
        if not medium and _SO.search(before):
            return False
    # A fault counts before these words, or as their cause: "so breathy that I cannot tell".
    cause = "" if medium else said[first:].partition("because")[2]
    if claims.issue_of(f"{before}; {cause}") and not said.lstrip().startswith("whether"):
        return False
    return bool(_OBSTACLE.search(said))
