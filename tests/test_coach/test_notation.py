import pytest
from hypothesis import given
from hypothesis import strategies as st

from coach.notation import clock, note_name, parse_clock


@pytest.mark.parametrize(("midi", "name"), [(36, "C2"), (59.6, "C4"), (66.2, "F♯4"), (84, "C6")])
def test_note_names(midi, name):
    assert note_name(midi) == name


@pytest.mark.parametrize("text", ["75.5", "75,5", " 1:15.5", "0:01:15.5"])
def test_times_as_people_type_them(text):
    assert parse_clock(text) == 75.5


@pytest.mark.parametrize("text", ["", "1:75", "-3", "nan", "1e9", "1:"])
def test_what_is_not_a_time(text):
    with pytest.raises(ValueError, match="not a time"):
        parse_clock(text)


@given(st.floats(0, 3600))
def test_a_printed_time_reads_back(time_s):
    assert parse_clock(clock(time_s)) == int(time_s)
