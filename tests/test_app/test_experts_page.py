from streamlit.testing.v1 import AppTest

from benchmark_bridge.judges import OFFICIAL_MODEL
from benchmarks.provider import Play
from tests.pages import button, review_shown, said
from tests.test_benchmark_bridge.test_judges import scripted_judge


def test_a_judge_that_fails_can_be_asked_again_and_no_rerun_repeats_it(
    provider, sample_release, home, monkeypatch
):
    monkeypatch.setenv("VOCAL_COACH_RELEASE", str(sample_release))
    code = "from app.views import experts_page; experts_page.show()"
    page = AppTest.from_string(code, default_timeout=90).run()
    page.selectbox(key="judge").select(OFFICIAL_MODEL).run()
    provider.script = lambda _: Play("no verdict")
    assert "no usable reply" in said(button(page, "Ask the judge").click().run())
    provider.script = scripted_judge
    button(page, "Ask the judge").click().run()
    n_calls = len(provider.received)
    assert "COARSE_HIT" in str(review_shown(page.run()))
    assert len(provider.received) == n_calls
    assert "Ask the judge" not in [each.label for each in page.button]
