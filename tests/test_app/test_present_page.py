from streamlit.testing.v1 import AppTest

from benchmarks.provider import Play
from tests.pages import button, review_shown, said


def test_a_round_asks_another_model_twice_and_a_failed_call_is_no_miss(home, provider):
    code = "from app.views import present_page; present_page.show()"
    page = AppTest.from_string(code, default_timeout=90)
    page.query_params["step"] = "answer"
    page.run().selectbox(key="model").select("gpt-audio-1.5").run()
    assert "two paid calls" in said(page) and provider.received == []

    def outcome():
        shown = review_shown(button(page, "Ask this model").click().run())
        return {row["name"]: row["outcome"] for row in shown["answer"]["rows"]}["GPT-Audio 1.5"]

    provider.script = lambda _: Play("", status=400)
    assert outcome() == "No answer."
    provider.script = None
    provider.received.clear()
    assert outcome() in ("Missed it.", "Cannot tell.")  # the stand-in says the same of any sound
    assert len(provider.received) == 2

    first = review_shown(page)["answer"]["text"]
    assert review_shown(button(page, "Another round").click().run())["answer"] is None
    assert review_shown(button(page, "Next →").click().run())["answer"]["text"][5:] != first[5:]
