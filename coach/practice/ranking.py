"""Takes of one song, in order. The order in which they were given plays no part."""

import re
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import combinations, permutations

import soxr
from pydantic import BaseModel

from coach.audio.take import RATE_HZ, Samples, Take, export_gain
from coach.coaches.built_in import BuiltInCoach
from coach.coaches.catalogue import DEFAULT_MODEL, ModelSpec
from coach.coaches.connection import connect, pair, paired_limit_s
from coach.coaches.draft import encodable
from coach.coaches.plan import cost_usd, dollars
from coach.errors import CoachError, ModelError, UnreachedError
from coach.issues import measure_faults
from coach.issues.score import skills
from coach.listening.analysis import Analysis
from coach.reference.matching import match
from coach.reference.melody import MAX_NOTES, MIN_NOTES, Melody
from coach.reference.song import line_of
from coach.schema import Review, TakeInfo
from coach.taxonomy import HEADINGS

MIN_TAKES, MAX_ASKED_TAKES = 2, 6
_CLOSE_SCORE = 0.15  # about how far a score moves when the same singing is recorded differently
_CLEAR_SIZE, _CLEAR_SKILL, _MAX_REASONS = 0.3, 0.12, 3  # heuristic
_SKILLS = {
    "tuning": "is closer to its scale",
    "steadiness": "holds its notes steadier",
    "vibrato": "has more even vibrato",
    "line": "carries longer phrases",
    "sustain": "sustains its notes longer",
    "shape": "shapes its phrases more",
}
_PROMPT = (
    "You are a singing teacher. Audio A and Audio B are two takes of one song. Which is sung "
    "better? Judge the singing, not the recording. Answer on one line: the letter A or B, a colon, "
    "then one short reason that you could hear."
)
_ANSWER = re.compile(
    r"^\W*(?:(?i:audio|take)\s+)?([AB])(?:\W*$|\s*[:.,*\u2013\u2014-]|\s+is\b)"
    r"|(?i:winner|answer|better(?: one| take)? is|choose|prefer)\W*(?:is\s+)?(?:(?i:audio|"
    r"take)\s+)?([AB])\b"
    r"|(?i:audio|take) ([AB]) (?:is|was|sounds) (?:\w+ )?better",
    re.M,
)


class Placed(BaseModel):
    """Equal takes share a `rank`. A language model's `score` is its share of comparisons won."""

    take: TakeInfo
    model: str
    rank: int
    score: float | None
    reasons: list[str]
    warnings: list[str] = []

    @property
    def standing(self) -> str:
        if self.score is None:
            return "no score"
        return (
            f"score {self.score:.1f} / 5"
            if self.model == DEFAULT_MODEL
            else f"won {self.score:.0%}"
        )


@dataclass(frozen=True)
class Contender:
    """All that ranking needs of a take, which is far less than the take."""

    review: Review
    analysis: Analysis
    clip: Samples | None = None

    @classmethod
    def of(cls, take: Take, analysis: Analysis, spec: ModelSpec) -> "Contender":
        clip = None
        if spec.backend != "acoustic":
            start_s = max(analysis.frames.time_s(analysis.phrases[0].first) - 0.5, take.start_s)
            heard = take.span(start_s, start_s + paired_limit_s(spec)).samples
            clip = soxr.resample(heard * export_gain(heard), RATE_HZ, spec.rate_hz)
        return cls(BuiltInCoach().review(take, analysis), analysis, clip)

    @property
    def name(self) -> str:
        return self.review.take.name


def _ranks(scores: Sequence[float | None]) -> list[int]:
    known = [-1.0 if score is None else score for score in scores]
    return [1 + sum(other > own for other in known) for own in known]


def _advantages(better: Contender, worse: Contender) -> list[str]:
    ours, theirs = ({f.issue: f for f in measure_faults(each.analysis)} for each in (better, worse))
    gaps = []
    for issue, fault in theirs.items():
        own = ours.get(issue)
        if (
            fault.severity != "polish"
            and (gap := fault.size - (own.size if own else 0)) >= _CLEAR_SIZE
        ):
            there = fault.evidence[0]
            here = (
                f"{own.evidence[0].value:g}" if own and own.scale == fault.scale else "none found"
            )
            gaps.append(
                (
                    1 + gap,
                    f"{HEADINGS[issue][0]} ({there.name}): {here} here, against {there.value:g} "
                    f"{there.unit} in {worse.name}.",
                )
            )
    able, other = (
        skills(each.analysis, list(found.values()))
        for each, found in ((better, ours), (worse, theirs))
    )
    gaps += [
        (able[name] - other[name], f"It {_SKILLS[name]} than {worse.name}.")
        for name in sorted(able.keys() & other.keys())
        if able[name] - other[name] >= _CLEAR_SKILL
    ]
    return [text for _, text in sorted(gaps, reverse=True)[:_MAX_REASONS]]


def _same_song(one: Contender, other: Contender) -> bool:
    short, long = sorted(
        (line_of(each.analysis) for each in (one, other)), key=lambda line: len(line.notes)
    )
    return (
        not MIN_NOTES <= len(long.notes) <= MAX_NOTES
        or match(short, Melody("", long.targets())).same_song
    )


def rank_by_measure(contenders: Sequence[Contender]) -> list[Placed]:
    """In the order given, each with its rank."""
    ranks = _ranks([each.review.score for each in contenders])
    order = sorted(range(len(contenders)), key=lambda n: (ranks[n], contenders[n].name))
    placed = {}
    for place, index in enumerate(order):
        own, review = contenders[index], contenders[index].review
        reasons, warnings = [], []
        for below in (contenders[n] for n in order[place + 1 : place + 2]):
            reasons += _advantages(own, below)
            if abs((review.score or 0) - (below.review.score or 0)) < _CLOSE_SCORE:
                warnings.append(f"It is too close to {below.name} to be sure of their order.")
        worst = next((each for each in review.diagnoses if each.severity != "polish"), None)
        reasons.append(f"Its main fault: {worst.text}" if worst else "No fault was found in it.")
        if review.score is None:
            warnings.append("Too little could be measured to score it, so it is put last.")
        if place and not _same_song(own, contenders[order[0]]):
            warnings.append(f"It does not sound like the same song as {contenders[order[0]].name}.")
        if own.analysis.hazards:
            warnings.append(
                "Its recording kept some things from being judged, which can flatter it."
            )
        placed[index] = Placed(
            take=review.take,
            model=DEFAULT_MODEL,
            rank=ranks[index],
            score=review.score,
            reasons=reasons,
            warnings=warnings,
        )
    return [placed[index] for index in range(len(contenders))]


def notice(spec: ModelSpec, lengths_s: Sequence[float]) -> str:
    """Said before any call is made."""
    if len(lengths_s) > MAX_ASKED_TAKES:
        raise CoachError(f"A language model ranks at most {MAX_ASKED_TAKES} takes at a time.")
    calls = len(lengths_s) * (len(lengths_s) - 1)
    heard_s = 2 * (len(lengths_s) - 1) * sum(min(each, paired_limit_s(spec)) for each in lengths_s)
    cost = cost_usd(spec, heard_s * spec.audio_tokens_per_s, 100 * calls, 500 * calls)
    where = (
        f" The audio will leave this machine for {spec.provider} ({spec.host}). {spec.privacy}"
        * spec.leaves_machine
    )
    price = f" Estimated cost: {dollars(cost)}." * spec.hosted
    return (
        f"{spec.name}: {calls} calls, each pair both ways round, on up to {paired_limit_s(spec):g} "
        f"seconds of each take.{where.rstrip()}{price}"
    )


def read_choice(text: str) -> int | None:
    """0 for A and 1 for B."""
    found = _ANSWER.search(text[:5000])
    return "AB".index(next(filter(None, found.groups()))) if found else None


def rank_by_listening(
    contenders: Sequence[Contender],
    spec: ModelSpec,
    key: str | None,
    cancel: threading.Event,
    progress: Callable[[str, float | None], None],
) -> list[Placed]:
    """A pair on which the model contradicts itself, or gives no answer, is a draw."""
    (spec, backend), asked = connect(spec, key), list(permutations(range(len(contenders)), 2))
    answers: dict[tuple[int, int], tuple[int | None, str]] = {}

    def ask(order: tuple[int, int]) -> None:
        a, b = (contenders[index].clip for index in order)
        assert a is not None and b is not None
        try:
            text = encodable(backend.ask(*pair(spec, a, b, _PROMPT), cancel).text)
            choice = read_choice(text)
        except UnreachedError:
            raise
        except ModelError as error:
            text, choice = str(error), None
        answers[order] = None if choice is None else order[choice], " ".join(text.split())[:300]
        progress(f"{len(answers)} of {len(asked)} comparisons", len(answers) / len(asked))

    with ThreadPoolExecutor(1 if spec.runs_here else 4) as pool:
        list(pool.map(ask, asked))
    if all(winner is None for winner, _ in answers.values()):
        raise ModelError(
            "The model named no better take.", tuple(text for _, text in answers.values())
        )
    wins = [0.0] * len(contenders)
    reasons: list[list[str]] = [[] for _ in contenders]
    warnings: list[list[str]] = [[] for _ in contenders]
    for both in combinations(range(len(contenders)), 2):
        winners = {answers[both][0], answers[both[::-1]][0]}
        for own, other in (both, both[::-1]):
            name = contenders[other].name
            if winners == {own}:
                wins[own] += 1
                reasons[own].append(
                    f"Better than {name} both ways round. With this take as A, it said: "
                    f"{answers[own, other][1]}"
                )
            elif winners == {other}:
                reasons[own].append(f"Worse than {name} both ways round.")
            else:
                wins[own] += 0.5
                what = (
                    "gave no clear answer"
                    if None in winners
                    else "contradicted itself when the order was swapped"
                )
                warnings[own].append(f"Against {name} the model {what}, so they draw.")
    scores = [each / (len(contenders) - 1) for each in wins]
    return [
        Placed(
            take=each.review.take,
            model=spec.id,
            rank=rank,
            score=score,
            reasons=sorted(why),
            warnings=sorted(doubts),
        )
        for each, rank, score, why, doubts in zip(
            contenders, _ranks(scores), scores, reasons, warnings, strict=True
        )
    ]
