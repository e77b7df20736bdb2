"""Real singers to try the coach on. A clip comes from its publisher when it is first asked for."""

import io
import os
import zipfile
import zlib
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath
from urllib.parse import urlsplit

import requests

from coach import CoachError
from coach.audio.decoding import decode_take, load_take
from coach.audio.take import Take
from coach.storage import cache_folder, write_whole

MIRROR_VARIABLE = "VOCAL_COACH_ZENODO_MIRROR"
LICENCE = "CC BY 4.0"
_TIMEOUT_S = (10, 60)  # heuristic: to connect, and between bytes
_MAX_BYTES = 20 * 2**20  # heuristic: several times any clip, or an archive's list of files


@dataclass(frozen=True)
class Dataset:
    name: str
    authors: str
    record: int  # on Zenodo, where a record's files never change
    archive: str

    @property
    def url(self) -> str:
        host = (os.environ.get(MIRROR_VARIABLE) or "https://zenodo.org").rstrip("/")
        return f"{host}/api/records/{self.record}/files/{self.archive}/content"

    @property
    def credit(self) -> str:
        return f"{self.name}, by {self.authors} (zenodo.org/records/{self.record}), {LICENCE}."


VOCADITO = Dataset(
    "vocadito", "Bittner, Pasalo, Bosch, Meseguer-Brocal and Rubinstein", 5578807, "vocadito.zip"
)
VOCALSET = Dataset("VocalSet", "Wilkins, Seetharaman, Wahl and Pardo", 1442513, "VocalSet11.zip")


@dataclass(frozen=True)
class RealExample:
    title: str
    dataset: Dataset
    file: str

    @property
    def path(self) -> Path:
        return cache_folder() / "examples" / self.file

    def take(self) -> Take:
        """The credit is part of the name, so that it follows the sound into reports."""
        if not self.path.exists():
            self.download()
        source = self.dataset
        name = f"{self.title} ({source.name}, {source.authors.split(',')[0]} and others, {LICENCE})"
        return replace(load_take(self.path), name=name)

    def download(self) -> None:
        """Only this clip's bytes, out of an archive of up to 2 GB. Its CRC is checked."""
        host = urlsplit(self.dataset.url).hostname
        try:
            with requests.Session() as session:
                sound = self._read(zipfile.ZipFile(_Remote(session, self.dataset.url)))
            decode_take(sound, self.file)
            write_whole(self.path, sound)
        except _Unavailable as error:
            raise CoachError(f"This example could not be downloaded: {host} {error}.") from None
        except (zipfile.BadZipFile, zlib.error, EOFError, CoachError):
            raise CoachError(f"{host} sent something else in place of {self.file}.") from None
        except OSError as error:
            raise CoachError(f"{self.path} could not be written: {error.strerror}.") from None

    def _read(self, archive: zipfile.ZipFile) -> bytes:
        for member in archive.infolist():
            if PurePosixPath(member.filename).name == self.file and member.file_size <= _MAX_BYTES:
                return archive.read(member)
        raise _Unavailable(f"no longer has {self.file}")


class _Unavailable(Exception):
    """Not an OSError, which zipfile would take for a damaged archive."""


class _Remote(io.RawIOBase):
    """A file on the web, read by ranges."""

    def __init__(self, session: requests.Session, url: str) -> None:
        self._session, self._url, self._at = session, url, 0
        self._size = self._get(0, 1)[1]

    def _get(self, first: int, count: int) -> tuple[bytes, int]:
        """Those bytes, and the size of the whole."""
        asked = {"Range": f"bytes={first}-{first + count - 1}", "Accept-Encoding": "identity"}
        try:
            with self._session.get(
                self._url, headers=asked, stream=True, timeout=_TIMEOUT_S
            ) as got:
                size = got.headers.get("Content-Range", "").rpartition("/")[2]
                if got.status_code != 206 or not size.isdecimal():
                    raise _Unavailable(f"would not send it (HTTP {got.status_code})")
                data = b""
                for piece in got.iter_content(count):
                    if len(data := data + piece) > count:
                        raise _Unavailable("sent more than was asked for")
                return data, int(size)
        except requests.RequestException:
            raise _Unavailable("could not be reached. Check the network, and try again") from None

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        self._at = max(offset + (0, self._at, self._size)[whence], 0)
        return self._at

    def read(self, size: int = -1) -> bytes:
        count = min(self._size - self._at, _MAX_BYTES if size < 0 else size, _MAX_BYTES)
        data = self._get(self._at, count)[0] if count > 0 else b""
        self._at += len(data)
        return data


REAL_EXAMPLES = (
    RealExample("A volunteer, in English", VOCADITO, "vocadito_14.wav"),
    RealExample("A volunteer, in Tagalog", VOCADITO, "vocadito_1.wav"),
    RealExample("A trained woman: Row your boat", VOCALSET, "f7_row_vibrato.wav"),
    RealExample("A trained man: Row your boat", VOCALSET, "m2_row_straight.wav"),
)
