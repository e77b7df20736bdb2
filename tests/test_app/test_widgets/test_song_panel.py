from app.widgets.song_panel import OnPurpose
from app.widgets.take_panel import CurrentTake
from tests.pages import button, review_shown, upload
from tests.test_coach.test_reference.test_reading import BAND, midi_file


def test_on_purpose_is_undone_and_a_scores_part_is_chosen(new_page):
    def issues():
        return [card["issue"] for card in review_shown(page)["cards"]]

    page = button(new_page().run(), "Scooping").click().run()
    take = page.session_state.visit.states[CurrentTake]
    take.song_states[OnPurpose].issues = frozenset({"scooping"})
    page.run()
    assert "scooping" not in issues()
    button(page, "On purpose: scooping. Undo").click().run()
    assert issues()[0] == "scooping"

    upload(page, "Or your own melody", "band.mid", midi_file(BAND))
    page.selectbox(key="part").select("Part 1").run()
    assert "does not sound like band.mid (Part 1)" in str(review_shown(page))
