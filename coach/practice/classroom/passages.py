"""Where each student sang each phrase of the melody, and the phrases that most get wrong."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from difflib import SequenceMatcher

from pydantic import BaseModel

from coach.notation import clock, number
from coach.pipeline import Result
from coach.reference.melody import Melody
from coach.reference.phrasing import phrases
from coach.schema import NoteResult, NoteStatus, Region
from coach.wording.lines import targets_in, worded

_WRONG_SHARE = 1 / 3  # heuristic: of a phrase's notes, as the share that loses a whole tune
_FEWEST = 2  # students: one is no class
_WORDS_CHARS = 60  # heuristic: a line of a song
_NOT_HIT = ("wrong", "missed")
_TROUBLES: dict[NoteStatus, str] = {
    "wrong": "a wrong note",
    "missed": "a note left out",
    "flat": "a note sung too low",
    "sharp": "a note sung too high",
    "early": "a note that comes early",
    "late": "a note that comes late",
    "cut_short": "a note cut short",
}


class SungPhrase(BaseModel):
    """One student's first go at one phrase."""

    part: str  # of a score that has several
    number: int
    written: Region  # on the melody's clock
    sung: Region
    words: str
    n_notes: int  # that could be judged
    faults: dict[int, NoteStatus]  # the worst of each note that has any, by its place in the phrase


@dataclass(frozen=True)
class Passage:
    """One phrase, across the class."""

    sung: Mapping[str, SungPhrase]  # by student
    wrong: tuple[str, ...]  # the students who get it wrong
    trouble: str

    @property
    def phrase(self) -> SungPhrase:
        return max(self.sung.values(), key=lambda each: len(each.words))

    @property
    def is_hard(self) -> bool:
        return _is_most(len(self.wrong), len(self.sung))

    @property
    def name(self) -> str:
        part = f" of {self.phrase.part}" if self.phrase.part else ""
        return f"Line {self.phrase.number}{part} ({clock(self.phrase.written.start_s)})"

    @property
    def label(self) -> str:
        return f"{self.name}, “{self.phrase.words}”" if self.phrase.words else self.name

    @property
    def summary(self) -> str:
        count = f"{len(self.wrong)} of {len(self.sung)} get{'s' * (len(self.wrong) == 1)} it wrong"
        return f"{count}. {self.trouble}" if self.trouble else f"{count}."


def line_named(melody: Melody, part: str) -> Melody:
    """One line of a score, as it is written."""
    line = next((each for each in melody.lines if each.name == part), None)
    return replace(melody, notes=tuple(line.notes)) if line else melody


def sung_phrases(result: Result) -> list[SungPhrase]:
    """Empty without a melody, or for another song."""
    match, given, grade = (
        result.performance.match,
        result.performance.song.melody,
        result.review.melody,
    )
    if not (match and given and grade):
        return []
    written = line_named(given, part := match.melody.part or "")
    places = _places(match.melody, written)
    # The pitch of a recording's quick notes is too unsure to set a class to work on them.
    unsure = {each.index for each in match.targets if each.quick and written.performed}
    sung: dict[int, NoteResult] = {}
    for note in grade.notes:
        if note.number and note.number - 1 in places:
            sung.setdefault(places[note.number - 1], note)
    found = []
    written = worded(written)  # so that the lines are those of the student's page
    for count, indices in enumerate(phrases(written), 1):
        own = {n - indices.start: sung[n] for n in indices if n in sung}
        if all(note.status == "missed" for note in own.values()):
            continue
        span = Region(
            start_s=min(note.start_s for note in own.values()),
            end_s=max(note.end_s for note in own.values()),
        )
        judged = {n: note for n, note in own.items() if (note.number or 0) - 1 not in unsure}
        words = "".join(written.notes[n].syllable for n in indices).split() or [
            word.text
            for word in result.review.words
            if span.start_s <= (word.start_s + word.end_s) / 2 < span.end_s
        ]
        found.append(
            SungPhrase(
                part=part,
                number=count,
                written=Region(
                    start_s=max(written.starts_s[indices.start], 0),
                    end_s=written.ends_s[indices[-1]],
                ),
                sung=span,
                words=" ".join(words)[:_WORDS_CHARS].strip(" ,.;"),
                n_notes=len(judged),
                faults={n: note.status for n, note in judged.items() if note.faults},
            )
        )
    return found


def demonstrated(result: Result) -> list[Region | None]:
    """Where each line of the review is on the melody's clock."""
    heard, found = result.performance, list[Region | None]()
    for line in result.review.phrases:
        own = targets_in(heard, line)
        notes = [heard.match.melody.notes[each.index or 0] for each in own] if heard.match else []
        start_s = max(min((each.start_s for each in notes), default=0), 0)
        found.append(Region(start_s=start_s, end_s=max(n.end_s for n in notes)) if notes else None)
    return found


def _places(sung: Melody, written: Melody) -> dict[int, int]:
    """A student who leaves out a repeat numbers the notes in another way."""
    if sung.notes == written.notes:
        return {n: n for n in range(len(sung.notes))}
    own, theirs = ([(n.midi, n.syllable) for n in each.notes] for each in (sung, written))
    blocks = SequenceMatcher(None, own, theirs, autojunk=False).get_matching_blocks()
    return {block.a + n: block.b + n for block in blocks for n in range(block.size)}


def passages(students: Mapping[str, Sequence[SungPhrase]]) -> list[Passage]:
    """Every phrase that anyone sang, in the song's order."""
    found: dict[tuple[str, int], dict[str, SungPhrase]] = defaultdict(dict)
    for name, own in students.items():
        for phrase in own:
            found[phrase.part, phrase.number][name] = phrase
    return [_passage(found[key]) for key in sorted(found)]


def hardest(found: Sequence[Passage]) -> list[Passage]:
    """Those that most of their singers get wrong, the worst first."""
    return sorted((each for each in found if each.is_hard), key=lambda each: -len(each.wrong))


def nearest_to_hard(found: Sequence[Passage]) -> list[Passage]:
    """The one that most get wrong, if anyone gets any wrong."""
    return sorted((each for each in found if each.wrong), key=lambda each: -len(each.wrong))[:1]


def _is_most(count: int, total: int) -> bool:
    return count >= _FEWEST and 2 * count > total


def _passage(sung: Mapping[str, SungPhrase]) -> Passage:
    """A student gets it wrong by missing many of its notes, or by a slip that most make."""
    slips = Counter(slip for phrase in sung.values() for slip in phrase.faults.items())
    shared = [slip for slip, count in slips.most_common() if _is_most(count, len(sung))]

    def is_wrong(phrase: SungPhrase) -> bool:
        n_missed = sum(fault in _NOT_HIT for fault in phrase.faults.values())
        many = n_missed > 0 and n_missed >= _WRONG_SHARE * phrase.n_notes
        return many or any(slip in phrase.faults.items() for slip in shared)

    trouble = ""
    if shared:
        place, fault = shared[0]
        trouble = (
            f"{number(slips[shared[0]]).capitalize()} make the same slip, on its note {place + 1}: "
            f"{_TROUBLES[fault]}."
        )
    return Passage(sung, tuple(name for name in sung if is_wrong(sung[name])), trouble)
