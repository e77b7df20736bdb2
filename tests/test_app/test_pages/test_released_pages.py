from streamlit.testing.v1 import AppTest

from app.server.menu import MENU
from tests.pages import review_shown, upload
from tests.released import copy_release, read_json, releases_with

TITLES = {
    "coach": "Vocal Coach",
    "ear-test": "Ear test",
    "experts": "Experts",
    "leaderboard": "Leaderboard",
    "journal": "Journal",
    "compare": "Compare",
}


@releases_with("interface.json")
def test_each_route_opens_on_what_a_release_stored(release, home, missing):
    copy_release(release, home, missing)
    (home / "benchmark.json").unlink()  # it names a folder by a relative path
    assert set(read_json(home / "interface.json")["routes"]) <= {"", *TITLES}
    shows, pages = {each.path: each.show for own in MENU.values() for each in own}, {}
    for route, title in TITLES.items():
        code = f"from {shows[route].__module__} import show; show()"
        page = pages[route] = AppTest.from_string(code, default_timeout=90).run()
        assert (page.title[0].value, list(page.exception)) == (title, [])
    assert len(review_shown(pages["journal"])["cards"]) == 5
    saved = home / "comparison.json"
    shown = review_shown(upload(pages["compare"], "Saved comparison", "a.json", saved.read_bytes()))
    assert shown["saved_on"] and len(shown["columns"]) == len(read_json(saved)["entries"])
