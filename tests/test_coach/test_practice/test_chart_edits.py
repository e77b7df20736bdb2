from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from coach.errors import CoachError
from coach.practice.sing_along import chart_edits as edits
from coach.reference.phrasing import phrases
from coach.reference.reading import read_melody
from coach.reference.song_chart import ChartLine
from tests.songs import DOUBTED, TUNE, chart


def lines(edited):
    melody = edited.melody()
    return [[round(melody.notes[n].midi) for n in own] for own in phrases(melody)]


def test_a_note_that_is_moved_or_confirmed_is_sure():
    for semitones in (0, -12):
        note = edits.move_note(chart(), DOUBTED, semitones).melody().notes[DOUBTED]
        assert (note.midi, note.sure) == (TUNE[DOUBTED] + semitones, True)
    assert lines(edits.delete_note(chart(), 1))[0] == [60, 64, 67]
    with pytest.raises(CoachError, match="No voice"):
        edits.move_note(chart(), 0, 40)


def test_lines_are_joined_and_split_with_their_words():
    worded = edits.reword_line(edits.reword_line(chart(), 0, " a  b "), 1, "c d")
    joined = edits.join_lines(worded, 0)
    assert lines(joined) == [list(TUNE[:8]), list(TUNE[8:])]
    assert edits.split_line(joined, 0, 4) == worded
    assert [line.words for line in edits.split_line(joined, 0, 6).lines] == ["a b c", "d", ""]


def test_a_marked_stretch_leaves_the_melody_and_comes_back():
    rapped = edits.mark_line(edits.join_lines(chart(), 0), 0, "rap")
    assert lines(rapped) == [list(TUNE[8:])]
    assert lines(edits.mark_line(edits.split_line(rapped, 0, 4), 1, None)) == lines(chart())[1:]
    with pytest.raises(CoachError, match="no tune"):
        edits.mark_line(rapped, 1, "not_mine")


@given(
    st.lists(st.integers(0, 89), min_size=1, max_size=5, unique=True),
    st.lists(st.tuples(st.integers(0, 5), st.integers(0, 99), st.integers(0, 99)), max_size=12),
)
def test_any_edits_of_any_lines_leave_a_chart_that_opens(starts, steps):
    timed = [ChartLine.between(at / 10, (at + 1) / 10, "la la") for at in sorted(starts)]
    edited = chart().model_copy(update={"lines": tuple(timed)})
    for kind, line, note in steps:
        line, note = line % len(edited.lines), note % len(edited.notes)
        with suppress(CoachError):
            edited = (
                edits.delete_note(edited, note) if kind == 0
                else edits.join_lines(edited, line) if kind == 1
                else edits.split_line(edited, line, note) if kind == 2
                else edits.mark_line(edited, line, ("rap", "not_mine", None)[kind - 3])
            )  # fmt: skip
    assert read_melody(edited.to_bytes(), "song").notes == edited.melody().notes
    assert sum(len(line.words.split()) for line in edited.lines) == 2 * len(starts)
    every = [n for line in range(len(edited.lines)) for n in edits.notes_of(edited, line)]
    assert every == list(range(len(edited.notes)))
