"""The parts of a MusicXML score, plain or zipped, through music21."""

import io
import warnings
import zipfile
import zlib
from contextlib import suppress
from typing import Any
from xml.etree import ElementTree
from xml.parsers import expat

from coach.errors import CoachError
from coach.reference.melody import Target
from coach.reference.parts import Part

MAX_XML_MB = 10  # heuristic: bounds the memory that parsing takes
_MAX_REPEATS = 16  # heuristic: each repeat is written out in memory
_MAX_ELEMENTS = 300_000  # heuristic: bounds the time that parsing takes
_USUAL_QUARTER_S = 0.6  # heuristic: 100 beats a minute, where a score names no tempo


def _too_large(name: str) -> CoachError:
    return CoachError(
        f"{name} expands past the limit of {MAX_XML_MB} MB for a score. Export only the voice part."
    )


def _unzipped(data: bytes, name: str) -> bytes:
    def member(archive: zipfile.ZipFile, path: str) -> bytes:
        with archive.open(path) as file:
            return file.read(MAX_XML_MB * 2**20 + 1)

    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            # Only deflate can be read a little at a time.
            if any(
                i.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
                for i in archive.infolist()
            ):
                raise ValueError(name)
            paths = [p for p in archive.namelist() if p.lower().endswith((".xml", ".musicxml"))]
            named = [p for p in paths if not p.startswith(("META-INF", "__MACOSX"))]
            if "META-INF/container.xml" in paths:
                listed = _parsed(member(archive, "META-INF/container.xml"), name).iterfind(
                    ".//{*}rootfile"
                )
                named = [each.get("full-path", "") for each in listed] or named
            return member(archive, named[0])
    except (zipfile.BadZipFile, zlib.error, EOFError, LookupError, ValueError, RuntimeError):
        raise CoachError(f"{name} is damaged, or is a zip file with no score in it.") from None


def _parsed(data: bytes, name: str) -> ElementTree.Element:
    """Entities are refused before any is expanded, and no DTD is fetched."""
    if len(data) > MAX_XML_MB * 2**20 or data.count(b"<") > 2 * _MAX_ELEMENTS:
        raise _too_large(name)

    def refuse(*_: object) -> None:
        raise CoachError(
            f"{name} defines XML entities, which could expand past the limit of {MAX_XML_MB} MB."
        )

    checker = expat.ParserCreate()
    checker.EntityDeclHandler = refuse
    try:
        checker.Parse(data.lstrip(), True)
        return ElementTree.fromstring(data.lstrip())
    except (expat.ExpatError, ElementTree.ParseError, LookupError, ValueError) as error:
        raise CoachError(f"{name} is not well-formed XML ({error}).") from None


def read_musicxml(data: bytes, name: str) -> list[Part]:
    root = _parsed(_unzipped(data, name) if data.startswith(b"PK") else data, name)
    if root.tag != "score-partwise":
        raise CoachError(
            f"{name} is not a MusicXML score in parts (score-partwise). Export it again."
        )
    for repeat in root.iter("repeat"):
        times = repeat.get("times", "2")
        if not times.isdecimal() or len(times) > 2 or int(times) > _MAX_REPEATS:
            raise CoachError(
                f"{name} repeats a passage more than the limit of {_MAX_REPEATS} times."
            )
    from music21.musicxml.xmlToM21 import MusicXMLImporter

    try:
        with warnings.catch_warnings(action="ignore"):
            importer: Any = MusicXMLImporter()  # type: ignore[no-untyped-call]
            score = importer.xmlRootToScore(root)
            with suppress(Exception):  # repeats that do not pair up are played once
                score = score.expandRepeats()
            return [_part(part, _tempos(score)) for part in score.toSoundingPitch().parts]
    except Exception as error:  # music21 has no one error for a damaged score
        raise CoachError(f"{name} could not be read as a score ({type(error).__name__}).") from None


def _tempos(score: Any) -> list[tuple[float, float]]:
    """From which quarter note, and how long a quarter note then lasts."""
    marks = score.flatten().getElementsByClass("MetronomeMark")
    speeds = {float(mark.offset): bpm for mark in marks if (bpm := mark.getQuarterBPM())}
    return sorted(({0.0: _USUAL_QUARTER_S} | {at: 60 / bpm for at, bpm in speeds.items()}).items())


def _part(staff: Any, tempos: list[tuple[float, float]]) -> Part:
    def seconds(quarters: float) -> float:
        ends = [at for at, _ in tempos[1:]] + [quarters]
        return sum(
            max(min(end, quarters) - at, 0) * length_s
            for (at, length_s), end in zip(tempos, ends, strict=True)
        )

    part = Part(" ".join((staff.partName or "").split()))
    for note in staff.stripTies().flatten().notes:
        if note.quarterLength and getattr(note, "pitches", None) and "Harmony" not in note.classes:
            start, length = float(note.offset), float(note.quarterLength)
            top = max(float(each.ps) for each in note.pitches)
            part.notes.append(Target(seconds(start), seconds(start + length), top))
            for word in note.lyrics[:1]:
                part.lyrics += (word.text or "") + " " * (word.syllabic not in ("begin", "middle"))
    return part
