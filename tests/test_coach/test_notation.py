import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from coach.notation import clock, hz_to_midi, midi_to_hz, note_name, parse_clock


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


def test_hz_and_midi_convert_both_ways_as_numbers_or_tracks():
    midi, hz = [57, 60, 69, 81, np.nan], [220, 261.6256, 440, 880, np.nan]
    np.testing.assert_allclose(midi_to_hz(np.array(midi)), hz, rtol=1e-6)
    np.testing.assert_allclose(hz_to_midi(np.array(hz)), midi, rtol=1e-6)
    assert (midi_to_hz(57.0), hz_to_midi(880.0)) == (220, 81)
