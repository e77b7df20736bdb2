from streamlit.testing.v1 import AppTest


def test_it_opens_sorted_under_its_finding_and_chance_is_marked_as_ours(home):
    code = "from app.pages.benchmark import leaderboard_page; leaderboard_page.show()"
    page = AppTest.from_string(code, default_timeout=90).run()
    table = page.dataframe[0].value
    assert page.header[0].value == "Top three problems: no model beats chance"
    assert list(table["Model"][:2]) == ["Chance (ours)", "GPT-Audio 1.5"]
    assert table["top3_macro_f1"].is_monotonic_decreasing
    table = page.selectbox[0].select("direct").run().dataframe[0].value
    assert table["Model"][0] == "Qwen3.5-Omni Plus" and table["direct"][-3:].isna().all()
