"""Real singers to try the coach on. A clip comes from its publisher when it is first asked for."""

import os
import zipfile
import zlib
from dataclasses import dataclass, replace
from http import HTTPStatus
from pathlib import Path, PurePosixPath
from urllib.parse import urlsplit

import requests
from remotezip import RemoteFetcher, RemoteIOError, RemoteZip, RemoteZipError
from urllib3.exceptions import HTTPError as TransferError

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
        unavailable = f"This example could not be downloaded: {host}"
        try:
            with requests.Session() as session:
                session.hooks["response"].append(_check_range)
                session.headers["Accept-Encoding"] = "identity"
                with RemoteZip(self.dataset.url, session=session, timeout=_TIMEOUT_S) as archive:
                    sound = self._read(archive)
            decode_take(sound, self.file)
            write_whole(self.path, sound)
        except _Unavailable as error:
            raise CoachError(f"{unavailable} {error}.") from None
        except (RemoteIOError, TransferError):
            raise CoachError(
                f"{unavailable} could not be reached. Check the network, and try again."
            ) from None
        except (RemoteZipError, zipfile.BadZipFile, zlib.error, EOFError, ValueError, CoachError):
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


def _check_range(answer: requests.Response, **_: object) -> None:
    """Before its body is read, since that could be the whole archive."""
    if answer.is_redirect:
        return
    if answer.status_code != HTTPStatus.PARTIAL_CONTENT:
        raise _Unavailable(f"would not send it (HTTP {answer.status_code})")
    first, last = RemoteFetcher.parse_range_header(answer.headers.get("Content-Range", "bytes 0-"))
    if last and last - first > _MAX_BYTES:
        raise _Unavailable("offered more than any clip holds")


REAL_EXAMPLES = (
    RealExample("A volunteer, in English", VOCADITO, "vocadito_14.wav"),
    RealExample("A volunteer, in Tagalog", VOCADITO, "vocadito_1.wav"),
    RealExample("A trained woman: Row your boat", VOCALSET, "f7_row_vibrato.wav"),
    RealExample("A trained man: Row your boat", VOCALSET, "m2_row_straight.wav"),
)
