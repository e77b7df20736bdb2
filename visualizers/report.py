"""One self-contained HTML file: the review, its timeline and its sound."""

import base64
import hashlib
import json
from html import escape

from coach.audio.silencing import silenced
from coach.audio.take import Take
from coach.schema import Excluded
from coach.wording.warnings import amount_of, talk_in
from visualizers import plain_review, shapes
from visualizers.playback import OtherMix, to_mp3
from visualizers.scripts import WEB, linked, review_style
from visualizers.view import View

PAGE_STYLE = """
:root { color-scheme: light dark; }
body { margin: 0 auto; padding: 1.5rem 1rem 3rem; max-width: 76rem;
  font-family: system-ui, sans-serif;
  color: #1b2030; background: #fff; --st-background-color: #fff; }
@media (prefers-color-scheme: dark) {
  body { color: #eceef4; background: #11141c; --st-background-color: #11141c; }
}
h1 { margin: 0 0 1rem; font-size: 1.3rem; }
"""


def _player(label: str, mp3: bytes) -> str:
    address = f"data:audio/mpeg;base64,{base64.b64encode(mp3).decode()}"
    return f'<p>{label}</p><audio controls aria-label="{label}" src="{address}"></audio>'


def with_talk_noted(view: View) -> View:
    """As a report has it, in which talk is silenced."""
    if not (talk := _talk(view)):
        return view
    note = f"About {amount_of(talk)}, is silenced in this file."
    return view | {"warnings": [*view["warnings"], note]}


def _talk(view: View) -> list[Excluded]:
    return talk_in(map(Excluded.model_validate, view["excluded"]))


def build_report(
    take: Take,
    view: View,
    other: OtherMix | None = None,
    *,
    keep_talk: bool = False,
    demonstration: bytes = b"",
) -> str:
    """`take` is the span that was reviewed; no sound outside it goes into the file."""
    talk, view = ([], view) if keep_talk else (_talk(view), with_talk_noted(view))
    players = _player("The take", to_mp3(silenced(take, talk)))
    if other:
        label = "With the music" if other.has_music else "Without the music"
        players += _player(label, to_mp3(silenced(other.take, talk)))
    if demonstration:
        players += _player("The demonstration", demonstration)
    code = linked(WEB / "report.js")
    digest = base64.b64encode(hashlib.sha256(code.encode()).digest()).decode()
    policy = (
        f"default-src 'none'; script-src 'sha256-{digest}'; style-src 'unsafe-inline'; media-src "
        "blob: data:"
    )
    view = view | {"other_has_music": other and other.has_music}
    shapes.check(shapes.ReportView, view)
    # With every "<" escaped, no text can close the element that holds it.
    data = json.dumps(view).replace("<", "\\u003c")
    return f"""<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="{policy}">
<title>Vocal Coach: {escape(take.name)}</title>
<style>{PAGE_STYLE}{plain_review.STYLE}{review_style()}</style>
</head>
<body>
<h1>Vocal Coach review</h1>
<main id="review"><div id="plain">{plain_review.plain_review(view, players)}</div></main>
<script id="view" type="application/json">{data}</script>
<script>{code}</script>
</body>
</html>
"""
