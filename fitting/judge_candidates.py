"""Could a sentence model judge claims better than matching categories does?

python -m fitting.judge_candidates [data.js]     needs the `local` extra; downloads 1.2 GB

The protocol, fixed before any result was seen:

- The data are the official verdicts on the demo's replies that hold claims: hit against not hit.
- A model scores each pair of a trainer's claim and a diagnosis. A claim gets its best pair's
  score: among all pairs, and as a second candidate among those that share a category.
- Its one threshold is the one with the best kappa on the other recordings, each recording being
  left out in turn. The left-out verdicts are pooled.
- A candidate replaces categories only with a kappa of 0.5, and 0.1 more than theirs.

Categories read from the claim's own words were added after a first run on three recordings. The
fourth, N20EMv2, then unseen, decided between them and the paragraph's labels.
"""

import time
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
from numpy.typing import NDArray

from benchmark_bridge.embedding import MODEL, get_embedder
from benchmark_bridge.judges.offline import category
from coach.coaches import claims
from coach.issues import CATEGORY_OF
from fitting.judge import Case, Flags, cases, kappa, named_demo

Floats = NDArray[np.float64]
Pairs = Sequence[tuple[str, str]]

_PAIR_MODELS = {
    "cross-encoder/stsb-distilroberta-base": "6b71347df6e2b34246b53e06d6bce70ef67de368",
    "cross-encoder/stsb-roberta-base": "d576534b67143e2c70ee9966d7fdbf5835728d13",
    "cross-encoder/nli-MiniLM2-L6-H768": "b95119ce93d3e065de6214e38cd4a97b0f2f2c6d",
}
_BATCH = 16  # heuristic: little padding


def _by_own_words(case: Case) -> bool:
    text, labels = case.issue.text, case.issue.categories
    named = [*claims.categories_of(text), *(CATEGORY_OF[i] for i in claims.issues_of(text))]
    topics = named or (labels if len(labels) == 1 else ())
    return any(category(claim) in topics for claim in case.said)


def _cosines(pairs: Pairs) -> list[float]:
    texts = sorted({text for pair in pairs for text in pair})
    vector = dict(zip(texts, get_embedder()(texts), strict=True))
    return [float(vector[one] @ vector[other]) for one, other in pairs]


def _pair_scores(name: str, pairs: Pairs) -> list[float]:
    """Likeness, or the chance that the trainer's claim entails the diagnosis."""
    import torch
    from transformers import AutoModelForSequenceClassification, AutoTokenizer

    tokenizer = AutoTokenizer.from_pretrained(name, revision=_PAIR_MODELS[name])
    model = AutoModelForSequenceClassification.from_pretrained(name, revision=_PAIR_MODELS[name])
    entails, scores = model.config.label2id.get("entailment"), []
    for first in range(0, len(pairs), _BATCH):
        theirs, ours = map(list, zip(*pairs[first : first + _BATCH], strict=True))
        with torch.inference_mode():
            logits = model(**tokenizer(theirs, ours, padding=True, return_tensors="pt")).logits
        scores += (logits[:, 0] if entails is None else logits.softmax(1)[:, entails]).tolist()
    return scores


def _held_out(scores: Floats, official: Flags, recordings: NDArray[np.str_]) -> Flags:
    hits = np.zeros(len(scores), bool)
    for out in (recordings == name for name in np.unique(recordings)):
        levels = np.unique(scores[~out & np.isfinite(scores)])
        fits = [kappa(official[~out], scores[~out] >= level) for level in levels]
        hits[out] = scores[out] >= levels[np.argmax(fits)]
    return hits


def main() -> None:
    every = cases(named_demo())
    official = np.array([case.official for case in every])
    recordings = np.array([case.issue.recording_id for case in every])
    distinct = {(case.issue.text, claim.text) for case in every for claim in case.said}
    pairs = sorted(distinct, key=lambda pair: (len("".join(pair)), pair))

    def report(name: str, ours: Flags) -> None:
        folds = [recordings == each for each in np.unique(recordings)]
        each = ", ".join(f"{kappa(official[fold], ours[fold]):.2f}" for fold in folds)
        agreed = f"{(official == ours).sum()}/{len(ours)}"
        print(f"{name}: {agreed}, kappa {kappa(official, ours):.2f} ({each})", flush=True)

    print("In brackets:", *np.unique(recordings))
    report("categories of the paragraph", np.array([case.ours for case in every]))
    report("categories in the claim's words", np.array([_by_own_words(case) for case in every]))
    scorers: dict[str, Callable[[Pairs], list[float]]] = {MODEL: _cosines}
    for name, scorer in (scorers | {n: partial(_pair_scores, n) for n in _PAIR_MODELS}).items():
        score = dict(zip(pairs, scorer(pairs), strict=True))
        for within in (False, True):
            best = [
                max(
                    (
                        score[c.issue.text, d.text]
                        for d in c.said
                        if not within or category(d) in c.issue.categories
                    ),
                    default=-np.inf,
                )
                for c in every
            ]
            ours = _held_out(np.array(best), official, recordings)
            report(name + ", within a category" * within, ours)
    print(f"{time.process_time():.0f} s of processor time")


if __name__ == "__main__":
    main()
