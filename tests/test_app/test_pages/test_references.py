from streamlit.testing.v1 import AppTest

from benchmark_bridge.library import downloaded_demo
from tests.pages import button, review_shown, said


def test_with_no_key_there_is_still_a_comparison(sample_release, vcb, home, provider, monkeypatch):
    demo = downloaded_demo()
    demo.parent.mkdir(parents=True)
    demo.write_bytes((vcb / "demo_sample" / "data.js").read_bytes())
    monkeypatch.setenv("VOCAL_COACH_RELEASE", str(sample_release))
    code = "from app.pages.compare.page import show; show()"
    page = AppTest.from_string(code, default_timeout=90).run()
    ours, deaf = review_shown(button(page, "Flat notes").click().run())["columns"]
    assert (ours["name"], deaf["name"]) == (
        "Built-in coach",
        "No-audio baseline (same answer for all)",
    )
    assert deaf["top3"] == ["PHONATION", "BREATH", "PITCH"] and "32.7%" in deaf["warnings"][0]

    *_, qwen, gpt = review_shown(button(page, "Hello").click().run())["columns"]
    assert [qwen["name"], gpt["name"]] == [
        "Qwen3-Omni (published reply)",
        "GPT-Audio 1.5 (published reply)",
    ]
    assert "slightly off-key" in gpt["cards"][0]["text"] and gpt["cards"][0]["exercise"]
    assert "not asked now" in gpt["warnings"][0] and "33.5%" in str(gpt["scorecard"])
    pills = page.pills(key="references")
    assert "leaves out: Audio Flamingo 3" in said(pills.set_value(pills.options).run())
    assert provider.received == []
