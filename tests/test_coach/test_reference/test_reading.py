import io
import re
import zipfile

import mido
import pytest
from hypothesis import given
from hypothesis import strategies as st

from coach import CoachError
from coach.notation import midi_to_hz
from coach.reference.lyric_files import read_lyrics
from coach.reference.lyrics import lyric_words, place_words
from coach.reference.reading import read_melody, tunes
from coach.schema import Word

TUNE = [60, 64, 67, 72, 67]


def read(data, part=None):
    return read_melody(data, "tune", part)


def summary(melody):
    return [(round(n.start_s, 2), round(n.end_s, 2), round(n.midi)) for n in melody.notes]


def midi_file(tracks, tempo_change_at=None):
    file = mido.MidiFile(ticks_per_beat=100)
    if tempo_change_at:
        file.add_track().append(
            mido.MetaMessage("set_tempo", tempo=1_000_000, time=tempo_change_at)
        )
    for channel, (name, chords) in tracks.items():
        track = file.add_track(name or None)
        for chord in chords:
            track += [mido.Message("note_on", note=key, channel=channel) for key in chord]
            track += [
                mido.Message("note_on", note=key, velocity=0, channel=channel, time=100 * (not n))
                for n, key in enumerate(chord)
            ]
    file.save(file=(data := io.BytesIO()))
    return data.getvalue()


BAND = {
    0: ("", [[36], [43], [36], [43], [36]]),
    1: ("", [[60, 64, 67]] * 5),
    2: ("", [[key] for key in TUNE]),
    9: ("Drums", [[70], [71], [72], [71], [70]]),
}


def test_the_melody_is_picked_and_can_be_changed():
    melody = read(midi_file(BAND, tempo_change_at=300))
    chords = [f"Part 2 voice {number}" for number in (1, 2, 3)]
    assert (melody.part, melody.parts) == ("Part 3", ("Part 1", *chords, "Part 3"))
    assert summary(melody) == [
        (0, 0.5, 60),
        (0.5, 1, 64),
        (1, 1.5, 67),
        (1.5, 2.5, 72),
        (2.5, 3.5, 67),
    ]
    assert [n.midi for n in read(midi_file(BAND), "2").notes] == [67] * 5
    assert read(midi_file(BAND | {0: ("Bass voice", BAND[0][1])}), "bass VOICE").notes[0].midi == 36
    with pytest.raises(CoachError, match="Its parts are: Part 1"):
        read(midi_file(BAND), "flute")


def note(step, octave, length=1, more="", first=""):
    return (
        ""
        ""
        f"<note>{first}<pitch><step>{step}</step><octave>{octave}</octave></pitch><duration>{length}</duration>{more}</note>"
    )


OPENING = (
    ""
    ""
    "<attributes><divisions>1</divisions><time><beats>3</beats><beat-type>4</beat-type></time></attributes>"
)
SCORE = f"""<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE score-partwise PUBLIC "-//Recordare//DTD MusicXML 4.0 Partwise//EN" "partwise.dtd">
<score-partwise version="4.0"><part-list>
<score-part id="P1"><part-name>Piano</part-name></score-part>
<score-part id="P2"><part-name>Alto</part-name></score-part></part-list>
<part id="P1"><measure number="1">{OPENING}<direction><sound tempo="60"/></direction>
{note("C", 5, 3)}{note("E", 5, 3, first="<chord/>")}
<barline location="right"><repeat direction="backward"/></barline></measure>
<measure number="2">{note("G", 5, 3)}</measure></part>
<part id="P2"><measure number="1">{OPENING}
{note("C", 4, more="<lyric><syllabic>begin</syllabic><text>hel</text></lyric>")}
{note("D", 4, more="<lyric><syllabic>end</syllabic><text>lo</text></lyric>")}
<note><rest/><duration>1</duration></note>
<barline location="right"><repeat direction="backward"/></barline></measure>
<measure number="2">{note("E", 4, 1, '<tie type="start"/>')}{note("E", 4, 2, '<tie type="stop"/>')}
</measure></part></score-partwise>"""


def zipped(score):
    with zipfile.ZipFile(data := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(
            "META-INF/container.xml",
            '<container><rootfiles><rootfile full-path="s.xml"/></rootfiles></container>',
        )
        archive.writestr("s.xml", score)
    return data.getvalue()


@pytest.mark.parametrize(
    "data",
    [SCORE.encode(), zipped(SCORE), SCORE.replace("UTF-8", "UTF-16").encode("utf-16")],
    ids=["xml", "mxl", "utf-16"],
)
def test_a_score_with_a_repeat_a_tie_and_words(data):
    melody = read(data)
    assert (melody.part, melody.lyrics.split()) == ("Alto", ["hello", "hello"])
    assert summary(melody) == [(0, 1, 60), (1, 2, 62), (3, 4, 60), (4, 5, 62), (6, 9, 64)]
    assert [n.midi for n in read(data, "piano").notes] == [76, 76, 79]


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: zipped(b" " * 21 * 2**20), "expands past the limit"),
        (lambda: b'<!DOCTYPE a [<!ENTITY b "c">]><a>&b;</a>', "entities"),
        (
            lambda: SCORE.replace('"backward"', '"backward" times="9999"').encode(),
            "too long to sing",
        ),
        (lambda: SCORE[:400].encode(), "damaged at line"),
        (lambda: b"<html></html>", "not sheet music"),
        (lambda: zipped(SCORE)[:200], "damaged"),
        (lambda: midi_file(BAND)[:24], "damaged MIDI"),
        (lambda: midi_file({9: BAND[9]}), "no part has pitched notes"),
        (lambda: b"0,220\n0.01,x\n0.02,220", "line 2"),
        (lambda: b"0,0\n0.01,0\n", "not the times and pitches"),
        (lambda: b"0,220\n1e9,220\n", "a column of seconds"),
        (lambda: b"", "empty"),
    ],
)
def test_a_bad_reference_names_its_cause(make, cause):
    with pytest.raises(CoachError, match=cause):
        read(make())


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"Amazing grace\nhow sweet the sound", "give it as the lyrics"),
        (b"[00:01.00]Amazing\n[00:04.00]grace\n", "give it as the lyrics"),
        (b"2021,300\n2022,400\n", "Its numbers"),
        (b"%PDF-1.4\n1 0 obj", "a PDF or a picture"),
        (b"\xff\xd8\xff\xe0\x00\x10JFIF\x00", "a PDF or a picture"),
        (b"<!doctype html><p>Amazing grace", "not sheet music"),
    ],
)
def test_a_wrong_file_is_refused_in_a_singers_words(data, cause):
    with pytest.raises(
        CoachError, match=f"No melody was found.*{cause}.*a recording of"
    ) as refusal:
        read(data)
    assert not re.search("pitch track|reference|formed", str(refusal.value))


ROWS = [(n / 100, midi_to_hz(TUNE[n // 50]) * (n % 50 < 42)) for n in range(250)]
TRACK = "time,frequency\n" + "".join(f"{t:.2f},{hz:.3f}\n" for t, hz in ROWS)
BODY = TRACK.partition("\n")[2]


@pytest.mark.parametrize(
    "data",
    [
        BODY.replace(",", ", ").encode(),
        TRACK.replace(",", "\t").encode("utf-16"),
        TRACK.replace(",", ";").replace(".", ",").replace("\n", "\r\n").encode("utf-8-sig"),
        BODY.replace(",", " ").replace(".", ",").encode(),
        "".join(f'"{t:.2f}"|"{hz:.3f}"\n' for t, hz in ROWS)
        .replace(".", ",")
        .replace("|", ",")
        .encode(),
        f"Präludium, take 2\n\n{TRACK}\n,,\n".encode("cp1252"),
        "".join(f"{t:.2f},{hz:.3f},\n" for t, hz in ROWS if hz).encode(),
        TRACK.replace(",0.000", ",-220").encode(),
        TRACK.replace(",0.000", ",NaN").replace("\n", "\r").encode("utf-16-le"),
        (
            "frequency,time (ms)\n" + "".join(f"{hz:.3f},{1000 * t:.0f}\n" for t, hz in ROWS)
        ).encode(),
    ],
    ids=[
        "bare",
        "tabs",
        "semicolons",
        "spaces",
        "quoted",
        "title",
        "voiced only",
        "negative",
        "nan",
        "swapped",
    ],
)
def test_a_pitch_track_however_saved(data):
    clean = summary(read(TRACK.encode()))
    assert [pitch for _, _, pitch in clean] == TUNE
    assert summary(read(data)) == clean


@given(
    st.sampled_from([midi_file(BAND), TRACK.encode()[:900], zipped(SCORE)]),
    st.integers(0, 900),
    st.binary(max_size=6),
)
def test_any_damage_gives_a_melody_or_a_plain_error(data, at, junk):
    try:
        notes = read(data[:at] + junk + data[at + len(junk) :]).notes
    except CoachError as error:
        assert "tune" in str(error)
    else:
        assert all(note.end_s > note.start_s for note in notes)


def test_our_tunes():
    first, *others = tunes().values()
    assert (first.name, [n.midi for n in first.notes[:5]]) == (
        "Amazing Grace",
        [62, 67, 71, 67, 71],
    )
    assert len(others) >= 6


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_lyrics_however_saved(encoding):
    data = "[Verse 1]\r\n[00:01.20]Frère Jacques,\tdormez-vous?\r\nChorus:\r\nI\u2019m here".encode(
        encoding
    )
    assert lyric_words(read_lyrics(data, "x")) == [
        "Frère",
        "Jacques",
        "dormez",
        "vous",
        "I\u2019m",
        "here",
    ]


def test_only_the_verse_that_was_sung_is_held_to_account():
    heard = [
        Word(text=text, heard=True, start_s=n, end_s=n + 0.9)
        for n, text in enumerate(["I", "once", "was", "toast,", "but", "now", "I'm", "found"])
    ]
    placed = place_words(lyric_words(tunes()["amazing-grace"].lyrics), heard, 0, 8)
    placed = list(placed.values())
    assert " ".join(word.text for word in placed) == "I once was lost but now am found"
    assert [(w.text, w.start_s) for w in placed if not w.heard] == [("lost", 2.9), ("am", 5.9)]
    assert place_words(lyric_words(tunes()["twinkle"].lyrics), heard, 0, 8) == {}
