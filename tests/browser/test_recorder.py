import soundfile
from playwright.sync_api import expect

from tests.browser.actions import SPY, download, downloaded_review, press, reviewed

FAIL = """name => {
  navigator.mediaDevices.getUserMedia = async () => { throw new DOMException("", name); };
}"""


def test_a_recording_is_raw_metered_and_reviewed(visit, tmp_path):
    page = visit(script=SPY, permissions=["microphone"])
    press(page, "Record")
    page.wait_for_function("meter => meter.value > -25", arg=page.locator("meter").element_handle())
    expect(page.locator(".elapsed")).to_have_text("0:07")
    press(page, "Stop and review")
    reviewed(page, "Your recording")

    settings = page.evaluate("settings")
    for name in ("autoGainControl", "noiseSuppression", "echoCancellation"):
        assert settings[name] is False
    assert page.evaluate("track.readyState") == "ended"
    assert "flat_notes" in [d["issue"] for d in downloaded_review(page)["diagnoses"]]
    with page.expect_download() as saved:
        page.get_by_text("Save the recording").click()
    assert soundfile.info(saved.value.path()).samplerate == settings["sampleRate"] >= 44_100

    download(page, "Download report").save_as(report := tmp_path / "report.html")
    preview = visit(report.as_uri(), java_script_enabled=False)
    expect(preview.get_by_text("Try this.").first).to_be_visible()
    preview.locator("audio").press("Space")
    expect(preview.locator("audio")).not_to_have_js_property("currentTime", 0)


def test_a_missing_microphone_is_explained(visit):
    page = visit()
    for error, cause in (("NotAllowedError", "is blocked"), ("NotFoundError", "No microphone")):
        page.evaluate(FAIL, error)
        press(page, "Record")
        expect(page.locator(".recorder p")).to_contain_text(cause)
        expect(page.locator(".recorder p")).to_contain_text("upload a file")


def test_plain_http_is_explained(visit):
    page = visit(script="Object.defineProperty(window, 'isSecureContext', {value: false});")
    expect(page.locator(".recorder p")).to_contain_text("only on HTTPS or localhost")
