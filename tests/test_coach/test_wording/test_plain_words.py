import re
from dataclasses import replace

import numpy as np
import pytest

from coach import NoSingingError
from coach.issues.finding import measure_faults
from coach.pipeline import Request, run
from coach.practice.lessons.pitch_correction import mend_line
from coach.reference.reading import tunes
from coach.reference.song import Song
from coach.schema import Phrase, Region
from coach.wording import plain
from coach.wording.lines import line_name
from examples.takes import EXAMPLES
from examples.voice import Sung, sing
from tests.support import changed, performed, review_of, span_of, take_of

GRACE = tunes()["amazing-grace"]
SUNG = performed(GRACE, shift=-12)[:16]
FLAT = 13  # the note that is sung too low


@pytest.fixture(scope="module")
def flat():
    take = take_of(sing(changed(SUNG, [FLAT], midi=SUNG[FLAT].midi - 0.6)))
    return take, run(Request(take, song=Song(GRACE)))


def test_a_fault_is_placed_by_its_word_and_line_and_keeps_its_number(flat):
    card = flat[1].review.diagnoses[0]
    assert "On the word “wretch” in your second line, a note is clearly too low." in card.plain
    assert re.search(r"about (59|60|61) cents", card.text)


def test_lines_follow_the_melody_and_carry_its_words(flat):
    lines = flat[1].review.phrases
    written = [" ".join(each.split()) for each in GRACE.lyrics.splitlines()[:2]]
    assert [each.words for each in lines] == written
    assert lines[0].start_s == pytest.approx(span_of(SUNG, 0)[0], abs=0.1)
    assert lines[1].end_s == pytest.approx(span_of(SUNG, 15)[1], abs=0.15)


def test_with_no_melody_scraps_are_joined_and_a_long_run_is_cut():
    def run_of(count, rest_s):
        notes = [Sung(60 + (0, 2, 4, 2)[n % 4], 0.5) for n in range(count)]
        return changed(notes, [count - 1], rest_s=rest_s)

    notes = [*run_of(2, 0.5), *run_of(6, 2.0), *run_of(24, 0)]
    first, second, third = review_of(sing(notes)).phrases
    assert (first.start_s, first.end_s) == pytest.approx((0.3, 4.8), abs=0.1)
    assert (second.start_s, third.end_s) == pytest.approx((6.8, 18.8), abs=0.1)
    assert second.end_s == pytest.approx(third.start_s, abs=0.1)


@pytest.mark.parametrize(
    ("start_s", "end_s", "name"),
    [
        (0.9, 1.5, "your first line"),
        (10.5, 10.9, "your second line"),  # the breath before it
        (4.9, 5.0, "your first line"),
        (6.0, 7.0, None),
        (112, 113, "line 12"),
    ],
)
def test_a_place_is_named_by_its_line(start_s, end_s, name):
    lines = [Phrase(start_s=10 * n + 1, end_s=10 * n + 5) for n in range(12)]
    assert line_name(lines, Region(start_s=start_s, end_s=end_s)) == name


def test_with_no_melody_no_line_is_counted(flat):
    card = run(Request(flat[0])).review.diagnoses[0]
    assert card.plain.startswith("Fairly late in the take, a note ")


def test_the_word_that_stands_for_a_name_is_not_quoted():
    birthday = tunes()["happy-birthday"]
    notes = performed(birthday, shift=-12)
    take = take_of(sing(changed(notes, [18], midi=notes[18].midi - 0.6)))
    card = run(Request(take, song=Song(birthday))).review.diagnoses[0]
    assert card.plain.startswith("In your third line, a note is clearly too low.")


def test_no_plain_sentence_holds_a_measurement(flat):
    results = [flat[1], run(Request(EXAMPLES[2].take()))]
    for result in results:
        heard, lines = result.performance, result.review.phrases
        said = [each.plain for each in result.review.strengths]
        for finding in measure_faults(heard):
            for kind, size, count in (("stretch", 0, 0), ("step", 0.9, 1), ("fault", 1.5, 3)):
                worded = replace(finding, kind=kind, size=size, past_limit=count)
                said.append(plain.plain_sentence(worded, heard, lines))
        assert len(said) > 30
        for text in said:
            assert re.fullmatch(r"[A-Z][^\d{}%]*\.", re.sub(r"[A-G][♯♭]?\d", "", text)), text


def test_the_words_agree_with_the_mark_and_call_no_flat_note_a_style(flat):
    heard, lines = flat[1].performance, flat[1].review.phrases
    finding = next(each for each in measure_faults(heard) if each.issue == "flat_notes")
    slight = replace(finding.events[0], value=finding.scale.minor)

    def said(**changes):
        changes |= {"moments": 0, "events": (slight, *finding.events[1:])}
        return plain.plain_sentence(replace(finding, **changes), heard, lines)

    assert said(size=0.9, kind="step").endswith("this is no fault, so it is only a next step.")
    assert "a little too low" in said(size=1.2)
    assert "clearly too low" in said(size=2.2)
    assert "may be style" in said(size=0.9, kind="step", issue="scooping")


def test_a_fixed_line_is_in_tune_and_a_good_one_is_left_alone(flat):
    take, result = flat
    good, bad = result.review.phrases
    assert mend_line(take, result.performance, result.findings, good) is None
    fixed = mend_line(take, result.performance, result.findings, bad)
    start_s, end_s = (at_s - fixed.start_s for at_s in span_of(SUNG, FLAT))
    heard = run(Request(take_of(fixed.samples))).performance
    middle = (heard.times_s > start_s + 0.1) & (heard.times_s < end_s - 0.1)
    assert np.nanmedian(heard.midi[middle]) == pytest.approx(SUNG[FLAT].midi, abs=0.1)


def test_a_silent_span_blames_the_times_and_not_the_microphone():
    with pytest.raises(NoSingingError, match=r"from 0\.10 to 0\.20 seconds is silent.*m:ss"):
        run(Request(take_of(np.r_[np.zeros(32_000), sing(SUNG[:2])]).span(0.1, 0.2)))


def test_a_count_in_words():
    counts = [(2, 9), (3, 4), (5, 5), (15, 25), (8, 40), (15, 40), (5, 10)]
    words = ["Two", "Three", "All your", "Most", "Some", "Many", "About half the"]
    assert [plain.how_many(*each) for each in counts] == words
    assert plain.how_many(5, 5, in_part=True) == "All checked"
