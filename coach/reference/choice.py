"""Which line of a score a take sings, and in which form: the take itself says."""

import math
from dataclasses import replace

from coach.reference.matching import Match, match
from coach.reference.melody import MAX_NOTES, MIN_NOTES, Line, Melody, Part, Way

_EXCERPT_NOTES = 300  # heuristic: a whole song's worth is enough to tell its lines apart
_SAME_PITCH = 1.0  # heuristic: semitones from a line that count as singing it where it is written
_BETTER_WAY = 1.0  # heuristic: a quarter of what a wrong note costs
_SAME_COST = 0.3  # heuristic


def best_match(line: Line, melody: Melody, *, same_key: bool = False) -> Match:
    """As `match`, but against the line and the form that fit. Its melody's warnings say which."""
    if not melody.lines:
        return match(line, melody, same_key=same_key)
    part = _best_line(replace(line, notes=line.notes[:_EXCERPT_NOTES]), melody)
    best = match(line, _as_melody(melody, part), same_key=same_key)
    taken: dict[str, Way] = {}
    for way in part.ways:
        trial = taken | {way.about: way}
        notes = tuple(part.sing({w.about: w.how for w in trial.values()}) if part.sing else ())
        if MIN_NOTES <= len(notes) <= MAX_NOTES and notes != best.melody.notes:
            found = match(line, replace(best.melody, notes=notes), same_key=same_key)
            gain = _cost(line, best) + _faults(best) - _cost(line, found) - _faults(found)
            if gain > _BETTER_WAY or (gain > -_SAME_COST and _is_whole(found) > _is_whole(best)):
                best, taken = found, trial
    if not best.same_song:
        return best
    remarks = [way.remark for way in taken.values()]
    if part is not melody.lines[0]:
        remarks.insert(0, f"Your take fits the {part.name} line best, and is graded against it.")
    return replace(best, melody=replace(best.melody, warnings=(*melody.warnings, *remarks)))


def _as_melody(score: Melody, part: Part) -> Melody:
    name = part.name if score.parts else None
    return replace(score, notes=tuple(part.notes), part=name, lyrics=part.lyrics, lines=())


def _cost(line: Line, found: Match) -> float:
    return found.misfit * len(line.notes)


def _faults(found: Match) -> int:
    return sum(bool(each.faults) for each in found.targets + found.extras)


def _is_whole(found: Match) -> bool:
    return len({each.index for each in found.targets}) == len(found.melody.notes)


def _best_line(line: Line, melody: Melody) -> Part:
    """Of lines that fit about as well: one with words, at the take's pitch, or the likeliest."""
    if len(melody.lines) == 1:
        return melody.lines[0]
    found = {part: match(line, _as_melody(melody, part)) for part in melody.lines}
    costs = {part: _cost(line, each) for part, each in found.items()}
    # The looser the singing, the more two lines' costs differ by chance.
    enough = (least := min(costs.values())) + 1 + math.sqrt(least)
    fitting = [part for part, cost in costs.items() if cost <= enough and found[part].same_song]
    return min(
        fitting,
        key=lambda part: (not part.lyrics, abs(found[part].key_semitones) > _SAME_PITCH),
        default=melody.lines[0],
    )
