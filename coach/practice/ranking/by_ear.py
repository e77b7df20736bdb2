"""Takes ranked by a language model, which hears each pair both ways round."""

import re
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import combinations, permutations

import numpy as np
import soxr

from coach.audio.take import RATE_HZ, Samples, export_gain
from coach.coaches.catalogue import ModelSpec
from coach.coaches.connection import connect, pair, paired_limit_s
from coach.coaches.draft import encodable
from coach.coaches.windows import cost_usd, dollars
from coach.errors import CoachError, FailedCallError, ModelError, UnreachedError
from coach.pipeline import Result
from coach.practice.ranking.by_measure import Placed, ranks_of

MAX_ASKED_TAKES = 6  # that is 30 calls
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


def _clip(result: Result, spec: ModelSpec) -> Samples:
    heard = result.performance
    start_s = max(heard.frames.time_s(heard.phrases[0].first) - 0.5, heard.start_s)
    samples = heard.take().span(start_s, start_s + paired_limit_s(spec)).samples
    return np.asarray(soxr.resample(samples * export_gain(samples), RATE_HZ, spec.rate_hz))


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
    contenders: Sequence[Result],
    spec: ModelSpec,
    key: str | None,
    cancel: threading.Event,
    progress: Callable[[str, float | None], None],
) -> list[Placed]:
    """A pair on which the model contradicts itself, or gives no answer, is a draw.

    One whose call failed is left out.
    """
    (spec, backend), asked = connect(spec, key), list(permutations(range(len(contenders)), 2))
    clips = [_clip(each, spec) for each in contenders]
    answers: dict[tuple[int, int], tuple[int | None, str]] = {}
    failed: dict[frozenset[int], str] = {}

    def ask(order: tuple[int, int]) -> None:
        a, b = (clips[index] for index in order)
        try:
            text = encodable(backend.ask(*pair(spec, a, b, _PROMPT), cancel).text)
            choice = read_choice(text)
        except UnreachedError:
            raise
        except FailedCallError as error:
            text, choice = failed.setdefault(frozenset(order), str(error)), None
        answers[order] = None if choice is None else order[choice], " ".join(text.split())[:300]
        progress(f"{len(answers)} of {len(asked)} comparisons", len(answers) / len(asked))

    with ThreadPoolExecutor(1 if spec.runs_here else 4) as pool:
        list(pool.map(ask, asked))
    everyone = range(len(contenders))
    played = [len(everyone) - 1 - sum(own in both for both in failed) for own in everyone]
    if not all(played):
        raise FailedCallError(f"Too many calls failed for a ranking. {next(iter(failed.values()))}")
    if all(winner is None for winner, _ in answers.values()):
        raise ModelError(
            "The model named no better take.", tuple(text for _, text in answers.values())
        )
    wins = [0.0] * len(contenders)
    reasons: list[list[str]] = [[] for _ in contenders]
    warnings: list[list[str]] = [[] for _ in contenders]
    for both in combinations(everyone, 2):
        winners = {answers[both][0], answers[both[::-1]][0]}
        for own, other in (both, both[::-1]):
            name = contenders[other].review.take.name
            if cause := failed.get(frozenset(both)):
                warnings[own].append(f"Against {name} a call failed, so it is left out. {cause}")
            elif winners == {own}:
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
    scores = [won / games for won, games in zip(wins, played, strict=True)]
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
            contenders, ranks_of(scores), scores, reasons, warnings, strict=True
        )
    ]
