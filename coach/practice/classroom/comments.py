"""What a teacher has written to any student, ready to be said to another."""

import re
from collections import Counter
from contextlib import suppress
from typing import NamedTuple

from coach.practice.classroom.edits import Card, Edits
from coach.practice.classroom.names import unnumbered
from coach.practice.journal.store import Journal
from coach.schema import Review

_LATEST = 300  # heuristic: takes, which is a term's
_OFFERED = 40  # heuristic: of each kind, as many as a list can show


class Comments(NamedTuple):
    """The most used first."""

    cards: list[Card]
    lines: list[str]  # of her notes


def comments_for(journal: Journal, take: str, student: str) -> Comments:
    """From every other take. Where she used its student's name, this one's stands."""
    query = f"""SELECT singer, json_extract(edits, '$.edits') FROM filed
        WHERE take != ? AND json_valid(edits) ORDER BY rowid DESC LIMIT {_LATEST}"""
    cards, lines = Counter[tuple[str, ...]](), Counter[str]()
    for singer, text in journal.select(query, take):
        with suppress(ValueError):
            edits, names = Edits.model_validate_json(text or "{}"), (str(singer), student)
            lines.update(_to(e.strip(), *names) for e in edits.note.splitlines() if e.strip())
            for card in edits.written.values():
                words = (_to(each, *names) for each in (card.heading, card.text, card.exercise))
                cards["" if card.is_added else card.key, *words] += 1
    return Comments(
        [
            Card(key=key, heading=heading, text=text, exercise=exercise)
            for (key, heading, text, exercise), _ in cards.most_common(_OFFERED)
        ],
        [line for line, _ in lines.most_common(_OFFERED)],
    )


def reusing(edits: Edits, review: Review, comment: Card) -> Edits:
    """It rewords this take's card on the same issue, which keeps its moments, or else is added."""
    words = comment.model_dump(include={"heading", "text", "exercise"})
    if any(card.model_dump(include=set(words)) == words for card in edits.cards(review)):
        return edits
    same = next((card for card in edits.every_card(review) if card.key == comment.key), None)
    card = (same or Card(key=edits.new_key(), heading="", text="")).model_copy(update=words)
    return edits.unwriting(card.key).writing(card).rejecting(card.key, False)


def _to(text: str, was: str, student: str) -> str:
    old, new = (unnumbered(each).split() or [""] for each in (was, student))
    names = {old[0]: new[0], " ".join(old): " ".join(new)}
    pattern = "|".join(map(re.escape, reversed(names)))
    return re.sub(rf"\b(?:{pattern})\b", lambda found: names[found[0]], text) if old[0] else text
