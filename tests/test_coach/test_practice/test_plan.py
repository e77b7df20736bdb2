from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from app.jobs.kept_takes import measure_again
from coach.pipeline import Request, run
from coach.practice.journal.entries import Entry
from coach.practice.journal.measures import GOOD_NOTES_OF_TUNE, SCORE, measures_of
from coach.practice.journal.progress import ORDINARY, judged_alike, lines, whole_takes
from coach.practice.journal.setup import Settings, Setup
from coach.practice.lessons.habit import habit_of
from examples.takes import EXAMPLES
from tests.test_coach.test_practice.test_journal import REVIEW
from visualizers.playback import to_flac

BEGAN = {"flat_notes": 2.0, "scooping": 1.4, "dull_tone": 1.1}
MENDED = BEGAN | {"flat_notes": 0.5}


def take(sizes, days_ago=30, song="Grace", sung_s=60, **more):
    cards = sorted(sizes, key=sizes.get, reverse=True)[:5]
    measures = {"edition": 99, "sung_s": sung_s, "easy_midi": 57} | more
    measures |= {f"size.{issue}": size for issue, size in sizes.items()}
    measures |= {f"card.{issue}": n for n, issue in enumerate(cards, 1)}
    kept_at = datetime(2027, 3, 1, 12).astimezone(UTC) - timedelta(days_ago)
    return Entry("id", song, kept_at, REVIEW, measures)


@pytest.mark.parametrize(
    ("later", "issue", "good_takes", "improved"),
    [
        ([], "flat_notes", 0, None),
        ([take(BEGAN | {"scooping": 2.2})], "flat_notes", 0, None),  # it does not flit
        ([take(MENDED)], "flat_notes", 1, None),
        ([take(MENDED), take(BEGAN), take(MENDED)], "flat_notes", 1, None),
        ([take(MENDED)] * 2, "scooping", 0, "flat_notes"),
        ([take(BEGAN | {"flat_notes": 1.8})] * 2, "flat_notes", 0, None),
        ([take(BEGAN | {"flat_notes": 1.05})] * 2, "scooping", 0, "flat_notes"),
        ([take(BEGAN | {"flat_notes": 1.05}, song="Easier")] * 2, "flat_notes", 0, None),
        ([take(MENDED, sung_s=8)] * 2, "flat_notes", 0, None),  # only a phrase
        ([take({"scooping": 1.4})] * 2, "flat_notes", 0, None),  # not measured is not mended
        ([take({"scooping": 1.4})] * 5, "scooping", 0, None),
    ],
)
def test_the_plan_moves_on_only_when_a_habit_has_improved(later, issue, good_takes, improved):
    found = habit_of([take(BEGAN), *later])
    assert (found.issue, found.good_takes, found.improved) == (issue, good_takes, improved)
    assert found.take.measures[f"size.{issue}"] >= 1


def test_polish_a_habit_that_stays_and_nothing_to_go_on():
    assert not habit_of([take({"flat_notes": 0.6})]).is_fault
    assert habit_of([take({"flat_notes": 0.6}), take(MENDED)]).issue == "scooping"
    for days_ago, n_takes, is_stuck in ((20, 4, False), (10, 1, False), (10, 4, True)):
        assert habit_of([take(BEGAN), *[take(BEGAN, days_ago)] * n_takes]).is_stuck == is_stuck
    assert habit_of([take({})]) is habit_of([]) is None


@given(
    st.lists(
        st.tuples(
            st.dictionaries(
                st.sampled_from([*BEGAN, "off_centre_notes"]), st.floats(0, 3), min_size=1
            ),
            st.integers(0, 4),
        ),
        min_size=1,
        max_size=12,
    )
)
def test_any_history_gives_a_habit_and_a_take_that_has_it(history):
    found = habit_of([take(*each) for each in sorted(history, key=lambda each: -each[1])])
    assert f"card.{found.issue}" in found.take.measures


def test_a_line_calls_only_an_unusual_change_better_or_lower():
    step = ORDINARY[SCORE]
    for change, trend in ((step + 0.1, "better"), (step, "same"), (-step - 0.1, "lower")):
        takes = [take(BEGAN, **{SCORE: 3}), take({}, sung_s=9, **{SCORE: 5}), take({})]
        (line,) = lines(whole_takes([*takes, take(BEGAN, **{SCORE: 3 + change})]))
        assert (line.values, line.trend) == ((3, None, 3 + change), trend)
    assert "too little" in lines(whole_takes(takes))[0].text


def test_measuring_again_uses_the_songs_melody_and_settings():
    sung = EXAMPLES[0].take()
    result = run(Request(sung))
    first = Entry(
        "a",
        "Twinkle",
        datetime.now(UTC),
        result.review,
        measures_of(result.review, result.performance),
    )
    assert habit_of([first]).issue == result.review.diagnoses[0].issue == "flat_notes"
    assert first.measures["area.PITCH"] == result.review.areas["PITCH"].rating
    assert first.measures["good_notes"] < 90
    assert (
        habit_of([replace(first, edits={"edits": {"rejected": ["flat_notes"]}})]).issue
        != "flat_notes"
    )

    setup = Setup(Settings(tune="twinkle", on_purpose=("flat_notes",)))
    again = measure_again(first, to_flac(sung), setup, None)
    second = Entry("b", "Twinkle", first.kept_at, again.review, again.measures)
    assert GOOD_NOTES_OF_TUNE in again.measures
    assert not {"good_notes", "size.flat_notes"} & again.measures.keys()
    assert not judged_alike([first, second])
    assert habit_of([first, second]).issue != "flat_notes"
