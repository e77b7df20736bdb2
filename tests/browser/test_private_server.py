import os

from playwright.sync_api import expect

from tests.browser.actions import reviewed, upload
from tests.tracing import Trace, free_port, wait_for_server


def test_a_review_in_the_app_opens_no_connection_and_writes_nothing_elsewhere(
    visit, synthetic_take, tmp_path, missing, provider
):
    trace, port = Trace(tmp_path, missing), free_port()
    # The list of models asks the user's loopback servers whether they are up: here, the stand-in.
    models = {"VOCAL_COACH_MODELS": os.environ["VOCAL_COACH_MODELS"]}
    with trace.start("-m", "app", "--no-browser", "--port", port, **models) as server:
        try:
            wait_for_server(server, port)
            page = visit(f"http://127.0.0.1:{port}")
            upload(page, synthetic_take)
            reviewed(page, synthetic_take.name)
            page.close()
        finally:
            server.kill()
    assert (trace.connections([port, provider.server_port]), trace.writes()) == (set(), set())


def test_a_page_whose_socket_never_opens_says_what_to_do(visit, server):
    page = visit(f"{server.url}/_stcore/health")
    page.clock.install()
    page.add_init_script(
        "WebSocket = class extends EventTarget { constructor() { super(); window.socket = this; }"
        " close() {} send() {} }"
    )
    page.goto(server.url)
    page.wait_for_function("window.socket")
    page.clock.fast_forward(10_000)
    expect(notice := page.locator("#no_socket")).to_contain_text("have it pass on WebSockets")
    page.evaluate("socket.dispatchEvent(new Event('open'))")
    expect(notice).to_have_count(0)
