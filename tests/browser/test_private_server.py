import os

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
