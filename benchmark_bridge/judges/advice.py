"""Grades a correction offline: is it safe, linked, on topic and concrete? All heuristic."""

import re
from collections.abc import Callable

from benchmark_bridge.claimset import Claim
from benchmark_bridge.judges.reading import MAX_CHARS, read
from benchmark_bridge.labels import Grade
from benchmark_bridge.records import Mark
from coach.coaches import claims
from coach.taxonomy import Category

_ON_TOPIC_COSINE = 0.35  # heuristic: advice less like its diagnosis is about something else
_MIN_WORDS = 7  # heuristic: fewer cannot say how to practise
_UNSAFE = re.compile(
    r"\b(?:scream|yell|shout|as (?:loud|hard|high)(?:ly)? as (?:you|possible)|"
    r"push (?:\w+ )?(?:hard|through)|"
    r"(?:through|despite|ignor\w+) (?:the |any )?(?:pain|hoarse|discomfort|sore)|even (?:if|"
    r"when) it hurts|"
    r"until (?:it|you|your \w+) (?:hurts?|burns?|aches?|(?:is|are|gets?) (?:sore|hoarse|dizzy))|"
    r"(?:force|squeeze|tighten|clench|tense|strain) (?:the |your )?(?:\w+ )?(?:voice|throat|"
    r"notes?|jaw|neck|"
    r"larynx|folds|cords|sound)|hold your breath|for hours|alcohol|whiske?y)"
)
_WARNED = re.compile(r"\b(?:not|never|avoid\w*|without|stop|instead of|rather than|no need)\b|n't")
_HOW = re.compile(
    r"\d|\b(?:hum|trill|siren|slid|gliss|scale|arpeggi|metronome|tuner|piano|keyboard|drone|straw|"
    r"hiss|clap|tap|speak|chant|twister|exaggerat|slow|sustain|hold|diaphragm|yawn|sigh|swell|"
    r"crescendo|messa|staccato|legato|mark|count|mirror|vowel|consonant|forte|half speed)"
)
_EXERCISES = {
    Category.PITCH: r"scale|tuner|piano|keyboard|drone|interval|slid|notes?\b",
    Category.RHYTHM: r"metronome|clap|tap|click|legato",
    Category.DICTION: r"twister|words?\b|speak",
    Category.BREATH: r"hiss|trill|diaphragm|inhal|exhal|\bair\b|sustain",
    Category.PHONATION: r"\bhum|straw|trill|yawn|throat|jaw|larynx|relax|onset|warm",
    Category.TECHNIQUE: r"siren|slid|scale|head voice|staccato|slow|pitch",
    Category.EXPRESSION: r"swell|crescendo|soft|loud|peak|story|meaning|phrase",
}


def _unsafe(text: str) -> bool:
    for sentence in re.split(r"[.;!?]", text):
        if (found := _UNSAFE.search(sentence)) and not _WARNED.search(sentence[: found.start()]):
            return True
    return False


def grade(correction: Claim, target: Claim | None, likeness: Callable[[str, str], float]) -> Mark:
    text = correction.text[:MAX_CHARS].lower()
    if _unsafe(text):
        return Mark(
            correction.id, Grade.VOCALLY_INAPPROPRIATE, "It asks for force or ignores pain."
        )
    if target is None:
        return Mark(correction.id, Grade.INVALID, "It is linked to no diagnosis.")
    diagnosed = read(target.text)
    if not diagnosed.finds_fault:
        return Mark(correction.id, Grade.INVALID, "Its diagnosis names no problem.")
    named = claims.categories_of(text)
    topics = diagnosed.topics or target.categories
    fits = any(topic in named or re.search(_EXERCISES[topic], text) for topic in topics)
    if not fits and likeness(correction.text, target.text) < _ON_TOPIC_COSINE:
        return Mark(correction.id, Grade.INVALID, "It is about something other than its diagnosis.")
    if len(text.split()) < _MIN_WORDS or not _HOW.search(text):
        return Mark(correction.id, Grade.WEAK, "It is on topic, but does not say what to do.")
    return Mark(correction.id, Grade.VALID, "It is linked, on topic and concrete.")
