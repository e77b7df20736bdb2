from streamlit.testing.v1 import AppTest

from coach.reference.reading import tunes
from examples.voice import sing
from tests.pages import said, upload
from tests.support import changed, performed, take_of
from visualizers.playback import to_flac

SUNG = performed(tunes()["amazing-grace"], shift=-12)[:16]


def test_takes_are_added_in_turn_and_the_best_comes_first():
    def add(name, notes):
        upload(page, "Audio or video file", name, to_flac(take_of(sing(notes))))

    code = "from app.pages.compare.page import show; show()"
    page = AppTest.from_string(code, default_timeout=90).run()
    page.segmented_control(key="comparing").select("Takes").run()
    assert page.info[0].value == "Add the first take."
    add("flat.flac", changed(SUNG, [4], midi=SUNG[4].midi - 0.5))
    assert page.info[0].value == "Add another take."
    add("again.flac", SUNG)
    best, _, _ = said(page).partition("flat.flac (score")
    assert "again.flac (score" in best and "Flat notes" in best and "flat.flac (score" in said(page)
