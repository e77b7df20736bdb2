"""Small journals, and what can happen to them."""

import io
import zipfile

import numpy as np
import soundfile

from coach.practice.journal.assignments import all_assignments, assignment_setup
from coach.practice.journal.exporting import export


def flac_holding(mark):
    """A moment of silence, with bytes in a block that players skip."""
    soundfile.write(file := io.BytesIO(), np.zeros(64), 8000, format="FLAC")
    flac, block = file.getvalue(), b"test" + mark
    after_info = 42
    return flac[:after_info] + b"\2" + len(block).to_bytes(3) + block + flac[after_info:]


def zipped(journal, singer=None):
    return io.BytesIO(b"".join(export(journal, singer)))


def rezipped(file, change, method=zipfile.ZIP_STORED):
    with zipfile.ZipFile(file) as source, zipfile.ZipFile(new := io.BytesIO(), "w", method) as out:
        for name, content in change({n: source.read(n) for n in source.namelist()}).items():
            out.writestr(name, content)
    return new


def everything(journal):
    entries = journal.entries()
    return (
        entries,
        [
            (journal.sound(e.id), journal.sung_to(e.id), journal.range_midi(e.singer))
            for e in entries
        ],
        {place: journal.setup(*place) for place in journal.places()},
        [(each, assignment_setup(journal, each.id)) for each in all_assignments(journal)],
    )


def places(journal):
    return [(each.singer, each.song) for each in journal.entries()]
