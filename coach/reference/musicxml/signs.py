"""The signs that give a score its form, from whichever part has them, as playback or as print."""

import re
from dataclasses import dataclass
from xml.etree.ElementTree import Element

MAX_BARS = 5_000  # heuristic: hours of music
_BAR_END_TENTHS = 60  # heuristic: a sign this far into a bar stands at its end
_JUMP = re.compile(r"\b(?:d\. ?([cs])(?:\.? ?s)*\b|d([cs])(?: al\b|$)|da (c)apo|dal (s)egno)")
_TO_CODA = re.compile(r"\b(?:to|al+a?|zur) (?:the )?(?:coda|\U0001d10c)|^to$")
_CODA = re.compile(r"\W*coda\b\W*[i\d]*\W*|\U0001d10c")
_FINE = re.compile(r"\W*(?:fine|fin|ende?)\W*")
_TIMES = re.compile(r"\b(?:(\d\d?) ?(?:x|\u00d7|times)|[x\u00d7] ?(\d\d?))(?!\w)")


@dataclass
class Bar:
    """Where a sign is text, it is the name that pairs a jump with its goal, or is empty."""

    number: str
    opens: bool = False
    closes: bool = False
    times: int | None = None
    ending: frozenset[int] | None = None  # that starts here; empty if it has no number
    ending_stops: bool = False
    segno: str | None = None
    coda: str | None = None
    to_coda: str | None = None
    dal_segno: str | None = None
    da_capo: bool = False
    al_fine: bool = False
    fine: bool = False

    @property
    def jumps(self) -> bool:
        return self.da_capo or self.dal_segno is not None


def words_of(direction: Element) -> str:
    return " ".join(" ".join(w.text or "" for w in direction.iter("words")).lower().split())[:200]


def read_signs(root: Element) -> list[Bar]:
    """One for each bar, or for one more than the limit."""
    parts = [part.findall("measure")[: MAX_BARS + 1] for part in root.iterfind("part")]
    longest = max(parts, key=len, default=[])
    # A spare bar at each end takes the signs that point off the score.
    bars = [Bar(each.get("number", "")[:8]) for each in (Element(""), *longest, Element(""))]
    marked: dict[int, bool] = {}  # bars with a coda sign, and whether it stands at the end
    for measures in parts:
        for index, measure in enumerate(measures, 1):
            late = False
            for element in measure:
                late = late or element.tag == "note"
                if element.tag == "barline":
                    left = element.get("location") == "left" or (
                        not late and "location" not in element.attrib
                    )
                    _barline(element, *bars[index - left : index - left + 2])
                    if element.find("coda") is not None:
                        marked[index] = not left
                elif element.tag in ("direction", "sound") and _direction(element, bars[index]):
                    marked[index] = late or _stands_late(element)
    _place_codas(bars, marked)
    return bars[1:-1]


def _stands_late(direction: Element) -> bool:
    places = (each.get("default-x", "").partition(".")[0] for each in direction.iter())
    return any(x.isdecimal() and len(x) < 6 and int(x) > _BAR_END_TENTHS for x in places)


def _numbers(text: str) -> frozenset[int]:
    spans = re.findall(r"(\d\d?)(?:\.? ?[-\u2013] ?(\d\d?))?", text[:80])
    return frozenset(n for a, b in spans for n in range(max(int(a), 1), int(b or a) + 1))


def _barline(barline: Element, before: Bar, after: Bar) -> None:
    for repeat in barline.iterfind("repeat"):
        if repeat.get("direction") == "forward":
            after.opens = True
        else:
            before.closes = True
            if (times := repeat.get("times", "")).isdecimal():
                before.times = max(int(times[:6]), before.times or 1)
    for ending in barline.iterfind("ending"):
        if ending.get("type") == "start":
            after.ending = _numbers(ending.get("number", "")) | _numbers(ending.text or "")
        else:
            before.ending_stops = True
    if barline.find("segno") is not None:
        after.segno = barline.get("segno", "")


def _direction(direction: Element, bar: Bar) -> bool:
    """Notes its signs on the bar. True if it is a coda sign that does not say which end it is."""
    words = words_of(direction)
    sound = {key: value for each in direction.iter("sound") for key, value in each.items()}
    bar.opens |= "forward-repeat" in sound
    if times := _TIMES.search(words):
        bar.times = max(int(times[1] or times[2]), bar.times or 1)
    jump = "".join(found.groups("")) if (found := _JUMP.search(words)) else ""
    if "dalsegno" in sound or jump == "s":
        bar.dal_segno = sound.get("dalsegno") or bar.dal_segno or ""
    elif sound.get("dacapo") == "yes" or jump:
        bar.da_capo = True
    elif "tocoda" in sound or _TO_CODA.search(words):
        bar.to_coda = sound.get("tocoda") or bar.to_coda or ""
    elif "fine" in sound or _FINE.fullmatch(words):
        bar.fine = True
    elif "segno" in sound or direction.find(".//segno") is not None or "\U0001d10b" in words:
        bar.segno = sound.get("segno") or bar.segno or ""
    elif "coda" in sound or direction.find(".//coda") is not None or _CODA.fullmatch(words):
        bar.coda = sound.get("coda") or bar.coda
        return True
    bar.al_fine |= "al fine" in words
    return False


def _place_codas(bars: list[Bar], marked: dict[int, bool]) -> None:
    """The same sign says where to leave and where to land. It lands only after the jump."""
    first_jump = next((index for index, bar in enumerate(bars) if bar.jumps), len(bars))
    told = any(bar.to_coda is not None for bar in bars)
    for index, at_end in marked.items():
        name, bars[index].coda = bars[index].coda or "", None
        if index > first_jump:
            bars[index].coda = name
        elif not told and not (index == first_jump and at_end):
            bars[index - (not at_end)].to_coda = name
