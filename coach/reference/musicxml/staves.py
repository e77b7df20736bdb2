"""One part's notes, words and tempo marks, through music21.

music21 is shown nothing else of a bar, so nothing else can stop it.
"""

import math
import re
import warnings
from typing import Any
from xml.etree.ElementTree import Element

from music21 import duration
from music21.musicxml.xmlToM21 import MeasureParser, PartParser, musicXMLTypeToType

from coach.reference.musicxml.signs import words_of
from coach.reference.musicxml.written import Chord, Grace, Note, Staves, Swing

_OF_A_NOTE = ("chord", "pitch", "rest", "duration")
_NO_PITCH = ("slash", "x", "cross")  # note heads for strumming and for speech
_TEMPOS = (5.0, 1000.0)  # heuristic: quarter notes a minute that can be meant
_SWUNG = re.compile(r"\b(?:swing(?! low)|swung|shuffle)")
_STRAIGHT = re.compile(r"\b(?:straight|even (?:8|eighth|quaver)|(?:no|not|non|don't) sw[iu]ng)")
_USUAL_SWING = 2 / 3  # of the beat, for its first half


def _number(text: str | None, default: float = 0.0) -> float:
    found = re.search(r"-?\d{1,9}(?:\.\d{1,9})?", text or "")
    return float(found[0]) if found else default


def _quarters(kind: str | None) -> float:
    try:
        return float(duration.convertTypeToQuarterLength(musicXMLTypeToType((kind or "").strip())))
    except Exception:  # music21 has no one error for a name that it does not know
        return 0.0


def _tempo(direction: Element) -> float:
    """Quarter notes a minute, or 0."""
    if played := max((_number(each.get("tempo")) for each in direction.iter("sound")), default=0):
        return played
    beat = _quarters(direction.findtext(".//metronome/beat-unit"))
    dotted = direction.find(".//metronome/beat-unit-dot") is not None
    return _number(direction.findtext(".//per-minute")) * beat * (1.5 if dotted else 1)


def _swing(direction: Element) -> Swing | None:
    words = words_of(direction)
    if direction.find(".//swing/straight") is not None or _STRAIGHT.search(words):
        return Swing(1.0, 0.5)
    beat = 0.5 if "16" in words + direction.findtext(".//swing/swing-type", "") else 1.0
    first, second = (
        _number(direction.findtext(f".//swing/{each}")) for each in ("first", "second")
    )
    if first > 0 and second > 0:
        return Swing(beat, first / (first + second))
    printed = direction.find(".//metronome-tuplet") is not None
    return Swing(beat, _USUAL_SWING) if printed or _SWUNG.search(words) else None


class _Bar(MeasureParser):
    """Keeps each element that music21 reads beside the place where it falls."""

    def __init__(self, measure: Element, part: PartParser) -> None:
        shown, self.originals = Element("measure"), {}
        for element in measure:
            if element.tag in ("note", "attributes"):
                self.originals[bare := _bare(element)] = element
                shown.append(bare)
            elif element.tag in ("backup", "forward", "direction", "sound"):
                shown.append(element)
        super().__init__(shown, part)
        self.found: list[tuple[float, Element, Any]] = []

    def _keep(self, element: Element, read: Any = None) -> Any:
        self.found.append(
            (float(self.offsetMeasureNote), self.originals.get(element, element), read)
        )
        return read

    def xmlToSimpleNote(self, mxNote: Element, freeSpanners: bool = True) -> Any:
        return self._keep(mxNote, super().xmlToSimpleNote(mxNote, freeSpanners))

    def xmlToRest(self, mxRest: Element) -> Any:
        return self._keep(mxRest, super().xmlToRest(mxRest))  # type: ignore[no-untyped-call]

    def xmlBackup(self, mxObj: Element) -> None:
        self._keep(mxObj)
        super().xmlBackup(mxObj)

    def xmlDirection(self, mxDirection: Element) -> None:
        self._keep(mxDirection)

    def xmlSound(self, mxSound: Element) -> None:
        self._keep(mxSound)


def _bare(element: Element) -> Element:
    bare = Element(element.tag)
    if element.tag == "attributes":
        bare.extend([each for each in element.iterfind("divisions") if _number(each.text) > 0])
        return bare
    kept = {each.tag: each for each in element if each.tag in _OF_A_NOTE}
    if element.find("grace") is not None:
        kept.pop("duration", None)
    if "pitch" in kept:
        kept.pop("rest", None)
    elif kept.pop("chord", None) is None:  # a drum's note only takes up time
        kept["rest"] = Element("rest")
    else:
        return Element("unpitched")
    bare.extend(kept.values())
    return bare


def _words(parser: _Bar, note: Element) -> dict[str, str]:
    """Each verse's syllable."""
    found = {}
    for place, element in enumerate(note.iterfind("lyric"), 1):
        try:
            lyric: Any = parser.xmlToLyric(element)
        except AttributeError:  # an empty tag
            continue
        text = "".join(
            (each.text or "").rstrip("-_")
            + " " * (each.syllabic not in ("begin", "middle") and not each.text.endswith("-"))
            for each in lyric.components or [lyric]
            if each.text
        )
        if any(map(str.isalpha, text)):  # figured bass is often typed as lyrics
            found[element.get("number", str(place))] = text
    return found


def _note(parser: _Bar, bar: int, at: float, element: Element, read: Any, shift: float) -> Note:
    ties = {each.get("type") for tag in ("tie", "tied") for each in element.iter(tag)}
    sizes = {each.get("size") for each in element.iterfind("type")}
    grace = None
    if (sign := element.find("grace")) is not None:
        share = _number(sign.get("steal-time-following")) / 100
        grace = Grace(_quarters(element.findtext("type")), sign.get("slash") == "yes", share)
    pitched = read.isNote and element.findtext("notehead", "").strip() not in _NO_PITCH
    length, midi = float(read.duration.quarterLength), read.pitch.ps + shift if pitched else None
    if not (math.isfinite(at + length) and length >= 0 and 0 <= (midi or 0) < 128):
        raise ValueError(bar)
    return Note(
        bar,
        at,
        length,
        midi,
        _words(parser, element),
        grace,
        small=element.find("cue") is not None or "cue" in sizes,
        tied_on=bool(ties & {"start", "continue"}),
        tied_from=bool(ties & {"stop", "continue"}),
    )


def read_staves(part: Element) -> Staves | None:
    """None if its notes are damaged."""
    try:
        with warnings.catch_warnings(action="ignore"):
            return _read(part)
    except Exception:  # music21 has no one error for a damaged score
        return None


def _read(part: Element) -> Staves:
    staves, context, shift, metre = Staves(), PartParser(), 0.0, 4.0
    for bar, measure in enumerate(part.iterfind("measure")):
        for each in measure.iterfind("attributes/transpose"):
            shift = _number(each.findtext("chromatic")) + 12 * _number(
                each.findtext("octave-change")
            )
        for each in measure.iterfind("attributes/time"):
            unit = _number(each.findtext("beat-type"))
            metre = 4 * _number(each.findtext("beats")) / unit if unit > 0 else metre
        parser = _Bar(measure, context)
        parser.parse()  # type: ignore[no-untyped-call]
        length, run, homes = float(parser.offsetMeasureNote), 1, dict[str, str]()
        for at, element, read in parser.found:
            length = max(length, at)
            if element.tag == "backup":
                run, homes = run + 1, {}
            elif element.tag != "note":
                if _TEMPOS[0] <= (tempo := _tempo(element)) <= _TEMPOS[1]:
                    staves.tempos[bar, at] = tempo
                if swing := _swing(element):
                    staves.swings[bar] = swing
            elif read.isNote or (
                element.get("print-object") != "no" and element.find("unpitched") is None
            ):
                note = _note(parser, bar, at, element, read, shift)
                if element.find("chord") is not None and staves.chords:
                    staves.chords[-1].notes.append(note)
                    continue
                voice = element.findtext("voice", "").strip() or str(run)
                # A voice that crosses to another staff is still its first staff's.
                staff = homes.setdefault(voice, element.findtext("staff", "1").strip())
                staves.chords.append(Chord(staff, voice, [note]))
        staves.lengths.append(length)
        staves.metres.append(metre)
    return staves
