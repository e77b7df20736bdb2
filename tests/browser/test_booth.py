from playwright.sync_api import expect

from tests.browser.actions import SPY, press, reviewed, upload


def goes_within(page, url, patience_s):
    for _ in range(2 * patience_s):
        if not page.request.get(url).ok:
            return True
        page.wait_for_timeout(500)
    return False


def test_the_booth_records_for_a_time_and_forgets(visit, own_server, synthetic_take, tmp_path):
    server = own_server("--booth")
    phone = {"width": 360, "height": 740}
    page = visit(server.url, SPY, permissions=["microphone"], viewport=phone)
    expect(page.get_by_text("how sweet the sound")).to_be_visible()
    expect(page.get_by_role("link", name="Journal")).to_have_count(0)
    press(page, "Record")
    for part in (".record", "meter", ".elapsed", ".stage"):
        expect(page.locator(part)).to_be_in_viewport(ratio=0.99)
    expect(page.locator(".recorder p")).to_contain_text("Take your time")  # still singing
    page.evaluate("track.enabled = false")
    reviewed(page, "Your recording")  # it stops by itself
    expect(page.get_by_role("button", name="Keep in my journal")).to_have_count(0)
    sound = page.locator(".st-key-take_sound audio").first.get_attribute("src")
    assert page.request.get(sound).ok
    press(page, "Next singer")
    expect(page.get_by_role("button", name="Record")).to_be_visible()
    expect(page.locator(".review")).to_have_count(0)
    assert goes_within(page, sound, 4)

    upload(page, synthetic_take, into="No microphone? Upload a take")
    reviewed(page, synthetic_take.name)
    expect(page.locator(".panel h3").first).to_have_text("★ Your strength")
    expect(page.locator(".review")).not_to_contain_text("Major")
    press(page, "Fixed")
    expect(page.locator(".sound.playing")).to_have_text("Fixed")
    sounds = page.locator(".st-key-take_sound audio").evaluate_all("all => all.map(a => a.src)")
    press(page, "Make my report")
    press(page, "Open it here")
    expect(page.frame_locator("iframe").locator(".review h2")).to_contain_text(synthetic_take.name)
    home = server.url + page.locator("iframe").get_attribute("src").partition("?")[0]
    assert page.context.pages == [page]
    page.reload()
    expect(page.get_by_role("button", name="Record")).to_be_visible()
    assert len(sounds) == 2 and all(goes_within(page, sound, 30) for sound in sounds)
    page.goto(home)
    page.get_by_role("link", name="Open it now").click()
    reviewed(page, synthetic_take.name)
    assert not (tmp_path / "home").exists()
