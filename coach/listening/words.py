"""The words that a speech recogniser hears in the singing: Whisper, through transformers."""

import os
import threading
from functools import lru_cache
from itertools import groupby
from typing import Any

import soxr

from coach.audio.take import RATE_HZ, Take, export_gain
from coach.errors import CoachError
from coach.listening.analysis import Analysis
from coach.schema import Word

MODEL_VARIABLE = "VOCAL_COACH_WHISPER"
_MODEL = "openai/whisper-small"  # smaller ones lose far more sung words
_WHISPER_HZ = 16_000
_MAX_PIECE_S = 24.0  # heuristic: well inside the 30 s that Whisper hears
_MAX_PAUSE_S = 2.0  # heuristic: a longer one starts a new piece
_MARGIN_S = 0.25  # heuristic: keeps a first or last consonant
_TOKENS_PER_S = 8  # more than anyone sings, and stops a model that has begun to loop

_turn = threading.Lock()


def whisper_model() -> str:
    return os.environ.get(MODEL_VARIABLE) or _MODEL


@lru_cache(maxsize=1)
def _recogniser(model: str) -> Any:
    import transformers

    transformers.utils.logging.set_verbosity_error()
    transformers.utils.logging.disable_progress_bar()
    return transformers.pipeline("automatic-speech-recognition", model=model)


def worded_pieces(analysis: Analysis) -> list[tuple[float, float]]:
    """Only phrases with words: Whisper invents some for silence, humming and vowels."""
    pieces, time_s = [], analysis.frames.time_s
    for worded, own in groupby(analysis.phrases, lambda p: analysis.has_words(p.first, p.stop)):
        if worded:
            pieces += in_pieces([(time_s(each.first), time_s(each.stop)) for each in own])
    return pieces


def in_pieces(spans_s: list[tuple[float, float]]) -> list[tuple[float, float]]:
    """Joined and cut to a length that Whisper hears well."""
    pieces: list[tuple[float, float]] = []
    for start_s, end_s in spans_s:
        if (
            pieces
            and start_s - pieces[-1][1] < _MAX_PAUSE_S
            and end_s - pieces[-1][0] < _MAX_PIECE_S
        ):
            start_s = pieces.pop()[0]
        while end_s - start_s > _MAX_PIECE_S + 4:
            pieces.append((start_s, start_s := start_s + _MAX_PIECE_S))
        pieces.append((start_s, end_s))
    return pieces


def hear_words(
    take: Take, pieces: list[tuple[float, float]], language: str | None, source: str
) -> list[Word]:
    """Whisper is never shown the lyrics, which it would only repeat."""
    words = []
    for start_s, end_s in pieces:
        piece = take.span(max(start_s - _MARGIN_S, 0), end_s + _MARGIN_S)
        samples = soxr.resample(piece.samples * export_gain(piece.samples), RATE_HZ, _WHISPER_HZ)
        options = {"max_new_tokens": 16 + round(_TOKENS_PER_S * (end_s - start_s)), "num_beams": 1}
        try:
            with _turn:
                heard = _recogniser(source)(
                    samples,
                    return_timestamps="word",
                    generate_kwargs=options | {"task": "transcribe", "language": language},
                )
        except Exception as error:  # torch and the hub raise too many kinds to list
            cause = (str(error).strip().splitlines() or [type(error).__name__])[0]
            raise CoachError(f"{whisper_model()} could not run: {cause}") from None
        for chunk in heard["chunks"]:
            from_s, to_s = (
                min(piece.start_s + (at or 0), piece.end_s) for at in chunk["timestamp"]
            )
            words.append(
                Word(text=chunk["text"], heard=True, start_s=from_s, end_s=max(to_s, from_s))
            )
    return words
