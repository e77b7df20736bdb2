import base64
import json
import re
from html.parser import HTMLParser

import pytest

from coach.audio.decoding import decode_take
from coach.audio.take import RATE_HZ
from coach.coaches import get_coach
from coach.coaches.built_in import BuiltInCoach
from coach.pipeline import Request, run
from coach.practice.classroom.edits import Edits
from coach.practice.classroom.table import Row
from coach.reference.performance import listen
from coach.reference.reading import tunes
from coach.reference.song import Song
from examples.takes import EXAMPLES
from examples.voice import Sung, sing
from tests.support import review_by, take_of
from tests.talk import loudness, talk_between_songs
from visualizers.playback import OtherMix
from visualizers.report import build_report
from visualizers.student_page import student_page
from visualizers.view import build_tracks, build_view


class Preview(HTMLParser):
    """What is left to read and play where no script runs, and `noscript` is dropped too."""

    def __init__(self, page):
        super().__init__()
        self.text, self.sounds, self.tags, self.hidden = "", [], set(), False
        self.feed(page)

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        self.hidden |= tag in ("script", "style", "noscript")
        if tag == "audio" and "controls" in (given := dict(attrs)):
            mp3 = base64.b64decode(given["src"].removeprefix("data:audio/mpeg;base64,"))
            self.sounds.append(decode_take(mp3, "sound"))

    def handle_endtag(self, tag):
        self.hidden &= tag not in ("script", "style", "noscript")

    def handle_data(self, data):
        self.text += "" if self.hidden else data


def sentences(value):
    """Every string of several words in a view."""
    if isinstance(value, dict | list | tuple):
        inner = value.values() if isinstance(value, dict) else value
        return {found for each in inner for found in sentences(each)}
    return {value} if isinstance(value, str) and value.count(" ") >= 3 else set()


@pytest.fixture(scope="module")
def span():
    take = EXAMPLES[0].take().span(5, 15)
    heard = listen(take)
    return take, build_tracks(take, heard), review_by(BuiltInCoach(), take, heard)


def test_the_report_holds_the_span_alone_and_names_no_address(span):
    page = build_report(span[0], build_view(*span[1:]))
    (sound,) = (preview := Preview(page)).sounds
    assert sound.end_s == pytest.approx(10, abs=0.1)
    assert "starts at 0:05" in preview.text and "silenced" not in preview.text
    assert json.loads(re.search('<script id="view".*?>(.*?)</', page)[1])["tracks"]["start_s"] == 5
    assert not re.search("https?://", page)


@pytest.mark.parametrize("model", ["acoustic", "gemini-3-flash-preview"])
def test_every_sentence_shows_without_a_script(model):
    melody = tunes()["five-note-scale"]
    notes = [Sung(n.midi - (i == 4), n.end_s - n.start_s) for i, n in enumerate(melody.notes)]
    result = run(Request(take := take_of(sing(notes)), get_coach(model), Song(melody)))
    view = build_view(build_tracks(take, result.performance), result.review, model)
    text = Preview(build_report(take, view)).text
    view["melody"]["notes"] = [note for note in view["melody"]["notes"] if note["faults"]]
    for card in view["cards"]:  # with a script too, a check shows only its mark and its text
        card["check"] = card["check"] and card["check"]["text"]
    assert len(sentences(view)) > 10
    assert [each for each in sentences(view) if each not in text] == []


def test_a_students_page_shows_the_teachers_note_as_text_without_a_script(span):
    take, tracks, review = span
    note = "Lovely.\n<img src=x> </div><script>Open the vowel & go on."
    row = Row("Ann <i>", "a.wav", review=review, edits=Edits(note=note))
    preview = Preview(student_page(take, tracks, row, "Week one"))
    assert note in preview.text and "Ann <i> · Week one" in preview.text
    assert len(preview.sounds) == 1 and not preview.tags & {"img", "i"}


@pytest.mark.parametrize(
    ("model", "keep_talk"),
    [("acoustic", False), ("gemini-3-flash-preview", False), ("acoustic", True)],
)
def test_talk_is_silenced_in_both_mixes_on_the_same_clock(singing, model, keep_talk):
    take, heard, talk_s = talk_between_songs(singing)
    view = build_view(build_tracks(take, heard), review_by(get_coach(model), take, heard))
    preview = Preview(build_report(take, view, OtherMix(take, True), keep_talk=keep_talk))
    assert ("is silenced in this file" in preview.text) != keep_talk
    assert len(preview.sounds) == 2
    for sound in preview.sounds:
        assert sound.end_s == pytest.approx(take.end_s, abs=0.1)
        assert (loudness(sound.samples, RATE_HZ, talk_s) < 0.05) != keep_talk
        assert loudness(sound.samples, RATE_HZ, (talk_s[1] + 1, take.end_s)) > 0.8
