"""Links an ES module and all that it imports into one text, so that nothing has to be built.

A report is one file under one hash, and Streamlit takes a component as one text. Neither can
fetch a second module. Each module keeps a scope of its own, in a function.
"""

import json
import re
from functools import cache
from graphlib import TopologicalSorter
from pathlib import Path

WEB = Path(__file__).parent / "web"

_IMPORT = re.compile(r'^import (\{[\w\s,]+\}) from "(\.[\w./]+\.js)";$', re.MULTILINE)
_EXPORT = re.compile(r"^export (?=(?:const|class|(?:async )?function) (\w+))", re.MULTILINE)
_DEFAULT = re.compile(r"^export default ", re.MULTILINE)
_ADDRESS = re.compile(r'new URL\("(\.[\w./]+\.js)", import\.meta\.url\)\.href')
_OTHER = re.compile(r"^(?:import|export)\b.*", re.MULTILINE)


def linked(entry: Path) -> str:
    """An expression that runs the module, and gives its exports."""
    return _linked(entry.resolve())


@cache
def review_style() -> str:
    return "".join((WEB / name).read_text("utf-8") for name in ("review.css", "public.css"))


@cache
def _linked(entry: Path) -> str:
    sources: dict[Path, str] = {}
    order: TopologicalSorter[Path] = TopologicalSorter()
    waiting = [entry]
    while waiting:
        if (path := waiting.pop()) not in sources:
            sources[path] = path.read_text(encoding="utf-8")
            needs = [_beside(path, name) for _, name in _IMPORT.findall(sources[path])]
            order.add(path, *needs)
            waiting += needs
    names = {path: f"${index}" for index, path in enumerate(order.static_order())}
    modules = (
        f"const {name} = {_scoped(path, sources[path], names)};\n" for path, name in names.items()
    )
    return f'(() => {{\n"use strict";\n{"".join(modules)}return {names[entry]};\n}})()'


def _beside(path: Path, name: str) -> Path:
    return (path.parent / name).resolve()


def _scoped(path: Path, source: str, names: dict[Path, str]) -> str:
    def imported(found: re.Match[str]) -> str:
        wanted = re.sub(r"\sas\s", ": ", found[1])
        return f"const {wanted} = {names[_beside(path, found[2])]};"

    def address(found: re.Match[str]) -> str:
        text = json.dumps(_linked(_beside(path, found[1])))
        return f'URL.createObjectURL(new Blob([{text}], {{ type: "text/javascript" }}))'

    exports = _EXPORT.findall(source) + ["default: $default"] * bool(_DEFAULT.search(source))
    body = _DEFAULT.sub("const $default = ", _EXPORT.sub("", _IMPORT.sub(imported, source)))
    if other := _OTHER.search(body):
        raise ValueError(f"{path.name} has a form that cannot be linked: {other[0]}")
    body = _ADDRESS.sub(address, body)
    return f"(() => {{ // {path.name}\n{body}\nreturn {{ {', '.join(exports)} }};\n}})()"
