"""The manual's links lead somewhere, and its Python examples run."""

import doctest
import inspect
import re
import shutil
from functools import cache
from pathlib import Path
from urllib.parse import unquote, urlsplit

import numpy as np
from markdown_it import MarkdownIt

import coach
from coach.audio.take import RATE_HZ
from tests.support import write_wav

ROOT = Path(__file__).parents[1]
PAGES = sorted([*ROOT.glob("*.md"), *(ROOT / "docs").rglob("*.md")])
PYTHON_PAGE = ROOT / "docs" / "python.md"


@cache
def blocks(page):
    return MarkdownIt().enable("table").parse(page.read_text("utf-8"))


def anchors(page):
    """As GitHub makes them from headings."""
    found = set()
    for index, block in enumerate(blocks(page)):
        if block.type == "heading_open":
            text = "".join(each.content for each in blocks(page)[index + 1].children)
            slug = re.sub(r"[^\w\- ]", "", text.lower()).replace(" ", "-")
            names = (f"{slug}-{count}" if count else slug for count in range(len(found) + 1))
            found.add(next(name for name in names if name not in found))
    return found


def links(page):
    """The file and the anchor of each link and picture that stays in the project."""
    for token in (each for block in blocks(page) for each in block.children or ()):
        if token.type in ("link_open", "image"):
            url = urlsplit(token.attrs.get("href") or token.attrs.get("src"))
            if not url.scheme:
                file = (page.parent / unquote(url.path)).resolve() if url.path else page
                yield file, unquote(url.fragment)


def test_every_link_and_anchor_resolves():
    broken = [
        f"{page.name}: {file.name}#{anchor}"
        for page in PAGES
        for file, anchor in links(page)
        if not file.exists() or (anchor and anchor not in anchors(file))
    ]
    assert broken == []


def test_every_page_and_picture_is_linked_to():
    linked = {file for page in PAGES for file, _ in links(page) if file != page}
    files = {each for each in (ROOT / "docs").rglob("[!.]*") if each.is_file()}
    assert files and files - linked == set()


def test_the_python_examples_run(tmp_path, monkeypatch, synthetic_take):
    shutil.copy(synthetic_take, tmp_path / "take.wav")
    write_wav(tmp_path / "silence.wav", np.zeros(3 * RATE_HZ))
    monkeypatch.chdir(tmp_path)
    code = "\n".join(each.content for each in blocks(PYTHON_PAGE) if each.info == "pycon")
    examples = doctest.DocTestParser().get_doctest(code, {}, PYTHON_PAGE.name, None, None)
    result = doctest.DocTestRunner(verbose=False).run(examples)
    assert result.attempted and not result.failed
    functions = [name for name in coach.__all__ if inspect.isfunction(getattr(coach, name))]
    assert [name for name in functions if f"coach.{name}(" not in code] == []


def test_the_python_page_has_every_public_name_and_keyword():
    named = set(re.findall(r"`(?:coach\.)?(\w+)`", PYTHON_PAGE.read_text("utf-8")))
    keywords = set(inspect.signature(coach.review).parameters) - {"path"}
    assert {*coach.__all__, *keywords} - named == set()
