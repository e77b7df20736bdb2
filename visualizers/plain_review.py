"""A review's words and sound as plain HTML, since Quick Look and mail previews run no script."""

from collections.abc import Iterable
from html import escape

from coach.notation import clock, span_label
from coach.taxonomy import Category
from visualizers.view import View

STYLE = """
#plain { max-width: 44rem; line-height: 1.45; overflow-wrap: anywhere; }
#plain :is(p, pre) { white-space: pre-wrap; }
#plain h2 { margin: 1.6rem 0 0.4rem; font-size: 1.15rem; }
#plain h3 { margin: 1.2rem 0 0.2rem; font-size: 1rem; }
#plain p { margin: 0.4rem 0; }
#plain audio { width: 100%; }
"""
# As in web/cards.js.
_SEVERITIES = {"major": "Big", "minor": "Small", "polish": "Optional"}
_MARKS = {
    "agrees": "Our measurement agrees",
    "differs": "Our measurement differs",
    "not_measured": "Not measured",
}


def plain_review(view: View, players: str) -> str:
    """`players` is HTML. Everything in `view` stays text."""
    start_s, melody = view["tracks"]["start_s"], view["melody"] or {}
    late = f"The sound starts at {clock(start_s)} of the take; times below are the take's own."
    lines = (f"{clock(p['start_s'])} {p['words']}" for p in view["phrases"] if p["words"])
    off = (f"{clock(n['start_s'])} {n['label']}" for n in melody.get("notes", ()) if n["faults"])
    about = [None if view.get("model") == "acoustic" else view.get("model"), view["preferences"]]
    parts = [
        _tag("h2", view["take"]["name"]),
        _tag("p", " · ".join(filter(None, [*about, view.get("spent")]))),
        players,
        _tag("p", late if start_s >= 1 else ""),
        _section("From your teacher", _tag("p", view.get("teacher_note"))),
        _section("In short", _tag("p", view["verdict"])),
        _section("Notes", _paragraphs(view["warnings"])),
        _section("What to work on", *map(_card, view["cards"], range(1, len(view["cards"]) + 1))),
        _section("What you do well", *(_item(_area(s["category"]), s) for s in view["strengths"])),
        _section(melody.get("title", ""), _paragraphs(map(melody.get, ("headline", "detail")))),
        _section("Note by note", _paragraphs(off)),
        _section("Score", _tag("p", "" if melody else _score(view["score"]))),
        _areas(view),
        _section("Line by line", _paragraphs(lines)),
        _section("How far to trust this coach", *map(_trust, view.get("scorecard") or ())),
        _section("Raw reply", *(_tag("pre", reply) for reply in view.get("raw_replies", ()))),
        _section("Look after your voice", _paragraphs(view["cautions"])),
        _paragraphs([view["caveat"], view.get("made_by")]),
        _tag("p", "Open this file in a browser for the pitch chart, and to play each moment."),
    ]
    return "\n".join(filter(None, parts))


def _tag(name: str, text: str | None) -> str:
    return f"<{name}>{escape(text)}</{name}>" if text else ""


def _paragraphs(texts: Iterable[str | None]) -> str:
    return "".join(_tag("p", text) for text in texts)


def _section(title: str, *html: str) -> str:
    return _tag("h2", title) + "".join(html) if any(html) else ""


def _area(category: str | None) -> str:
    return Category(category).area if category else "Other"


def _score(score: float | None) -> str:
    about = "For comparing your own recordings; not a grade."
    return "" if score is None else f"{score:.1f} out of 5. {about}"


def _card(card: View, number: int) -> str:
    kind = ("from your teacher" * card.get("by_teacher", False), _SEVERITIES.get(card["severity"]))
    label = ", ".join(filter(None, kind))
    return _item(f"{number}. {card['heading']}" + f" ({label})" * bool(label), card)


def _item(title: str, item: View) -> str:
    plain, check, exercise = item.get("plain"), item.get("check"), item.get("exercise")
    spans = ", ".join(span_label(each["start_s"], each["end_s"]) for each in item["regions"])
    numbers = [f"{e['name']}: {e['value']:g} {e['unit']}" for e in item.get("evidence", ())]
    measured = [item["text"]] if plain and plain != item["text"] else []
    detail = " ".join([*measured, "; ".join(each.removesuffix(" count") for each in numbers)])
    return _tag("h3", title) + _paragraphs(
        [
            plain or item["text"],
            spans and f"Hear it at {spans}.",
            check and f"{_MARKS[check['mark']]}. {check['text']}",
            exercise and f"Try this. {exercise}",
            detail.strip() and f"The numbers. {detail.strip()}",
        ]
    )


def _areas(view: View) -> str:
    """A language model, or an older release, gave no ratings but only an order."""
    if not view["areas"]:
        return _section("Needs most work", _tag("p", ", ".join(map(_area, view.get("top3", ())))))
    rows = (
        f"{_area(category)}: {'not judged' if rating is None else f'{rating:.1f}'}. {area['text']}"
        for category, area in view["areas"].items()
        for rating in [area["rating"]]
    )
    return _section("Area by area, out of 5", _paragraphs(rows))


def _trust(section: View) -> str:
    lines = (
        f"{e['title']}: {e['shown']} · {e['beside']}. {e['meaning']}" for e in section["lines"]
    )
    return _tag("h3", section["title"]) + _paragraphs([*lines, *section["notes"]])
