"""Lyrics, and which of their words came across."""

import re
import unicodedata
from collections.abc import Callable
from difflib import SequenceMatcher
from functools import lru_cache

import numpy as np

from coach.errors import CoachError
from coach.reference.lyric_sheets import languages
from coach.reference.translations import ENGLISH, MAX_VERSIONS
from coach.schema import Word

MAX_WORDS = 3000  # heuristic: bounds the time that matching takes
MAX_BYTES = 200_000  # heuristic: that many words in any encoding, with markup
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff\u0e00-\u0e7f"  # scripts that are compared sign by sign
_WORD = re.compile(rf"[{_UNSPACED}]|[^\s{_UNSPACED},;.!?:/|\u2013\u2014-]+")
_ALIKE = 0.75  # of the letters
_HIT = 2.0  # heuristic: the gain for a word that was heard as written
_SWAP = -0.25  # heuristic: sung words are often misheard, so this is cheap
_GAP = -0.5  # heuristic: a word missed or added
_MIN_HITS = 3  # heuristic: fewer words could match by chance
_WORD_S = 0.4  # heuristic: a usual sung word


def _key(word: str) -> str:
    letters = unicodedata.normalize("NFKD", word.casefold())
    return "".join(char for char in letters if char.isalnum())


def words_in(sung: str) -> list[str]:
    return [word.strip('"“”()') for word in _WORD.findall(sung) if _key(word)]


def lyric_words(text: str) -> list[str]:
    """In the first language, if they come with a translation."""
    return words_by_language(text)[0]


def words_by_language(text: str) -> list[list[str]]:
    found = [words_in(sheet) for sheet in languages(text[:MAX_BYTES])[:MAX_VERSIONS]]
    if not 0 < (count := max(map(len, found))) <= MAX_WORDS:
        raise CoachError(f"Lyrics must hold from 1 to {MAX_WORDS:,} words; these hold {count:,}.")
    return list(filter(None, found))


def sung_language(written: list[list[str]], hear: Callable[[str | None], list[Word]]) -> list[str]:
    """Only the singing tells the words from their translation.

    Whisper is left to choose its language: told the wrong one, it would translate.
    """
    if len(written) == 1:
        return written[0]
    heard = [_key(piece) for word in hear(None) for piece in _WORD.findall(word.text)]
    return max(written, key=lambda words: len(_pairs([_key(word) for word in words], heard)))


def language_of(words: list[str]) -> str | None:
    """Whisper often takes sung English for another language. It may choose among the rest."""
    return "en" if len({_key(word) for word in words} & ENGLISH) >= 2 else None


@lru_cache(maxsize=50_000)
def _alike(one: str, other: str) -> bool:
    close = one[:1] == other[:1] or one[-2:] == other[-2:]
    return one == other or (close and SequenceMatcher(None, one, other).ratio() >= _ALIKE)


def _pairs(written: list[str], heard: list[str]) -> list[tuple[int, int]]:
    """The best local alignment (Smith and Waterman), so that one verse of many can be sung."""
    steps, rows = np.arange(len(heard) + 1) * _GAP, [np.zeros(len(heard) + 1, np.float32)]
    for word in written:
        gains = np.array([_HIT if _alike(word, each) else _SWAP for each in heard])
        row = np.r_[0, np.maximum(np.maximum(rows[-1][:-1] + gains, rows[-1][1:] + _GAP), 0)]
        rows.append((np.maximum.accumulate(row - steps) + steps).astype(np.float32))
    at = int(np.argmax([row.max() for row in rows]))
    to, pairs = int(rows[at].argmax()), []
    while at and to and rows[at][to] > 0:
        hit = _alike(written[at - 1], heard[to - 1])
        if rows[at][to] == rows[at - 1][to - 1] + (_HIT if hit else _SWAP):
            at, to = at - 1, to - 1
            pairs += [(at, to)] * hit
        elif rows[at][to] == rows[at - 1][to] + _GAP:
            at -= 1
        else:
            to -= 1
    return pairs[::-1]


def _joined(heard: list[tuple[str, Word]], written: list[str]) -> list[tuple[str, Word]]:
    """Two words heard where the lyrics have one: "well known" is "well-known"."""
    known, joined = set(written), heard[:1]
    for key, word in heard[1:]:
        before, first = joined[-1]
        if before + key in known and not {before, key} <= known:
            joined[-1] = before + key, first.model_copy(update={"end_s": word.end_s})
        else:
            joined.append((key, word))
    return joined


def place_words(
    words: list[str], recognised: list[Word], start_s: float, end_s: float
) -> dict[int, Word]:
    """The part of the lyrics that was sung between these times, by each word's place in `words`.

    Empty if it cannot be found.
    """
    heard = [
        (_key(piece), word)
        for word in recognised
        for piece in _WORD.findall(word.text)
        if _key(piece)
    ]
    heard = _joined(heard, written := [_key(word) for word in words])
    pairs = _pairs(written, [key for key, _ in heard])
    if len({heard[to][0] for _, to in pairs}) < min(_MIN_HITS, len(set(words))):
        return {}
    spans = {at: (heard[to][1].start_s, heard[to][1].end_s) for at, to in pairs}
    first, last = pairs[0][0], pairs[-1][0]
    # Singing before the first word heard, or after the last, had words too.
    pace_s = max((spans[last][1] - spans[first][0]) / (last - first + 1), _WORD_S / 2)
    n_before = min(first, max(pairs[0][1], int((spans[first][0] - start_s) / pace_s)))
    n_after = min(
        len(words) - 1 - last,
        max(len(heard) - 1 - pairs[-1][1], int((end_s - spans[last][1]) / pace_s)),
    )
    knots = {first - n_before: start_s, last + n_after + 1: end_s}
    knots |= {at + 1: span[1] for at, span in spans.items()} | {
        at: span[0] for at, span in spans.items()
    }
    places = sorted(knots)
    times_s = np.maximum.accumulate([knots[place] for place in places])
    placed = {}
    for at in range(first - n_before, last + n_after + 1):
        from_s, to_s = spans.get(at) or np.interp([at, at + 1], places, times_s).tolist()
        placed[at] = Word(
            text=words[at],
            heard=at in spans,
            start_s=round(max(from_s, 0), 2),
            end_s=round(max(to_s, from_s + 0.1), 2),
        )
    return placed
