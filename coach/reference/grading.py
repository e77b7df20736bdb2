"""A take's grade against a melody. An exercise's is from a model that `fitting/grade.py` fits."""

from collections.abc import Iterator, Sequence
from functools import cache
from importlib.resources import files
from typing import Literal

import numpy as np

from coach.arrays import Floats
from coach.notation import counted, note_name
from coach.reference.credit import pitch_mark, rhythm_mark
from coach.reference.cues import IS_PITCH, cues
from coach.reference.matching import EXERCISE_S, USUAL_LIMITS, Limits, Match, Outcome
from coach.reference.melody import Line
from coach.schema import Grade, NoteResult, NoteStatus

WEIGHTS_FILE = "grade.npz"
PASS_SCORE = 50.0  # the middle of the scale
_GRADE_FROM = (12.0, PASS_SCORE, 62.0)  # heuristic: the scores at which grades 2, 3 and 4 begin
_FAILING_SHARE = 0.2  # heuristic: with this many of its notes wrong, it is not the tune
_FOLLOWING_SHARE = 2 / 3  # heuristic: of the notes; chance alone may hit half
_RHYTHM_SHARE = 0.4  # heuristic: the most of a song's score that its rhythm can cost
_PASSAGE_NOTES = 11  # as in the exam melodies
OTHER_SONG = "This does not sound like"  # how that warning begins
HIDDEN_VOICE = "Too little of the voice could be made out to follow"  # and the one in its place
_OTHER_SONG_SHARE = 0.1  # heuristic: of its marks, which are chance, another song keeps this


@cache
def _weights() -> Floats:
    with (files(__package__) / "weights" / WEIGHTS_FILE).open("rb") as file:
        return np.asarray(np.load(file)["weights"])


def score_of(found: Floats, weights: Floats) -> Floats:
    """From 0 to 100, for each row of cues. No weight is negative, so no error can help."""
    return np.asarray(100 / (1 + np.exp(found @ weights[:-1] - weights[-1])))


def grade_of(score: float) -> int:
    return 1 + sum(score >= level for level in _GRADE_FROM)


def follows_tune(result: Grade) -> bool:
    return result.same_song and result.notes_hit > _FOLLOWING_SHARE


def was_hidden(result: Grade) -> bool:
    """The melody was not followed, but that says nothing of which song was sung."""
    return any(each.startswith(HIDDEN_VOICE) for each in result.warnings)


def passage_cues(line: Line, match: Match, *, same_key: bool = False) -> Iterator[Floats]:
    """An exercise is one passage, or one each time that it is sung."""
    melody = match.melody
    if melody.duration_s <= EXERCISE_S and len(match.passes) == 1:
        centre = line.centre[line.notes[0].first : line.notes[-1].stop]
        yield cues(centre, melody, match.targets + match.extras, same_key=same_key)
        return
    for outcomes in match.passes:
        count = max(round(len(outcomes) / _PASSAGE_NOTES), 1)
        for rows in np.array_split(np.arange(len(outcomes)), count):
            own = outcomes[rows[0] : rows[-1] + 1]
            centre = line.between(own[0].start_s, own[-1].end_s)
            extras = [e for e in match.extras if own[0].start_s <= e.start_s < own[-1].end_s]
            if len(own) > 1 and not np.isnan(centre).all():
                key = own[0].midi - melody.midi[own[0].index or 0]  # slow to search for again
                yield cues(centre, melody, own + extras, same_key=same_key, key=key)


def held_down(score: float, match: Match) -> float:
    """However neatly it is sung, another song cannot pass, nor can many plainly wrong notes."""
    if not match.same_song:
        return _OTHER_SONG_SHARE * score
    # The pitch of a recording's quick notes is too unsure to overrule the rest.
    sure = [o for o in match.targets if o.note and not (o.quick and match.melody.performed)]
    share = sum(each.status == "wrong" for each in sure) / len(match.targets)
    # The top grade of an exercise means that every note was right.
    most = _GRADE_FROM[-1] - 1 if share and match.melody.duration_s <= EXERCISE_S else 100
    return min(score, float(np.interp(share, (0, _FAILING_SHARE, 1), (most, PASS_SCORE - 1, 0))))


def _marks(line: Line, match: Match, same_key: bool) -> tuple[float, float, float]:
    """For the whole, the pitch and the rhythm."""
    if match.melody.duration_s > EXERCISE_S:
        pitch, rhythm = held_down(pitch_mark(line, match), match), rhythm_mark(match)
        return pitch * (1 - _RHYTHM_SHARE * (1 - rhythm / 100)), pitch, rhythm
    found = np.array([*passage_cues(line, match, same_key=same_key)])
    # Each part is the score that the take would get if the other part were flawless.
    whole, pitch, rhythm = (
        float(score_of(found * kept, _weights()).mean()) if len(found) else 0.0
        for kept in (1, IS_PITCH, ~IS_PITCH)
    )
    return held_down(whole, match), held_down(pitch, match), rhythm


def note_list(
    match: Match, limits: Limits = USUAL_LIMITS, excused: Sequence[NoteStatus] = ()
) -> list[NoteResult]:
    tuning = float(np.median([each.midi - round(each.midi) for each in match.targets]))

    def result(outcome: Outcome) -> NoteResult:
        start_s, found = max(round(outcome.start_s, 3), 0.0), outcome.faults_past(limits)
        faults = [each for each in found if each not in excused]
        return NoteResult(
            number=None if outcome.index is None else outcome.index + 1,
            status=next(iter(faults), "in_tune"),
            faults=faults,
            on_purpose=[each for each in found if each in excused],
            name=note_name(outcome.midi - tuning),
            midi=round(outcome.midi, 2),
            start_s=start_s,
            end_s=max(round(outcome.end_s, 3), start_s + 0.05),
            error_cents=None if outcome.error_cents is None else round(outcome.error_cents, 1),
            late_ms=None if outcome.late_ms is None else round(outcome.late_ms),
            word=None if outcome.index is None else match.melody.words[outcome.index] or None,
        )

    return [result(o) for o in sorted(match.targets + match.extras, key=lambda o: o.start_s)]


def grade(line: Line, match: Match, *, same_key: bool = False, hidden: bool = False) -> Grade:
    """`hidden`, that other sound covers most of the voice, changes only the warning."""
    melody, (whole, pitch, rhythm) = match.melody, _marks(line, match, same_key)
    whole = round(whole, 2)
    shift = round(match.key_semitones)
    octaves = round(shift / 12)
    semitones, warnings = shift - 12 * octaves, list(melody.warnings)
    scale: Literal["exercise", "song"] = "exercise" if melody.duration_s <= EXERCISE_S else "song"
    if not match.same_song:
        title = f"{melody.name} ({melody.part})" if melody.parts else melody.name
        warnings.append(
            f"{HIDDEN_VOICE} {title}. Record the voice alone, or closer to the microphone."
            if hidden
            else f"{OTHER_SONG} {title}: it is a different song, or too far off to follow. "
            "Check that you chose the right melody. If you did, hum along with it first."
        )
    elif match.by_outline:
        warnings.append(
            "You follow the melody's rises and falls better than its exact notes, so which note "
            "you meant is sometimes a guess."
        )
    elif semitones:
        counts = "That counts, as you asked." if same_key else "The grade allows any key."
        way = f"{counted(abs(semitones), 'semitone')} {'above' if semitones > 0 else 'below'}"
        warnings.append(f"You sing {way} the melody's key. {counts}")
    n_sung, n_sure = len({o.index for o in match.targets}), sum(n.sure for n in melody.notes)
    if match.same_song and n_sung < n_sure:
        warnings.append(
            f"Only {n_sung} of the melody's {n_sure} notes were heard; the rest are not counted."
        )
    if match.same_song and n_sure < len(melody.notes):
        doubted = counted(len(melody.notes) - n_sure, "note")
        warnings.append(
            f"The melody was lifted from the song, and {doubted} found with doubt did not count."
        )
    return Grade(
        reference=melody.name,
        part=melody.part,
        scale=scale,
        same_song=match.same_song,
        score=whole,
        grade=grade_of(whole),
        passed=whole >= PASS_SCORE,
        pitch=round(pitch, 1),
        rhythm=round(rhythm, 1),
        notes_hit=round(sum(each.hit for each in match.targets) / len(match.targets), 3),
        key_semitones=semitones,
        octaves=octaves,
        notes=note_list(match),
        warnings=warnings,
    )
