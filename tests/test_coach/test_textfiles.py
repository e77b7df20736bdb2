import pytest
from hypothesis import given
from hypothesis import strategies as st

from coach.coaches.catalogue import find_model
from coach.reference.lyric_files import read_lyrics
from coach.textfiles import decode_text

RUSSIAN = "Ой, мороз, мороз,\nне морозь меня,\nне морозь меня, моего коня."  # noqa: RUF001
JAPANESE = "さくら さくら\n野山も里も 見わたす限り\nかすみか雲か 朝日ににおう"
KOREAN = "아리랑 아리랑 아라리요\n아리랑 고개로 넘어간다"
FRENCH = "Frère Jacques, dormez-vous?\nSonnez les matines, s\u2019il vous plaît."


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (RUSSIAN, "cp1251"),
        (JAPANESE, "shift_jis"),
        (KOREAN, "cp949"),
        (FRENCH, "cp1252"),
        *[(KOREAN, each) for each in ("utf-8", "utf-8-sig", "utf-16")],
        *[(FRENCH, each) for each in ("utf-16-le", "utf-16-be")],
    ],
)
def test_lyrics_are_read_as_they_were_written(text, encoding):
    assert read_lyrics(text.replace("\n", "\r\n").encode(encoding), "words.txt") == text


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("", "ascii"),
        ("a", "ascii"),
        ("C+E-G", "ascii"),
        ("é", "utf-8"),
        ("la", "utf-16"),
        ("la la la", "utf-16-be"),
        ("café", "cp1252"),
        ("don\u2019t stop", "cp1252"),
        ("Калинка", "cp1251"),
        ("さくら", "shift_jis"),
        ("ソプラノ アルト テノール バス", "shift_jis"),
        ("아리랑", "cp949"),
    ],
)
def test_short_texts(text, encoding):
    assert decode_text(text.encode(encoding)) == text


def test_an_accent_far_into_a_file_is_seen():
    assert decode_text(("la " * 100_000 + "é").encode()).endswith(" é")


@given(st.text(st.characters(categories=["L", "Zs"])), st.sampled_from(["utf-8", "utf-16"]))
def test_unicode_comes_back_unchanged(text, encoding):
    assert decode_text(text.encode(encoding)) == text


@given(st.binary())
def test_any_bytes_give_text_with_plain_line_endings(data):
    assert "\r" not in decode_text(data)


def test_the_models_file_is_read_the_same_way(tmp_path, monkeypatch):
    name = "Моя модель на домашнем сервере"
    (path := tmp_path / "models.toml").write_text(f'[models.acoustic]\nname = "{name}"', "cp1251")
    monkeypatch.setenv("VOCAL_COACH_MODELS", str(path))
    assert find_model("acoustic").name == name
