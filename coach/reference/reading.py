"""Any reference in, a `Melody` out. The format is read from the bytes, never from the name."""

import os
import re
import tomllib
from functools import cache
from importlib.resources import files
from pathlib import Path

import numpy as np

from coach.arrays import HOP_S
from coach.audio.decoding import MAX_FILE_MB, decode_take, take_name
from coach.audio.take import Take
from coach.errors import CoachError
from coach.listening import check
from coach.listening.frames import measure_frames
from coach.listening.scene import Source, hear_scene
from coach.listening.tuning import NEARLY_NEXT_CENTS, find_tuning
from coach.reference import parts, ultrastar
from coach.reference.matching import EXERCISE_S
from coach.reference.melody import Line, Melody, Target, fold
from coach.reference.midi import is_midi, read_midi
from coach.reference.musicxml import read_musicxml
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
_MIN_NOTE_S = 0.09  # heuristic: a shorter note in a recording is a passing sound
_SLIP_SEMITONES = 0.4  # heuristic: a leap this near an octave may be the tracker's
_SLIP_GAP_S = 0.05  # heuristic: notes this close are touching
_RINGING_S = 1.2  # heuristic: a piano's last note rings at least this long
_RINGING_NOTES = 3  # heuristic: the most stray notes found in its ringing
_MIX_WARNING = (
    "The melody's recording sounds like a full mix, so its notes may be the backing's. "
    "Sheet music, or one voice or piano line alone, is more reliable."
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
    return _from_recording(take)


def _from_recording(take: Take) -> Melody:
    frames = measure_frames(take)
    scene = hear_scene(frames)
    heard = scene.source[frames.sounding].mean(axis=0)
    if heard.argmax() == Source.SPEECH:
        raise no_tune(take.name, "It sounds like speech.")
    # A teacher may talk between the phrases.
    voiced = frames.voiced & (scene.source[:, Source.SPEECH] < _MIXED)
    line = Line.from_f0(frames.origin_s, frames.f0_hz, voiced, frames.level_db)
    sung = scene.source[:, Source.SINGING] > _MIXED
    backed = sung[frames.sounding].mean() > 0.2 and scene.backing[sung].mean() > _MIXED
    unclear = frames.voiced[frames.level_db > -20].mean() < _MIXED
    return from_line(take.name, line, (*take.warnings, *[_MIX_WARNING] * bool(backed or unclear)))


def from_line(name: str, line: Line, warnings: tuple[str, ...] = ()) -> Melody:
    """The notes that a performance aimed at, on its own scale, with octave slips joined."""
    tuning = find_tuning(line.notes)
    offset = tuning.offset_cents / 100 if tuning else 0.0
    # A reference that comes near a note outside its key means that note.
    meant = {
        t.note.first: t.target + int(t.error_cents / NEARLY_NEXT_CENTS) + offset
        for t in (tuning.notes if tuning and tuning.clear else ())
    }
    notes: list[Target] = []
    for note, heard in zip(line.notes, line.targets(), strict=True):
        aim = meant.get(note.first, heard.midi)
        target = Target(heard.start_s, heard.end_s, aim, heard.midi - aim)
        step = target.midi - notes[-1].midi if notes else 0.0
        brief = (
            notes and min(note.duration_s, notes[-1].end_s - notes[-1].start_s) < 2 * _MIN_NOTE_S
        )
        touching = notes and target.start_s - notes[-1].end_s < _SLIP_GAP_S
        if touching and brief and abs(step) > 6 and np.abs(fold(step)) < _SLIP_SEMITONES:
            longer = max(notes[-1], target, key=lambda each: each.end_s - each.start_s)
            notes[-1] = Target(notes[-1].start_s, target.end_s, longer.midi, longer.bent)
        elif note.stop - note.first >= _MIN_NOTE_S / HOP_S:
            notes.append(target)
    return Melody(name, tuple(_without_ringing(notes)), warnings=warnings, performed=True)


def _without_ringing(notes: list[Target]) -> list[Target]:
    """A tracker finds stray notes in a piano's dying last note, which is an exercise's longest."""
    lengths_s = [note.end_s - note.start_s for note in notes]
    if not notes or notes[-1].end_s - notes[0].start_s > EXERCISE_S or max(lengths_s) < _RINGING_S:
        return notes
    last = int(np.argmax(lengths_s))
    after_s = lengths_s[last + 1 :]
    stray = len(after_s) <= _RINGING_NOTES < last and max(after_s, default=0) < lengths_s[last] / 2
    return notes[: last + 1] if stray else notes
