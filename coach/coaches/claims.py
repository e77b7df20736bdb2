"""Free text to the issue vocabulary, by the words that teachers use. English only."""

import re

from coach.issues import CATEGORY_OF
from coach.taxonomy import Category

_NOT_A_NOTE_NAME = r"(?<!\b[b-g] )(?<!\b[a-g]-)"
_GAP = r"[^.;]{0,45}?"
_END = (
    r"(?:phrase[- ]end\w*|endings?|(?:ends?|tails?) of \w+|(?:last|"
    r"final) (?:notes?|words?)|at the end)"
)
_WEAK = r"(?:lack\w*|little|limited|narrow|minimal|insufficient|not enough|no|without|needs? more)"


def _near(first: str, second: str) -> str:
    return f"(?:{first}){_GAP}\\b(?:{second})|(?:{second}){_GAP}\\b(?:{first})"


# The particular comes before the general: "flat dynamics" and "flat at the end" before "flat".
_ISSUES = {
    "flat_dynamics": _near("dynamic|volume|loudness|delivery", "flat|uniform|same|static|unvar")
    + (
        f"|monoton|{_WEAK}{_GAP}(?:dynamic|contrast)|dynamic (?:range|contrast|"
        f"variation){_GAP}{_WEAK}|one volume"
    ),
    "no_phrase_shape": f"{_WEAK}{_GAP}(?:shap|direction|peak)|shapeless"
    + f"|phrasing{_GAP}(?:flat|mechanical)",
    "sagging_phrase_ends": _near(_END, r"sag|droop|sink|flat\b|pitch (?:drop|fall|dip)") + r"|sagg",
    "fading_phrase_ends": _near(_END, "fad|weak|d(?:ie|ying)|los[ei]|trail|support|breath")
    + r"|(?:runs?|running) out of (?:air|breath)|trail\w* off|fad\w+ (?:out|away)",
    "abrupt_endings": _near(_END + "|releases?", "abrupt|cut|clipped|sudden")
    + r"|cut (?:off|short)",
    "hard_onsets": _near("onset|attack|entr", "hard|harsh|abrupt|glottal"),
    "uneven_vibrato": _near("vibrato", "uneven|irregular|inconsistent|unst|erratic|uncontrolled"),
    "scooping": r"scoop|slid\w+ (?:up )?(?:in)?to|from below",
    "register_break": _near("register|passaggio|chest", "break|crack|flip|abrupt|shift|transition")
    + r"|(?:voice )?crack",
    "blurred_runs": _near(
        r"runs\b|riffs?|melisma|ornament", "blur|smear|slopp|unclear|mudd|imprecis"
    ),
    "strained_high_notes": _near("high|upper(?! body)|top", "strain|tight|forc|squeez|tens|push"),
    "noisy_breaths": _near(r"breaths?\b|breathing|inhal", "nois|audible|loud") + "|gasp",
    "broken_phrases": _near(r"breath(?:s|e|es|ing)?\b", "middle of|mid-|break|interrupt"),
    "breathy_tone": r"breathy|breathiness|airy|air (?:leak|escap)",
    "vocal_fry": r"fry\b|creak",
    "pressed_tone": r"pressed|squeez|strain|forced|constrict|tight|tension|tense",
    "dull_tone": r"dull|muffled|(?:tone|timbre) (?:is|sounds) (?:\w+ )?flat\b"
    + f"|{_WEAK}{_GAP}\\b(?:resonan|ring|bright)",
    "weak_consonants": _near(
        "consonant", "weak|soft|unclear|swallow|drop|miss|lost|blur|indistinct|mumbl"
    ),
    "blurred_vowels": _near("vowel", "blur|unclear|inconsistent|distort|indistinct|mudd"),
    "unclear_words": _near(
        "words|lyrics|diction|enunciat|articulat|pronunciat", "unclear|hard to|slur|blur|poor"
    )
    + "|mumbl|unintelligible",
    "rushing": r"rush|ahead of the (?:beat|pulse)|speed\w* up|too fast",
    "dragging": r"drag|behind the (?:beat|pulse)|slow\w* down|too slow|lag(?:s|ging)\b",
    "uneven_pulse": _near("rhythm|tempo|timing|pulse", "uneven|unst|inconsistent|irregular|off"),
    "choppy_line": f"chopp|disconnected|disjointed|{_WEAK}{_GAP}legato",
    "key_drift": _near(r"key\b|tonal cent|tonic", "drift|los[ei]|shift"),
    "missed_leaps": _near(
        "leap|interval|jump", "miss|inaccura|short|over|under|off|imprecis|flat|sharp"
    ),
    "wrong_notes": r"(?:wrong|incorrect) (?:notes?|pitch)",
    "unsteady_pitch": _near("pitch|intonation|notes?", "unst|instab|waver|wander|fluctuat|shak")
    + "|wobbl",
    "off_centre_notes": r"off[- ](?:cent(?:re|er)|pitch)|out of tune|pitchy"
    + r"|(?:flat|sharp) (?:and|or) (?:sometimes )?(?:flat|sharp)\b",
    "flat_notes": _NOT_A_NOTE_NAME + r"flat\b|(?:under|below) (?:the )?(?:pitch|note)",
    "sharp_notes": _NOT_A_NOTE_NAME + r"sharp\b|(?:over|above) (?:the )?pitch",
}
_CATEGORIES = {
    Category.PITCH: r"pitch|intonation|tun(?:e|ing)\b|off[- ]key",
    Category.RHYTHM: r"rhythm|timing|tempo|beat\b|groove",
    Category.DICTION: r"diction|pronunc|enunciat|articulat|lyric|consonant|vowel|words\b",
    Category.BREATH: r"breath(?!y|iness)|support|air(?:flow)?\b|sustain\b|pressure|abdom|diaphragm",
    Category.PHONATION: (
        r"phonation|vocali[sz]ation|tone\b|timbre|resonan|nasal|vo(?:ice|"
        r"cal) (?:quality|production)"
    ),
    Category.TECHNIQUE: r"techni|vibrato|register|falsetto|ornament|agility",
    Category.EXPRESSION: r"express|emotion|dynamic|phrasing|interpret|musicality",
}
_ISSUE_PATTERNS = {issue: re.compile(rf"\b(?:{words})") for issue, words in _ISSUES.items()}
_CATEGORY_PATTERNS = {kind: re.compile(rf"\b(?:{words})") for kind, words in _CATEGORIES.items()}
# "Not breathy" and "without any strain" deny a fault; "no contrast" and "not enough" are one.
_DENIAL = re.compile(
    r"\b(?:not|never|no|without|free of|avoids?|rather than|\w+n't)\s+"
    r"(?!enough|dynamic|contrast|shap|direction|peak|legato|resonan|ring|bright)"
    r"(?:(?:at all|too|overly|very|any|sound|go|noticeabl[ey]|signs? of|much)\s+)*\w+(?: or \w+)?"
)


def issue_of(text: str, category: Category | None = None) -> str | None:
    """Only among the issues of `category`, if one is given."""
    said = _DENIAL.sub(" ", text.lower())
    for issue, pattern in _ISSUE_PATTERNS.items():
        if category in (None, CATEGORY_OF[issue]) and pattern.search(said):
            return issue
    return None


def issues_of(text: str) -> list[str]:
    """Every issue that the text asserts. Words that name a particular one count for no other."""
    said, found = _DENIAL.sub(" ", text.lower()), []
    for issue, pattern in _ISSUE_PATTERNS.items():
        said, count = pattern.subn(" ; ", said)
        found += [issue] * bool(count)
    return found


def denied_issues(text: str) -> list[str]:
    """As in "the tone is not breathy"."""
    denials = (denial.split(maxsplit=1)[1] for denial in _DENIAL.findall(text.lower()))
    return [issue for denial in denials if (issue := issue_of(denial))]


def category_of(text: str) -> Category | None:
    """The category that the text mentions first. Reads labels such as "Vocalization" too."""
    return next(iter(categories_of(text)), None)


def categories_of(text: str) -> list[Category]:
    """In the order of their first mention."""
    found = [
        (match.start(), category)
        for category, pattern in _CATEGORY_PATTERNS.items()
        if (match := pattern.search(text.lower().replace("_", " ")))
    ]
    return [category for _, category in sorted(found)]
