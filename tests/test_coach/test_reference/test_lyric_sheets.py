import pytest
from hypothesis import given
from hypothesis import strategies as st

from coach import CoachError
from coach.reference.lyric_files import read_lyrics
from coach.reference.lyrics import lyric_words, place_words
from coach.schema import Word

ONE, TWO = "Amazing grace how sweet the sound", "That saved a wretch like me"
CUES = "00:00:0{0}{2}000 --> 00:00:0{1}{2}000\n".format
SHEETS = {
    "lrc": f"[ar:Newton]\n[offset:+9]\n[00:09.10]F: {TWO}\n[00:01]{ONE}\n[00:20.00]",
    "word times": f"[00:01.00]<00:01.00>A<00:01.20>mazing <00:02.00> {ONE[8:]}\n[00:09.00]{TWO}",
    "srt": f"1\n{CUES(1, 2, ',')}♪ <i>{ONE}</i> ♪\n\n2\n{CUES(3, 4, ',')}{{\\an8}}- {TWO}\n[Music]",
    "vtt": f"WEBVTT\n\none\n{CUES(1, 2, '.')}<v Ann>{ONE}\n\nNOTE hm\n\n"
    f"{CUES(3, 4, '.')}{ONE}\n{TWO}",
    "ass": "[Script Info]\nTitle: x\n[V4+ Styles]\n[Events]\n"
    f"Dialogue: 0,0:00:01.00,0:00:09.00,Default,,0,0,0,,{{\\k9}}A{{\\k9}}{ONE[1:]}\\N{TWO}",
    "chords": f"Capo 2\nIntro: G  D/F# (x2)\ne|--3--|\n\nVerse 1\n| G  G7sus4 | Cadd9 N.C.\n{ONE}\n"
    f"Em7b5    Bbmaj7\n{TWO} x2",
    "transcript": f"0:00:01.000,0:00:04.000\n{ONE}\n\n0:05 {TWO}(5000,300)",
    "chordpro": f"{{title: Hymn}}\n# a remark\n{{soc}}\nA[G]mazing [C]{ONE[8:]}\n{TWO}\n{{eoc}}",
    "hymn": f"1. A-maz-ing {ONE[8:]}\nRefrain: {TWO}__",
    "spaced": f"A - maz -- ing {ONE[8:]}\n{TWO}\nWords: John Newton",
}


@pytest.mark.parametrize("kind", SHEETS)
def test_only_the_words_are_words(kind):
    from_file = read_lyrics(SHEETS[kind].encode(), "x")
    assert lyric_words(from_file) == lyric_words(SHEETS[kind]) == f"{ONE} {TWO}".split()


@pytest.mark.parametrize(
    "text",
    [
        "A bridge over the water\nBridge of sighs",
        "Am I a bad egg\nBe a Dad",
        "I love you - yes I do",
        "Fa la-la-la la",
        "Another merry-go-round is turning",
        "Solo en la noche",
        "99 bottles on the wall",
    ],
)
def test_words_that_look_like_markup_stay(text):
    assert lyric_words(text) == text.replace("-", " ").split()


def test_a_line_with_two_times_is_sung_twice():
    assert lyric_words("[00:01.00][00:09.00]again\n[00:05.00]and") == ["again", "and", "again"]


def test_a_joined_word_may_be_heard_as_two():
    said = enumerate(["a", "well", "known", "old", "song"])
    heard = [Word(text=text, heard=True, start_s=n, end_s=n + 1) for n, text in said]
    placed = place_words(lyric_words("a well-known old song"), heard, 0, 5).values()
    assert [(w.heard, w.start_s, w.end_s) for w in placed][1] == (True, 1, 3)


@given(st.lists(st.text(max_size=5) | st.sampled_from("\n".join(SHEETS.values()).split("\n"))))
def test_any_text_gives_words_or_a_plain_refusal(lines):
    try:
        words = lyric_words(read_lyrics("\n".join(lines).encode(), "x"))
    except CoachError as error:
        assert str(error).endswith(".")
    else:
        assert all(word and not word.isspace() for word in words)
