import pytest
from playwright.sync_api import expect

from app.widgets import in_view


@pytest.mark.parametrize(
    ("drawn", "then", "in_view_id"),
    [
        ("<p id=later>Later</p>", "", "later"),
        ("", "", "refusal"),
        ("<p>Gone</p>", "document.querySelector('#last').remove()", "refusal"),
    ],
)
def test_only_something_that_can_be_seen_takes_the_view_from_a_result(
    browser, monkeypatch, drawn, then, in_view_id
):
    scripts = []
    monkeypatch.setattr(in_view.st, "html", lambda text, **_: scripts.append(text))
    in_view.reveal("refusal")
    with in_view.noticed():
        pass
    later = scripts[1].replace("</script>", f"\n{then}</script>")
    gap = "<div style='height: 3000px'></div>"
    with browser.new_page() as page:
        page.set_content(
            f"<div id=above></div><p id=refusal class=st-key-refusal>No</p>{scripts[0]}{gap}"
            f"<div id=last class=stVerticalBlock>{drawn}<div>{later}</div></div>{gap}"
        )
        page.evaluate("new Promise(done => setTimeout(done))")
        page.evaluate("""() => {
          document.body.style.overflowAnchor = "none";
          above.style.height = "2000px";
          return new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)));
        }""")
        expect(page.locator(f"#{in_view_id}")).to_be_in_viewport(timeout=5_000)
