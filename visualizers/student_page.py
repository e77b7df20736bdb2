"""A review as its teacher finished it, for the student alone and with no research in it."""

from dataclasses import replace

from coach.audio.take import Take
from coach.practice.classroom.edits import Card
from coach.practice.classroom.table import Row
from visualizers.playback import OtherMix
from visualizers.report import build_report
from visualizers.view import Tracks, View, build_view

_LEFT_OUT = ("scorecard", "made_by", "model", "versions", "raw_replies", "usage", "spent", "top3")
_NO_DETAIL: View = {"evidence": [], "confidence": None}


def student_view(tracks: Tracks, row: Row, title: str, *, has_demonstration: bool = False) -> View:
    assert row.review
    view, cards = build_view(tracks, row.review), row.edits.cards(row.review)
    ours = {each["issue"] or each["id"]: each for each in view["cards"]}
    view = {name: value for name, value in view.items() if name not in _LEFT_OUT} | {
        "take": view["take"] | {"name": _title(row, title)},
        "cards": [(_hers(card) if card.hers else ours[card.key]) | _NO_DETAIL for card in cards],
        "slots": len(cards),
        "teacher_note": row.edits.note,
    }
    if has_demonstration:
        view["demonstrated"] = [each and each.model_dump() for each in row.sheet.demonstrated]
    if view["melody"]:  # its file may be named after the student who sang it best
        view["melody"]["title"] = "Against the melody"
    # Neither the verdict nor an area's line may say again what she struck out or put otherwise.
    overruled = {key for key in ours if key in row.edits.rejected or key in row.edits.written}
    if overruled or [card.key for card in cards[:1]] != list(ours)[:1]:
        view["verdict"] = None
    for category in {ours[key]["category"] for key in overruled} & view["areas"].keys():
        view["areas"][category]["text"] = ""
    return view


def _hers(card: Card) -> View:
    shown = card.model_dump(mode="json", exclude={"key", "hers"})
    return shown | {"id": card.key, "issue": None, "plain": card.text, "by_teacher": True}


def _title(row: Row, title: str) -> str:
    return " · ".join(filter(None, (row.student, row.sheet.title or title)))


def student_page(
    take: Take,
    tracks: Tracks,
    row: Row,
    title: str = "",
    other: OtherMix | None = None,
    demonstration: bytes = b"",
) -> str:
    """The demonstration is an MP3."""
    named = replace(take, name=_title(row, title))
    view = student_view(tracks, row, title, has_demonstration=bool(demonstration))
    return build_report(named, view, other, demonstration=demonstration)
