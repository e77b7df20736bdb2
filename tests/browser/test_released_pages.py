import pytest
from playwright.sync_api import expect

from tests.browser.actions import click, reviewed
from tests.released import copy_release, read_json, releases_with

TITLES = {
    "": "Vocal Coach",
    "ear-test": "Ear test",
    "experts": "Experts",
    "leaderboard": "Leaderboard",
    "journal": "Journal",
    "compare": "Compare",
}


@releases_with("interface.json")
@pytest.mark.slow
def test_each_route_opens_on_what_a_release_stored(release, visit, own_server, tmp_path, missing):
    home = copy_release(release, tmp_path / "home", missing)
    (home / "benchmark.json").unlink()  # it names a folder by a relative path
    assert set(read_json(home / "interface.json")["routes"]) <= set(TITLES)
    server = own_server()
    page = visit(server.url)
    for route, title in TITLES.items():
        if route:
            page.goto(f"{server.url}/{route}")
        expect(page.get_by_role("heading", level=1)).to_have_text(title)
        if route == "journal":
            expect(page.locator(".card:not(.strength) .claim")).to_have_count(5)
        expect(page.get_by_test_id("stException")).to_have_count(0)
    click(page.get_by_role("button", name="Open a saved comparison"))
    field = page.get_by_test_id("stPopoverBody").locator("input[type=file]")
    field.set_input_files(home / "comparison.json")
    reviewed(page, "not a live run")
    expect(page.locator(".column")).to_have_count(
        len(read_json(home / "comparison.json")["entries"])
    )
