import pytest
import streamlit as st
from streamlit.testing.v1 import AppTest

from benchmarks.provider import Play
from coach.audio.decoding import load_take
from coach.coaches.catalogue import find_model
from tests.pages import button, said, upload
from visualizers.playback import to_flac


@pytest.fixture
def page(real_take):
    st.cache_data.clear()
    code = "from app.pages.benchmark import ear_page; ear_page.show()"
    page = AppTest.from_string(code, default_timeout=180).run()
    upload(page, "Audio or video file", "take.flac", to_flac(load_take(real_take).span(0, 6)))
    return page.toggle(key="quick").set_value(True).run()


def test_the_built_in_coach_gets_a_score_a_chart_and_two_sounds_for_a_trial(page):
    assert "no paid calls" in said(page)
    button(page, "Run the ear test").click().run()
    assert page.metric[0].value.endswith("of 100")
    assert "Named when planted" in page.get("plotly_chart")[0].proto.spec
    assert len({each.proto.url for each in page.get("audio")}) == 2


def test_it_waits_for_a_server_that_stopped_and_resumes(page, provider):
    def stops(_):
        provider.plays["models"], provider.script = [Play(status=503, body={})], None
        st.cache_data.clear()  # as if its last answer had grown old
        return Play(status=404, body={"error": {"message": "Gone"}})

    provider.served_models.append(find_model("covo-audio").model)
    provider.plays["vllm-omni"], provider.script = [Play() for _ in range(3)], stops
    st.cache_data.clear()
    page.selectbox(key="model").select("covo-audio").run()
    button(page, "Run the ear test").click().run()
    assert "stopped early, with 3 of" in said(page) and "Gone" in said(page)
    assert page.metric[0].value == "0 of 100"
    assert button(page, "Resume the test").disabled

    provider.plays["models"].clear()
    provider.plays["vllm-omni"] = [Play(), Play(), Play(status=404, body={})]
    st.cache_data.clear()
    button(page.run(), "Resume the test").click().run()
    assert "stopped early, with 5 of" in said(page)
    assert len(provider.received) == 7
