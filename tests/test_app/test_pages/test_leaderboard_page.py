from streamlit.testing.v1 import AppTest


def test_it_leads_with_the_published_figures_and_puts_ours_last(home):
    code = "from app.pages.benchmark import leaderboard_page; leaderboard_page.show()"
    page = AppTest.from_string(code, default_timeout=90).run()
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
