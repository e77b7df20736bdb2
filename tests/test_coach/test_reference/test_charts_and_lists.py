"""UltraStar charts, and pitch tracks and lists of notes with other columns."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from coach import CoachError
from coach.notation import midi_to_hz
from coach.reference.lyric_files import read_lyrics
from coach.reference.tracks import read_track
from coach.wording.grades import note_label
from tests.scores import graded, pitches, read, summary

HEAD = "#TITLE:Été\n#BPM:150,0\n#GAP:1000\n"
HEAD_2 = "# version : 2.0.0\n#TITLE:Été\n#BPM:600.0\n#GAP:1000\n"  # its beats are not quartered
FIRST = ": 0 5 0 Bel\n* 5 5 2 ~\n: 10 5 4 le\n: 15 5 -1  été\n"
CHART = f"{HEAD}{FIRST}- 25\nF 30 5 30 oh \n: 40 10 7 oui\nE\n: 90 5 0 no"
TIMED = [(1, 1.5, 60, "Bel"), (1.5, 2, 62, ""), (2, 2.5, 64, "le "), (2.5, 3, 59, "été\n")]


@pytest.mark.parametrize(
    "data",
    [
        CHART.encode(),
        CHART.replace("\n", "\r\n").encode("cp1252"),
        f"#relative:YES\n{HEAD}{FIRST}- 25 30\nR 0 5 0 oh\n: 10 10 7  oui".encode("utf-8-sig"),
        f"#VERSION:1.1.0\n{CHART}".encode(),
        f"{HEAD_2}{FIRST}-\nX 30 5 30 oh \n:\u00a040 10\u20037 oui\nE\n#BPM:9".encode(),
        f"{HEAD_2}#RELATIVE:yes\n{FIRST}- 25 30\nF 30 5 0 oh \n: 40 10 7 oui".encode(),
    ],
    ids=["plain", "windows", "relative", "version 1", "version 2", "2 is never relative"],
)
def test_a_chart_gives_notes_and_timed_words(data):
    notes = [(n.start_s, n.end_s, n.midi, n.syllable) for n in read(data).notes]
    assert notes == [*TIMED, (5, 6, 67, "oui")]
    assert read(data).words == ["Belle", "Belle", "Belle", "été", "oui"]
    assert read_lyrics(data, "x") == "Belle été\noh oui"


def test_each_singer_of_a_duet_is_a_line():
    low = [50, 57, 53, 52, 45]
    second = "".join(f": {5 * n} 5 {key - 60} lo \n" for n, key in enumerate(low))
    data = f"{HEAD}#P1:High\n#P2:Low\nP1\n{FIRST}P 2\n{second}P3\n: 30 5 0 both\nE".encode()
    assert pitches(data, "high") == [60, 62, 64, 59, 60]
    result = graded(data, [*low, None, 60])
    assert (result.part, note_label(result.notes[-1])) == ("Low", "C4 on “both”: in tune")


def test_in_version_2_a_third_voice_is_its_own():
    data = f"{HEAD_2}#P1:High\nP1\n{FIRST}P3\n{FIRST.replace(' 5 0 ', ' 5 -5 ')}E".encode()
    assert (pitches(data, "high"), pitches(data, "P3")) == ([60, 62, 64, 59], [55, 62, 64, 59])


@pytest.mark.parametrize("version", ["3.0.0", "new"])
def test_an_unknown_version_is_refused(version):
    with pytest.raises(CoachError, match=f"version '{version}'"):
        read(f"#VERSION:{version}\n{CHART}".encode())


TUNE = [57, 60, 64, 62, 55]
NAMES = dict(zip(TUNE, ["A3", "C4", "E4", "D4", "G3"], strict=True))
FRAMES = [(n / 100, TUNE[n // 50], n % 50 < 40) for n in range(250)]
NOTES = [(n / 2, n / 2 + 0.4, key) for n, key in enumerate(TUNE)]
TRACKS = {
    "time,midi": lambda t, key, on: (t, key * on),
    "time,pitch": lambda t, key, on: (t, key * on),
    "time,note": lambda t, key, on: (t, NAMES[key] * on),
    "Time (ms);F0 (Hz)": lambda t, key, on: (1000 * t, midi_to_hz(key) * on),
    "time,confidence,frequency": lambda t, key, on: (t, 0.1 + 0.8 * on, midi_to_hz(key) * (2 - on)),
    ",times,f0,voiced_flag,voiced_prob": lambda t, key, on: (
        int(100 * t),
        t,
        midi_to_hz(key),
        on,
        0.2,
    ),
    "# t\tlevel\tpitch\tperiodicity": lambda t, key, on: (t, -20, midi_to_hz(key), 95 if on else 5),
    "": lambda t, key, on: (t, midi_to_hz(key) if on else 700, 0.9 * on),
}
LISTS = {
    "": lambda a, b, key: (a, midi_to_hz(key), b - a, 0.8, "new point"),
    "\t": lambda a, b, key: (a, b, NAMES[key]),
    " ": lambda a, b, key: (a, b, key),
    "onset,offset,pitch": lambda a, b, key: (a, b, midi_to_hz(key)),
    "start_time_s,end_time_s,pitch_midi,velocity": lambda a, b, key: (a, b, key, 80),
    "Note;Start;Duration (ms)": lambda a, b, key: (NAMES[key], a, 400),
    "TIME,VALUE,DURATION,LEVEL,LABEL": lambda a, b, key: (a, key, b - a, 0.8, ""),
}


def table(header, rows):
    between = next((each for each in ";\t," if each in header), header or ",")
    return "\n".join([header, *(between.join(map(str, row)) for row in rows)]).encode()


@pytest.mark.parametrize("header", TRACKS)
def test_a_pitch_track_is_read_by_its_header(header):
    line = read_track(table(header, [TRACKS[header](*each) for each in FRAMES]), "x")
    heard = [value for n in line.targets() for value in (n.start_s, n.end_s, n.midi)]
    assert heard == pytest.approx([value for each in NOTES for value in each], abs=0.04)


@pytest.mark.parametrize("header", LISTS)
def test_a_list_of_notes_is_a_reference_or_a_take(header):
    data = table(header, [LISTS[header](*each) for each in NOTES])
    assert summary(read(data)) == NOTES
    assert [each.midi for each in read_track(data, "x").notes] == pytest.approx(TUNE, abs=0.01)


CELLS = ["0", "0.01", "0.02", "1", "220", "60", "-3", "1e9", "inf", "", "C4", "x", '"', "1:30"]
ROWS = st.lists(st.sampled_from(CELLS), min_size=1, max_size=4).map(",".join)
CHART_ROWS = st.sampled_from(
    [*CHART.split("\n"), "P2", "-", "- 9 -9", ": 1 x", ": -9 999999999 -999 a"]
)


@given(
    st.tuples(st.sampled_from([*TRACKS, *LISTS]), st.lists(ROWS, min_size=2))
    | st.tuples(
        st.sampled_from([HEAD, HEAD_2, "#BPM:0", f"#RELATIVE:yes\n{HEAD}"]), st.lists(CHART_ROWS)
    )
)
def test_any_rows_give_a_melody_or_a_plain_refusal(text):
    try:
        notes = read("\n".join([text[0], *text[1]]).encode()).notes
    except CoachError as error:
        assert "tune" in str(error)
    else:
        assert all(each.end_s > each.start_s and 0 < each.midi < 128 for each in notes)
