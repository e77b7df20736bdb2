"""Which line of a score a take sings, and in which form: the take itself says."""

import math
from dataclasses import replace

from coach.reference.matching import Match, match
from coach.reference.melody import MAX_NOTES, MIN_NOTES, Line, Melody, Part, Way

_LINE_NOTES = (50, 300)  # heuristic: lines that a verse cannot tell apart get a whole song
_FORM_NOTES = 1000  # heuristic: the longest song, with its repeats
_SAME_PITCH = 1.0  # heuristic: semitones from a line that count as singing it where it is written
_BETTER_WAY = 1.0  # heuristic: a quarter of what a wrong note costs
_SAME_COST = 0.3  # heuristic


def best_match(line: Line, melody: Melody, *, same_key: bool = False) -> Match:
    """As `match`, but against the line and the form that fit. Its melody's warnings say which."""
    if not melody.lines:
        return match(line, melody, same_key=same_key)
    part = _best_line(line, melody)
    best, ways = _best_form(_opening(line, _FORM_NOTES), _as_melody(melody, part), part, same_key)
    if len(line.notes) > _FORM_NOTES:
        best = match(line, best.melody, same_key=same_key)
    if not best.same_song:
        return best
    remarks = [way.remark for way in ways]
    if part is not melody.lines[0]:
        remarks.insert(0, f"Your take fits the {part.name} line best, and is graded against it.")
    return replace(best, melody=replace(best.melody, warnings=(*melody.warnings, *remarks)))


def _opening(line: Line, n_notes: int) -> Line:
    return replace(line, notes=line.notes[:n_notes])


def _as_melody(score: Melody, part: Part) -> Melody:
    name = part.name if score.parts else None
    return replace(score, notes=tuple(part.notes), part=name, lyrics=part.lyrics, lines=())


def _best_line(line: Line, melody: Melody) -> Part:
    """Of lines that fit about as well: one with words, at the take's pitch, or the likeliest."""
    if len(parts := list(melody.lines)) == 1:
        return parts[0]
    for n_notes in _LINE_NOTES:
        sung = _opening(line, n_notes)
        found = {part: match(sung, _as_melody(melody, part)) for part in parts}
        costs = {part: each.misfit * len(sung.notes) for part, each in found.items()}
        # The looser the singing, the more two lines' costs differ by chance.
        enough = (least := min(costs.values())) + 1 + math.sqrt(least)
        parts = [part for part in parts if costs[part] <= enough]
        if len(line.notes) <= n_notes or (len(parts) == 1 and found[parts[0]].same_song):
            break
    return min(
        (part for part in parts if found[part].same_song),
        key=lambda part: (not part.lyrics, abs(found[part].key_semitones) > _SAME_PITCH),
        default=melody.lines[0],
    )


def _best_form(line: Line, melody: Melody, part: Part, same_key: bool) -> tuple[Match, list[Way]]:
    """Tries each way in turn, and keeps it if the take then fits better, or is no longer a part."""

    def cost(found: Match) -> float:
        faults = sum(bool(each.faults) for each in found.targets + found.extras)
        return found.misfit * len(line.notes) + faults

    best, taken = match(line, melody, same_key=same_key), dict[str, Way]()
    for way in part.ways:
        trial = taken | {way.about: way}
        notes = tuple(part.sing({w.about: w.how for w in trial.values()}) if part.sing else ())
        if MIN_NOTES <= len(notes) <= MAX_NOTES and notes != best.melody.notes:
            found = match(line, replace(melody, notes=notes), same_key=same_key)
            gain = cost(best) - cost(found)
            if gain > _BETTER_WAY or (gain > -_SAME_COST and _is_whole(found) > _is_whole(best)):
                best, taken = found, trial
    return best, list(taken.values())


def _is_whole(found: Match) -> bool:
    return len({each.index for each in found.targets}) == len(found.melody.notes)
