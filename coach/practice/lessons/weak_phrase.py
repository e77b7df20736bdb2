"""The phrase of a take in which a finding is worst."""

from dataclasses import replace

from coach.audio.take import Take
from coach.issues.finding import Finding
from coach.practice.lessons.pitch_correction import mend
from coach.practice.sing_along.guide_tones import guide_tones, phrase_of, render
from coach.reference.performance import Performance

_PHRASE_REACH_S, _PHRASE_MARGIN_S = 6.0, 0.3  # heuristic: round the weak place


def weak_span(heard: Performance, finding: Finding) -> tuple[float, float]:
    worst, time_s = finding.events[0], heard.frames.time_s
    phrase = phrase_of(heard, worst)
    at_s = time_s(worst.first)
    start_s = max(time_s(min(phrase.first, worst.first)), at_s - _PHRASE_REACH_S)
    end_s = min(time_s(max(phrase.stop, worst.stop)), at_s + 2 * _PHRASE_REACH_S)
    return max(start_s - _PHRASE_MARGIN_S, 0), end_s + _PHRASE_MARGIN_S


def weak_phrase(heard: Performance, finding: Finding) -> dict[str, Take]:
    """The ways to hear it, by their labels."""
    voice = heard.voice()
    found = {"As you sang it": voice.span(*weak_span(heard, finding))}
    if both := mend(voice, heard, finding):
        found = {"As you sang it": both[0], "Your voice, tuned by the computer": both[1]}
    if finding.drill:
        drill = replace(finding.drill, tones=("slow phrase", "phrase"))
        tones = guide_tones(heard, replace(finding, drill=drill))
        found["Its notes, slowly and then at speed (synthetic)"] = render(tones, "guide")
    return found
