import pytest
from hypothesis import given
from hypothesis import strategies as st

from coach import CoachError
from coach.reference.lyric_files import read_lyrics
from tests.scores import graded, keys, meta, midi, pitches, read, summary

TUNE = [60, 62, 64, 67, 69, 67]
HEAD, TAIL = keys(TUNE[:3]), keys(TUNE[3:])
CLEAN = midi(HEAD + TAIL)
RUNNING = b"\0\x3c\x00"  # a note's end, in the status of the last note
FLAWED = {
    "key": midi(meta(0x59, b"\x0c\x07") + HEAD + TAIL),
    "short metre": midi(HEAD + meta(0x58, b"\x04") + TAIL),
    "no tempo": midi(HEAD + meta(0x51, b"\0\0\0") + TAIL),
    "timecode": midi(meta(0x54, b"\xff" * 5) + HEAD + TAIL),
    "loud": CLEAN.replace(b"\x3c\x5a", b"\x3c\xc8"),
    "clock": midi(HEAD + b"\0\xf8" + RUNNING + TAIL),
    "status after sysex": midi(HEAD + b"\0\xf0\x02\xff\xf7" + RUNNING + TAIL),
    "track count": CLEAN[:11] + b"\x09" + CLEAN[12:],
    "no tracks stated": CLEAN[:11] + b"\0" + CLEAN[12:],
    "short length": CLEAN[:21] + b"\x05" + CLEAN[22:],
    "no end": CLEAN[:-4],
    "other chunk": CLEAN[:14] + b"XFIH\0\0\0\x02hi" + CLEAN[14:],
    "padding": CLEAN + b"\x1a" * 99,
    "mac": bytes(128) + CLEAN,
    "riff": b"RIFF\0\0\0\0RMIDdata\0\0\0\0" + CLEAN,
    "keyswitch": midi(b"\0\x90\x02\x40" + HEAD + TAIL),
    "marker": midi(b"\0\x90\x74\x40" + HEAD + b"\0\x80\x74\0" + TAIL),
    "no release": CLEAN.replace(b"\x80\x43", b"\xb0\x43"),
}


@pytest.mark.parametrize("flaw", FLAWED)
def test_a_file_that_players_play_is_read(flaw):
    melody = read(FLAWED[flaw])
    assert summary(melody) == [(n / 2, n / 2 + 0.5, key) for n, key in enumerate(TUNE)]
    assert melody.warnings == ()


def test_a_file_that_is_cut_off_says_so():
    assert pitches(CLEAN[:-20]) == TUNE[:4]
    assert "cut off" in read(CLEAN[:-20]).warnings[0]


@pytest.mark.parametrize(
    ("name", "words", "encoding"),
    [
        ("Ténor", "Frè,re ,Jac,ques ,dor,mez", "utf-8"),
        ("Ténor", "Frè,re ,Jac,ques ,dor,mez", "latin-1"),
        ("Сопрано", "Ка,лин,ка ,ма,лин,ка", "cp1251"),  # noqa: RUF001
        ("ボーカル", "さ,く,ら ,ソ,ラ,に", "shift_jis"),
    ],
)
def test_names_and_words_in_their_own_script(name, words, encoding):
    sung = keys(TUNE, 1, words=[each.encode(encoding) for each in words.split(",")])
    melody = read(midi(keys([70, 72, 74]), meta(3, name.encode(encoding)) + sung), name.upper())
    assert (melody.part, melody.lyrics) == (name, words.replace(",", ""))


@pytest.mark.parametrize(
    ("kind", "syllables"),
    [
        (1, "\\Twin,kle, lit,tle,/star, bright"),
        (5, "Twin,kle ,lit,tle\r,star ,bright "),
        (5, "Twin-,kle,lit-,tle#,star,bright^"),
    ],
)
def test_the_words_point_to_the_tune(kind, syllables):
    words = meta(1, b"@TA song") + b"".join(
        meta(kind, each.encode(), 100 if n else 95) for n, each in enumerate(syllables.split(","))
    )
    busy = meta(3, b"Lead") + keys([72, 74, 76, 77, 79] * 4, 1, 50)
    data = midi(words, busy, meta(3, b"Oboe", 100) + keys(TUNE, 2))
    assert read(data).part == "Oboe"
    assert read_lyrics(data, "x").split() == ["Twinkle", "little", "star", "bright"]


def test_a_games_buttons_are_no_tune():
    data = midi(meta(3, b"PART GUITAR") + keys([60, 61, 62] * 4), meta(3, b"PART VOCALS") + HEAD)
    assert (read(data).parts, pitches(data)) == ((), TUNE[:3])


def test_two_voices_in_one_track():
    alto = [57, 59, 60, 60, 60, 64]
    data = midi(meta(3, b"Soprano, Alto") + keys(list(zip(TUNE, alto, strict=True))))
    assert (pitches(data), pitches(data, "alto")) == (TUNE, alto)
    assert graded(data, alto).part == "Alto"


@given(st.lists(st.binary(max_size=12) | st.sampled_from([HEAD, meta(5, b"la "), b"MTrk\0\0\0\1"])))
def test_any_events_give_a_melody_or_a_plain_refusal(pieces):
    try:
        notes = read(midi(b"".join(pieces))).notes
    except CoachError as error:
        assert "tune" in str(error)
    else:
        times_s = [at_s for each in notes for at_s in (each.start_s, each.end_s)]
        assert times_s == sorted(times_s)
