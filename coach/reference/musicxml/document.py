"""A score's XML, unzipped and within the limits."""

import io
import re
import zipfile
import zlib
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from coach.errors import CoachError
from coach.reference.parts import MAX_PARTS
from coach.reference.wrong_file import WrongFileError
from coach.textfiles import decode_text

MAX_XML_MB = 20  # heuristic: bounds the memory that parsing takes
MAX_SCORE_NOTES = 20_000  # heuristic: music21 reads this many in a few seconds
_MAX_TAGS = 1_200_000  # heuristic: bounds the time that parsing takes
_SMALLER = "Export only the voice part."
# Notation programs let these into titles and lyrics, where they would stop the parser.
_NOT_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f]|&nbsp;|&(?!(?:amp|lt|gt|quot|apos|#\w{1,9});)")


def _not_a_score(name: str, cause: str) -> CoachError:
    return WrongFileError(f"{name} {cause}.", f"It {cause}.")


def _too_large(name: str) -> CoachError:
    return CoachError(f"{name} expands past the limit of {MAX_XML_MB} MB for MusicXML. {_SMALLER}")


def _unzipped(data: bytes, name: str) -> bytes:
    def member(archive: zipfile.ZipFile, path: str) -> bytes:
        # Only deflate can be read a little at a time.
        if archive.getinfo(path).compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise ValueError(path)
        with archive.open(path) as file:
            return file.read(MAX_XML_MB * 2**20 + 1)

    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            paths = [p for p in archive.namelist() if not p.startswith("__MACOSX")]
            named = [p for p in paths if p.lower().endswith((".xml", ".musicxml", ".mscx"))]
            if "META-INF/container.xml" in paths:
                listed = _parsed(member(archive, "META-INF/container.xml"), name)
                roots = [each.get("full-path") for each in listed.iterfind(".//{*}rootfile")]
                named = [p for p in named if p in roots] or named
            return member(archive, next(p for p in named if not p.startswith("META-INF")))
    except (
        zipfile.BadZipFile,
        zlib.error,
        EOFError,
        LookupError,
        ValueError,
        RuntimeError,
        StopIteration,
    ):
        raise _not_a_score(name, "is damaged, or has no sheet music in it") from None


def _parsed(data: bytes, name: str) -> Element:
    """Entities are refused before any is expanded, and no DTD is fetched."""
    if len(data) > MAX_XML_MB * 2**20 or data.count(b"<") + data.count(b"&") > _MAX_TAGS:
        raise _too_large(name)
    text = _NOT_XML.sub(" ", decode_text(data)).strip()
    if "<!ENTITY" in text:
        raise CoachError(
            f"{name} defines XML entities, which could expand past the limit of {MAX_XML_MB} MB."
        )
    try:
        return ElementTree.fromstring(text)
    except (ElementTree.ParseError, ValueError) as error:
        where = f" at line {error.position[0]}" if isinstance(error, ElementTree.ParseError) else ""
        raise _not_a_score(name, f"is not sheet music, or is damaged{where}") from None


def _in_parts(root: Element) -> Element:
    """From a score written bar by bar."""
    score, parts = Element("score-partwise"), {}
    score.extend(root.findall("part-list"))
    for measure in root.iterfind("measure"):
        for part in measure.iterfind("part"):
            if part.get("id") not in parts:
                parts[part.get("id")] = ElementTree.SubElement(score, "part", part.attrib)
            ElementTree.SubElement(parts[part.get("id")], "measure", measure.attrib).extend(part)
    return score


def open_score(data: bytes, name: str) -> Element:
    if len(data) > MAX_XML_MB * 2**20:
        raise _too_large(name)
    root = _parsed(_unzipped(data, name) if data.startswith(b"PK") else data, name)
    if root.tag.startswith("{"):
        for element in root.iter():
            element.tag = element.tag.rpartition("}")[2]
    if root.tag not in ("score-partwise", "score-timewise"):
        raise _not_a_score(name, "is not sheet music in MusicXML")
    return root if root.tag == "score-partwise" else _in_parts(root)


def parts_to_read(root: Element, name: str) -> list[tuple[str, Element]]:
    """Each part with its name. Of a score past the limit, only those with words."""

    def fit(parts: list[Element]) -> bool:
        size = sum(max(len(bar.findall("note")), 1, len(bar) // 2) for p in parts for bar in p)
        return size <= MAX_SCORE_NOTES and len(parts) <= MAX_PARTS

    parts = root.findall("part")
    if not fit(parts):
        parts = [part for part in parts if part.find("measure/note/lyric") is not None]
        if not parts or not fit(parts):
            raise CoachError(
                f"{name} has more than the limit of {MAX_SCORE_NOTES:,} notes and rests, or of "
                f"{MAX_PARTS} parts. {_SMALLER}"
            )
    titles = {
        each.get("id"): each.findtext("part-name", "").strip()
        or each.findtext("score-instrument/instrument-name", "")
        for each in root.iterfind("part-list/score-part")
    }
    return [(titles.get(part.get("id"), ""), part) for part in parts]
