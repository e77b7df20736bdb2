"""Any reference in, a `Melody` out. The format is read from the bytes, never from the name."""

import os
import re
import tomllib
from contextlib import suppress
from functools import cache
from importlib.resources import files
from pathlib import Path

from coach.audio.decoding import MAX_FILE_MB, decode_stereo, decode_take, take_name
from coach.audio.take import Take
from coach.errors import CoachError
from coach.listening import check
from coach.listening.frames import measure_frames
from coach.listening.scene import Source, hear_scene
from coach.reference import parts, ultrastar
from coach.reference.aims import aimed_notes
from coach.reference.melody import Line, Melody, Target
from coach.reference.midi import is_midi, read_midi
from coach.reference.musicxml import read_musicxml
from coach.reference.released import take_apart
from coach.reference.song_chart import MAX_SONG_S, is_song_chart, read_song_chart
from coach.reference.table import midi_of
from coach.reference.tracks import drawn, read_pitches
from coach.reference.wrong_file import WrongFileError, no_tune
from coach.textfiles import decode_text

FORMATS = "A recording of the melody, MIDI, MusicXML, UltraStar, or a table of times and notes"
_PICTURES = (b"%PDF", b"\xff\xd8\xff", b"\x89PNG")
_HEAD_BYTES = 8192  # heuristic: enough to tell a format by
_EXACT_SEMITONES = 0.02  # heuristic: notes this near the keys were written, not performed
_SCORE_IN_XML = re.compile(r"<(?:!DOCTYPE )?score-(?:part|time)wise")
_MIXED = 0.5  # heuristic: a probability or share past which a thing counts as heard
_BAND_SHARE = 0.03  # heuristic: of a mix's power; with less, one voice or instrument is alone
_UNCLEAR = (
    "The melody's recording has chords or a band, and no singer can be made out over them, so its "
    "notes may be the backing's. Sheet music, or one voice or piano line alone, is more reliable."
)


@cache
def tunes() -> dict[str, Melody]:
    """The melodies that we ship, by id."""
    found = {}
    for name, tune in tomllib.loads((files(__package__) / "tunes.toml").read_text("utf-8")).items():
        notes, at_s, prompts = [], 0.0, iter(re.findall(r"\S+\s*", tune.get("prompts", "")))
        for word in tune["notes"].split():
            note, _, beats = word.partition(":")
            length_s = float(beats or 1) * 60 / tune["beats_per_minute"]
            if midi := midi_of(note):
                prompt = next(prompts, "").lstrip("_ \n")
                notes.append(Target(at_s, at_s + length_s, midi, prompt=prompt))
            at_s += length_s
        found[name] = Melody(tune["title"], tuple(notes), lyrics=tune.get("lyrics", "").strip())
    return found


def read_file(path: Path, what: str, limit_mb: int = MAX_FILE_MB) -> bytes:
    try:
        if path.stat().st_size > limit_mb * 2**20:
            raise CoachError(f"The {what} {take_name(path)} is over the limit of {limit_mb} MB.")
        return path.read_bytes()
    except OSError as error:
        raise CoachError(
            f"The {what} {take_name(path)} could not be opened: {error.strerror}."
        ) from None


def load_melody(source: str | os.PathLike[str], part: str | None = None) -> Melody:
    """A file, or the id of one of our tunes."""
    path = Path(source)
    if not path.is_file() and (tune := tunes().get(str(source).lower().replace(" ", "-"))):
        return tune
    if not path.exists():
        raise CoachError(
            f"The melody {take_name(path)} was not found. Ours are: {', '.join(tunes())}."
        )
    return read_melody(read_file(path, "melody"), take_name(path), part)


def is_text(head: bytes) -> bool:
    text = decode_text(head[:2048])
    return (
        bool(text)
        and not text.startswith("#!AMR")
        and all(c >= " " or c in "\t\n\x1a" for c in text)
    )


def read_players(data: bytes, name: str) -> tuple[list[parts.Player], tuple[str, ...]] | None:
    """From a format that has parts and words, with any warning. None if it is not one."""
    if is_midi(data):
        return read_midi(data, name)
    head = decode_text(data[:_HEAD_BYTES])
    if data.startswith(b"PK\x03") or _SCORE_IN_XML.search(head):
        return read_musicxml(data, name)
    if ultrastar.is_chart(head):
        return ultrastar.read_chart(data, name), ()
    return None


def read_score(data: bytes, name: str, part: str | None = None) -> Melody | None:
    found = read_players(data, name)
    return parts.choose(name, *found, part) if found else None


def read_melody(data: bytes, name: str, part: str | None = None) -> Melody:
    try:
        return _read_melody(data, name, part)
    except WrongFileError as error:
        raise no_tune(name, error.plainly) from None


def _read_melody(data: bytes, name: str, part: str | None) -> Melody:
    if is_song_chart(data):
        return read_song_chart(data, name).melody()
    if score := read_score(data, name, part):
        return score
    if decode_text(data[:_HEAD_BYTES]).lstrip().startswith("<"):  # the reader says what is wrong
        return parts.choose(name, *read_musicxml(data, name), part)
    if data.startswith(_PICTURES):
        raise no_tune(name, "It is a PDF or a picture, and printed music cannot be read.")
    if is_text(data):
        found = read_pitches(data, name)
        if isinstance(found, Line):
            return from_line(name, found)
        written = all(abs(note.midi - round(note.midi)) < _EXACT_SEMITONES for note in found)
        return Melody(name, tuple(found)) if written else from_line(name, drawn(found))
    try:
        take = decode_take(data, name)
        check.require_sound(take)
    except CoachError as error:
        raise CoachError(f"{name} cannot be used as the melody. {error}") from None
    return _from_recording(take, data)


def _from_recording(take: Take, data: bytes) -> Melody:
    frames = measure_frames(take)
    scene = hear_scene(frames)
    source = scene.source[frames.sounding].mean(axis=0).argmax()
    sung = scene.source[:, Source.SINGING] > _MIXED
    backed = sung[frames.sounding].mean() > 0.2 and scene.backing[sung].mean() > _MIXED
    unclear = frames.voiced[frames.level_db > -20].mean() < _MIXED
    if (backed or unclear or source != Source.SINGING) and take.end_s <= MAX_SONG_S:
        with suppress(WrongFileError):
            found = take_apart(decode_stereo(data, take.name, MAX_SONG_S), take.name)
            if found.backing.var() >= _BAND_SHARE * found.mix.var():
                return found.melody
    if source == Source.SPEECH:
        raise no_tune(take.name, "It sounds like speech.")
    # A teacher may talk between the phrases.
    voiced = frames.voiced & (scene.source[:, Source.SPEECH] < _MIXED)
    line = Line.from_f0(frames.origin_s, frames.f0_hz, voiced, frames.level_db)
    return from_line(take.name, line, (*take.warnings, *[_UNCLEAR] * bool(backed or unclear)))


def from_line(name: str, line: Line, warnings: tuple[str, ...] = ()) -> Melody:
    return Melody(name, tuple(aimed_notes(line)), warnings=warnings, performed=True)
