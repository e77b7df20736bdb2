import pytest
from hypothesis import given
from hypothesis import strategies as st

from coach.reference.lyric_files import read_lyrics
from coach.reference.lyric_sheets import languages, only_words, timed_lines
from coach.reference.lyrics import lyric_words
from coach.reference.performance import listen
from coach.reference.song import Song
from coach.schema import Word
from examples.takes import tune
from examples.voice import sing
from tests.support import take_of

TIMES_S = [1.0, 4.5, 8.0, 11.5]
ENGLISH = ["The river runs home", "And the night is long", "Carry my song", "Over the water"]
CHINESE = ["河水流回家", "夜晚很漫长", "带上我的歌", "越过那水面"]
SPANISH = ["El río vuelve a casa", "Y la noche es larga", "Lleva mi canción", "Sobre el agua"]
JAPANESE = ["川は家へ流れる", "夜は長い", "歌を運んで", "水の向こうへ"]
RUSSIAN = ["Река бежит домой", "И ночь длинна", "Неси мою песню", "Над водой"]


def lrc(lines, later_s=0):
    return [f"[00:{at_s + later_s:05.2f}]{line}" for at_s, line in zip(TIMES_S, lines, strict=True)]


def in_turn(*blocks):
    return "\n".join(line for lines in zip(*blocks, strict=True) for line in lines)


def on_one_line(form):
    return lambda one, other: "\n".join(lrc(list(map(form.format, one, other))))


LAYOUTS = {
    "same time": lambda one, other: in_turn(lrc(one), lrc(other)),
    "nearly": lambda one, other: in_turn(lrc(one), lrc(other, 0.01)),
    "second block": lambda one, other: "\n".join(["[ti:River]", *lrc(one), "", *lrc(other)]),
    "slash": on_one_line("{} / {}"),
    "bar": on_one_line("{}|{}"),
    "brackets": on_one_line("{} ({})"),
}


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize(
    "pair",
    [(ENGLISH, CHINESE), (CHINESE, ENGLISH), (SPANISH, ENGLISH), (JAPANESE, CHINESE)],
    ids=lambda pair: pair[0][0][:3],
)
def test_a_translation_is_kept_apart_also_once_stored(layout, pair):
    text, wanted = LAYOUTS[layout](*pair), ["\n".join(lines) for lines in pair]
    assert languages(text) == languages(read_lyrics(text.encode(), "a.lrc")) == wanted
    assert lyric_words(text) == lyric_words(wanted[0])
    assert timed_lines(text) == list(zip(TIMES_S, pair[0], strict=True))


@pytest.mark.parametrize("other", [CHINESE, RUSSIAN])
@pytest.mark.parametrize("form", ["{} {}", "{}{}", "{}【{}】", "{} - {}"])
def test_another_script_needs_no_separator(form, other):
    assert languages(on_one_line(form)(ENGLISH, other)) == ["\n".join(ENGLISH), "\n".join(other)]


def test_three_languages_and_subtitles():
    assert len(languages(in_turn(lrc(JAPANESE), lrc(ENGLISH), lrc(CHINESE)))) == 3
    cues = "".join(
        f"{n}\n00:00:0{n},000 --> 00:00:0{n},900\n{one}\n{other}\n\n"
        for n, (one, other) in enumerate(zip(ENGLISH, CHINESE, strict=True), 1)
    )
    assert timed_lines(cues) == list(enumerate(ENGLISH, 1))
    assert timed_lines(cues, 1) == list(enumerate(CHINESE, 1))


@pytest.mark.parametrize(
    "text",
    [
        in_turn(lrc(ENGLISH), lrc(["to the sea", "with you", "on your way", "far away"])),
        in_turn(lrc(SPANISH), lrc(["a la mar", "y es fría", "mi amor", "sobre la arena"])),
        "\n".join(f"[00:00.00]{line}" for line in ENGLISH),
        "\n".join([*lrc(ENGLISH), "[00:04.50]Ooh la"]),
        "\n".join(lrc([*ENGLISH[:2], *CHINESE[2:]])),
        on_one_line("{} {}")(CHINESE, ["oh", "yeah", "oh", "yeah"]),
        on_one_line("{} ({})")(ENGLISH, ["runs home", "is long", "my song", "the water"]),
    ],
)
def test_lines_that_share_a_time_or_a_line_may_all_be_sung(text):
    (words,) = languages(text)
    assert sorted(words.split("\n")) == sorted(line[10:] for line in text.split("\n"))


def test_times_follow_the_offset_and_repeats():
    text = "[offset:+500]\n[00:09.00][00:00.20]Car-ry <00:09.50>me\n[00:04]\n[00:05]home"
    assert timed_lines(text) == [(0, "Carry me"), (4.5, "home"), (8.5, "Carry me")]
    assert timed_lines("\n".join(ENGLISH)) == []


@given(st.lists(st.tuples(st.integers(0, 3), st.text("ab 河の/(|)", max_size=8)), max_size=9))
def test_any_timed_text_gives_lines_in_order(lines):
    text = "\n".join(f"[00:0{at_s}]{line}" for at_s, line in lines)
    times_s = [at_s for at_s, _ in timed_lines(text)]
    assert times_s == sorted(times_s) and bool(times_s) == bool(only_words(text))


def test_the_language_that_was_sung_is_checked_whichever_comes_first(monkeypatch):
    def hear(take, pieces, language, source):
        said = " ".join(ENGLISH if language == "en" else sung).split()
        return [Word(text=w, heard=True, start_s=n, end_s=n + 1) for n, w in enumerate(said)]

    monkeypatch.setattr("coach.checkpoints.is_installed", lambda: True)
    monkeypatch.setattr("coach.checkpoints.local_source", str)
    monkeypatch.setattr("coach.listening.words.worded_pieces", lambda _: [(0.0, 15.0)])
    monkeypatch.setattr("coach.listening.words.hear_words", hear)
    known = listen(take := take_of(sing(tune()[:6])))
    for sung in (ENGLISH, CHINESE):
        heard = listen(take, Song(lyrics=in_turn(lrc(CHINESE), lrc(ENGLISH))), known)
        assert [word.text for word in heard.words_sung] == lyric_words("\n".join(sung))
        assert "more than one language" in heard.remarks[0]
