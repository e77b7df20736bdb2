"""One self-contained HTML file: the review, its timeline and its sound."""

import base64
import hashlib
import json
from html import escape

from coach.audio.take import Take
from visualizers.playback import OtherMix, to_mp3
from visualizers.view import View, script, style

_START = """
const view = JSON.parse(document.getElementById("view").textContent);
const [source, other] = ["sound", "other"].map((id) => {
  const sound = unpack(document.getElementById(id).textContent);
  const url = URL.createObjectURL(new Blob([sound], {type: "audio/mpeg"}));
  return {url: () => url, offset_s: view.tracks.start_s};
});
if (view.other_has_music != null) source.other = {...other, has_music: view.other_has_music};
mountReview(document.getElementById("review"), view, source);
"""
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


def build_report(take: Take, view: View, other: OtherMix | None = None) -> str:
    """`take` is the span that was reviewed; no sound outside it goes into the file."""
    code = script(last="review.js") + _START
    digest = base64.b64encode(hashlib.sha256(code.encode()).digest()).decode()
    policy = (
        f"default-src 'none'; script-src 'sha256-{digest}'; style-src 'unsafe-inline'; media-src "
        "blob:"
    )
    # With every "<" escaped, no text can close the element that holds it.
    data = json.dumps(view | {"other_has_music": other and other.has_music}).replace("<", "\\u003c")
    sounds = [to_mp3(take), to_mp3(other.take) if other else b""]
    sound, other_sound = (base64.b64encode(each).decode() for each in sounds)
    # A mail program's preview runs no script, and still shows the words.
    items = "".join(
        f"<li><b>{escape(card['heading'])}.</b> {escape(card['text'])}"
        f"<p>{escape(card['exercise'] or '')}</p></li>"
        for card in view["cards"]
    )
    return f"""<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="{policy}">
<title>Vocal Coach: {escape(take.name)}</title>
<style>{PAGE_STYLE}{style()}</style>
</head>
<body>
<h1>Vocal Coach review</h1>
<main id="review"></main>
<noscript><p>Open this file in a browser to hear the take.</p><ol>{items}</ol></noscript>
<script id="view" type="application/json">{data}</script>
<script id="sound" type="text/plain">{sound}</script>
<script id="other" type="text/plain">{other_sound}</script>
<script>{code}</script>
</body>
</html>
"""
