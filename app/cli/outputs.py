"""Files that the command line writes. Each replaces only an earlier output that loses no work."""

import hashlib
import io
import os
import re
import sys
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import mido

from app.cli.terminal import printable
from coach import CoachError
from coach.storage import data_folder, write_whole, writing

_BLANK = b"0" * 16  # where a file's checksum goes
_SEAL_BYTES = 256  # a seal lies this near the file's start
_DOCTYPE = b"<!doctype html>"
_FLAC_HEAD_BYTES = 42
_NON_COMMERCIAL = 0x7D  # MIDI's maker id for private data, which players skip


@dataclass(frozen=True)
class Output:
    """Made before the work begins, so that a wrong name costs no wait and no paid call."""

    path: Path
    objection: Callable[[Path], str | None]  # to replacing the file that is there
    private: bool = False

    def __post_init__(self) -> None:
        self._check()

    def write(self, content: bytes | Iterable[bytes]) -> None:
        self._check()  # the work may have taken minutes
        with writing(self.path):
            write_whole(self.path, content, private=self.private)

    def _check(self) -> None:
        with writing(self.path):
            path, real = self.path, Path(os.path.realpath(self.path))
            if path.is_dir():
                raise CoachError(f"{path} is a folder. Name a file to write.")
            if real.parent == data_folder().resolve() and ".sqlite" in real.name.lower():
                raise CoachError(f"{path} is a name of the journal itself. Name another file.")
            if path.is_file() and path.stat().st_size and (cause := self.objection(path)):
                raise CoachError(f"{path} was not overwritten. {cause}")
            place = next(each for each in (path, *real.parents) if each.exists())
            if place is not path and not place.is_dir():
                raise CoachError(f"{path} could not be written: {place} is not a folder.")
            if not os.access(place, os.W_OK):
                raise CoachError(f"{path} could not be written: {place} is read-only.")


@dataclass(frozen=True)
class Sealed:
    """A kind of file that holds its own checksum, which tells ours from any other or edited one."""

    name: str
    insert: Callable[[bytes, bytes], bytes]  # puts a seal into a file

    def writer(self, path: Path, index: int, n_takes: int) -> Callable[[bytes], None]:
        """With several takes each gets its own file: `out.html` becomes `out-1.html`, and so on."""
        if n_takes > 1 and not path.is_dir():
            path = path.with_stem(f"{path.stem}-{index + 1}")
        return partial(self._write, Output(path, self._objection))

    @property
    def _label(self) -> bytes:
        return f"Vocal Coach {self.name} ".encode()

    def _write(self, output: Output, content: bytes) -> None:
        blank = self.insert(content, self._label + _BLANK)
        output.write(blank.replace(self._label + _BLANK, self._label + _checksum(blank), 1))
        print(printable(f"Wrote {output.path}"), file=sys.stderr)

    def _objection(self, path: Path) -> str | None:
        with path.open("rb") as file:
            seal = re.search(self._label + rb"([0-9a-f]{16})", file.read(_SEAL_BYTES))
        if not seal:
            cause = f"It is not marked as this command's {self.name}."
        elif _checksum(path.read_bytes().replace(seal[0], self._label + _BLANK, 1)) != seal[1]:
            cause = "It has been changed since it was written."
        else:
            return None
        return f"{cause} Name another file, or delete that one."


def _checksum(content: bytes) -> bytes:
    return hashlib.sha256(content).hexdigest()[: len(_BLANK)].encode()


def _in_html(page: bytes, seal: bytes) -> bytes:
    return b"%s<!-- %s -->%s" % (_DOCTYPE, seal, page.removeprefix(_DOCTYPE))


def _in_midi(content: bytes, seal: bytes) -> bytes:
    midi, file = mido.MidiFile(file=io.BytesIO(content)), io.BytesIO()
    midi.tracks[0].insert(0, mido.MetaMessage("sequencer_specific", data=(_NON_COMMERCIAL, *seal)))
    midi.save(file=file)
    return file.getvalue()


def _in_flac(content: bytes, seal: bytes) -> bytes:
    """As an application's block, which players skip, after the stream's own description."""
    block = b"\x02" + (4 + len(seal)).to_bytes(3) + b"VCch" + seal
    return content[:_FLAC_HEAD_BYTES] + block + content[_FLAC_HEAD_BYTES:]


STEM = Sealed("sound", _in_flac)
REPORT = Sealed("report", _in_html)
EAR_REPORT = Sealed("ear test", _in_html)
MIDI = Sealed("transcription", _in_midi)
