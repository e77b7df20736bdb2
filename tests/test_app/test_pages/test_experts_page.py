import pytest
from streamlit.testing.v1 import AppTest

from benchmark_bridge.judges import OFFICIAL_MODEL
from benchmark_bridge.library import open_library
from benchmarks.provider import Play
from tests.pages import button, review_shown, said
from tests.test_benchmark_bridge.test_judges import scripted_judge


@pytest.fixture
def experts(sample_release, home, monkeypatch):
    monkeypatch.setenv("VOCAL_COACH_RELEASE", str(sample_release))
    code = "from app.pages.benchmark import experts_page; experts_page.show()"
    return AppTest.from_string(code, default_timeout=90).run()


def row(page, kind):
    return next((each for each in review_shown(page)["rows"] if each["kind"] == kind), None)


def test_a_judge_that_fails_can_be_asked_again_and_no_rerun_repeats_it(experts, provider):
    page = experts
    # With no fault claimed, there would be nothing to ask the judge.
    page.selectbox(key="recording_id").select([*open_library().recordings][1]).run()
    page.selectbox(key="judge").select(OFFICIAL_MODEL).run()
    provider.script = lambda _: Play("no verdict")
    assert "no usable reply" in said(button(page, "Ask the judge").click().run())
    provider.script = scripted_judge
    button(page, "Ask the judge").click().run()
    n_calls = len(provider.received)
    assert "COARSE_HIT" in str(row(page.run(), "measures the sound")["second"])
    assert len(provider.received) == n_calls
    assert "Ask the judge" not in [each.label for each in page.button]


def test_a_typed_key_is_asked_for_once_with_a_model_as_judge(experts, monkeypatch):
    monkeypatch.delenv("OPENROUTER_API_KEY")
    page = experts.selectbox(key="judge").select(OFFICIAL_MODEL).run()
    next(each for each in page.text_input if "OPENROUTER" in each.label).input("typed").run()
    assert not page.exception
    assert [each.label for each in page.button].count("Forget my keys") == 1
    assert not button(page, "Ask the judge").disabled


def test_a_reply_outlasts_a_look_at_another_recording(experts, provider):
    experts.multiselect(key="challengers").select("gpt-audio-1.5").run()
    page = button(experts, "Ask these models").click().run()
    paid_for, n_calls = row(page, "asked by you"), len(provider.received)
    first, second, *_ = open_library().recordings
    page.selectbox(key="recording_id").select(second).run()
    assert row(page, "asked by you") is None
    page.selectbox(key="recording_id").select(first).run()
    assert row(page, "asked by you") == paid_for and paid_for["leaderboard"] == "33.5%"
    assert len(provider.received) == n_calls == 1


def test_a_download_says_what_is_missing_and_shows_what_came(
    home, mirror, vcb, sample_release, embedder
):
    code = "from app.pages.benchmark import experts_page; experts_page.show()"
    page = AppTest.from_string(code, default_timeout=90).run()
    assert "Not everything could be" in said(button(page, "Download the benchmark").click().run())
    mirror.fill(vcb, sample_release)
    # The demo arrives, and the sample annotations fail the real hashes.
    assert "its published hash" in said(button(page, "Download the benchmark").click().run())
    assert "Hello" in review_shown(page)["title"]
    (untitled,) = (each for each in open_library().recordings if "URSing" in each)
    page.selectbox(key="recording_id").select(untitled).run()
    assert len(review_shown(page)["issues"]) == 21
