"""Lyrics from a file: a text of them, or a score that holds them."""

from pathlib import Path

from coach.audio.decoding import take_name
from coach.errors import CoachError
from coach.reference.lyric_sheets import only_words
from coach.reference.lyrics import MAX_BYTES, MAX_WORDS, lyric_words
from coach.reference.musicxml.document import MAX_XML_MB
from coach.reference.reading import is_text, read_file, read_score
from coach.textfiles import decode_text


def load_lyrics(path: Path, part: str | None = None) -> str:
    return only_words(load_sheet(path, part))


def load_sheet(path: Path, part: str | None = None) -> str:
    return read_sheet(read_file(path, "lyrics file", MAX_XML_MB), take_name(path), part)


def read_lyrics(data: bytes, name: str, part: str | None = None) -> str:
    """Only the words."""
    return only_words(read_sheet(data, name, part))


def read_sheet(data: bytes, name: str, part: str | None = None) -> str:
    """As it was saved, with any times and chords."""
    is_document = data.startswith(b"PK") and b"META-INF/container.xml" not in data
    if not is_document and (score := read_score(data, name, part)):
        text = score.lyrics or next((line.lyrics for line in score.lines if line.lyrics), "")
        if not text:
            raise CoachError(f"{name} has notes but no words.")
    elif len(data) > MAX_BYTES:
        raise CoachError(f"The lyrics in {name} are longer than the limit of {MAX_WORDS:,} words.")
    elif not is_text(data) or data.startswith((b"{\\rtf", b"%PDF")):
        raise CoachError(f"The lyrics file {name} is empty or is not plain text. Save it as .txt.")
    else:
        text = decode_text(data)
    lyric_words(text)
    return text
