from streamlit.testing.v1 import AppTest

from tests.command_line import lines
from tests.pages import said


def open_page():
    code = "from app.pages.benchmark import leaderboard_page; leaderboard_page.show()"
    return AppTest.from_string(code, default_timeout=90).run()


def test_it_leads_with_the_published_figures_and_puts_ours_last(home):
    page = open_page()
    assert "Not listening: 32.7%" in page.get("plotly_chart")[0].proto.spec
    top3 = page.table[0].value["Names the top three problems"]
    assert page.header[0].value == "The best model scores 33.5%; not listening, 32.7%"
    assert [top3.index[n] for n in (0, 3, -1)] == [
        "GPT-Audio 1.5",
        "Not listening",
        "Guessing (our figure)",
    ]
    assert top3[:-1].is_monotonic_decreasing
    direct = (
        page.selectbox[0].select("direct").run().table[0].value["Picks the better of two takes"]
    )
    assert (direct.index[0], list(direct[-3:])) == ("Qwen3.5-Omni Plus", ["N/A"] * 3)


def test_filters_narrow_the_published_rows_and_own_runs_stand_apart(home, sample_release):
    lines("bench", "run", "--release", sample_release, "--tasks", "top3")
    lines("bench", "score", "acoustic")
    page = open_page()
    assert "not a benchmark score" in said(page)
    assert "Showing 13 of 13 models" in page.caption[0].value
    page.segmented_control[1].select("Prose").run()
    assert "Showing 3 of 13 models" in page.caption[0].value
    page.selectbox[0].select("direct").run()
    assert "N/A" in page.get("plotly_chart")[0].proto.spec.replace("\\u002f", "/")
    page.segmented_control[0].select("Maker's servers").run()
    assert "No model on the leaderboard fits" in page.info[0].value
