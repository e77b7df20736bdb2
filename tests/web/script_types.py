"""Writes the scripts' `data.d.ts` files from the Python: python -m tests.web.script_types"""

import json
import os
from dataclasses import is_dataclass
from enum import Enum
from pathlib import Path
from types import NoneType, UnionType
from typing import Literal, Union, get_args, get_origin, get_type_hints

from pydantic import BaseModel
from typing_extensions import is_typeddict

import app.widgets.shapes
import visualizers.shapes

_PLAIN = {str: "string", int: "number", float: "number", bool: "boolean", NoneType: "null"}


def _typescript(kind, found):
    """Adds to `found` each class that it names."""
    origin, parts = get_origin(kind), get_args(kind)
    if origin is Literal:
        return " | ".join(map(json.dumps, parts))
    if origin in (Union, UnionType):
        return " | ".join(_typescript(part, found) for part in parts)
    if origin is list:
        item = _typescript(parts[0], found)
        return f"({item})[]" if " | " in item else f"{item}[]"
    if origin is dict:
        return f"Record<string, {_typescript(parts[1], found)}>"
    if kind in _PLAIN:
        return _PLAIN[kind]
    if issubclass(kind, Enum):
        return " | ".join(json.dumps(each.value) for each in kind)
    assert is_typeddict(kind) or is_dataclass(kind) or issubclass(kind, BaseModel), kind
    if kind not in found:
        found.append(kind)
    return kind.__name__


def _interface(shape, found):
    if issubclass(shape, BaseModel):
        fields = {name: field.annotation for name, field in shape.model_fields.items()}
    else:
        fields = get_type_hints(shape)
    optional = getattr(shape, "__optional_keys__", ())
    lines = (
        f"  {name}{'?' * (name in optional)}: {_typescript(kind, found)};\n"
        for name, kind in fields.items()
    )
    return f"export interface {shape.__name__} {{\n{''.join(lines)}}}\n"


def declarations():
    """The text of each file. The second takes from the first what both need."""
    files, written = {}, {}
    for module in (visualizers.shapes, app.widgets.shapes):
        path = Path(module.__file__).parent / "web" / "data.d.ts"
        found = [each for each in vars(module).values() if is_typeddict(each)]
        imports, interfaces = [], []
        for shape in found:  # which grows meanwhile
            if shape in written:
                source = Path(os.path.relpath(written[shape], path.parent)).with_name("data.js")
                imports.append(f'import type {{ {shape.__name__} }} from "{source.as_posix()}";\n')
            else:
                interfaces.append(_interface(shape, found))
                written[shape] = path
        assert len({shape.__name__ for shape in found}) == len(found), "two shapes share a name"
        head = "// Written from ../shapes.py by `python -m tests.web.script_types`. Do not edit.\n"
        files[path] = "\n".join([head + "".join(imports), *interfaces])
    return files


if __name__ == "__main__":
    for path, text in declarations().items():
        path.write_text(text, encoding="utf-8", newline="\n")
