"""One file from the network: whole, checked, and in place only once it is both."""

import logging
import os
import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path, PurePosixPath, PureWindowsPath
from urllib.parse import quote, urlsplit

import pooch
import requests

from coach.errors import CoachError

# What is being done, and the share of it that is finished if that is known.
Progress = Callable[[str, float | None], None]

GITHUB_VARIABLE = "VOCAL_COACH_GITHUB_MIRROR"
_REPOSITORY = "Hayeonbang/VocalCoachBench"
DATASET_REVISION = "v2026.10.26"
DEMO_COMMIT = "48063fce98f8c5754326f7acda7382cdf56e6929"
PROMPTS_COMMIT = "38a835a5a5dc62de8c1edb39103bd3423406636d"
_TIMEOUT_S = (10, 60)  # heuristic: to connect, and between bytes

pooch.get_logger().setLevel(logging.ERROR)


class OfflineError(CoachError):
    """The host cannot be reached at all, so its other files need not be tried."""


def quiet(what: str, share: float | None) -> None:
    pass


def dataset_url(path: str) -> str:
    hub = (os.environ.get("HF_ENDPOINT") or "https://huggingface.co").rstrip("/")
    return f"{hub}/datasets/{_REPOSITORY}/resolve/{DATASET_REVISION}/{quote(path)}"


def github_url(commit: str, path: str) -> str:
    host = (os.environ.get(GITHUB_VARIABLE) or "https://raw.githubusercontent.com").rstrip("/")
    return f"{host}/{_REPOSITORY}/{commit}/{quote(path)}"


def inside(root: Path, relative: str | None) -> Path | None:
    """A path that a downloaded file names is followed only if it stays under `root`."""
    if not relative or "\0" in relative or PureWindowsPath(relative).anchor:
        return None
    parts = PurePosixPath(relative.replace("\\", "/")).parts
    return None if ".." in parts else root.joinpath(*parts)


@dataclass
class _Bar:
    """What pooch expects of a progress bar."""

    what: str
    progress: Progress
    total: int = 0
    done: int = 0

    def update(self, count: int) -> None:
        self.done += count
        self.progress(self.what, min(self.done / self.total, 1.0) if self.total else None)

    def reset(self) -> None:
        self.done = 0

    def close(self) -> None:
        pass


def download(
    url: str,
    target: Path,
    sha256: str | None,
    progress: Progress,
    check: Callable[[Path], object] | None = None,
) -> None:
    """`check` raises if the bytes are not what they should be, for files with no published hash."""
    host, name = urlsplit(url).hostname, target.name
    fetch = pooch.HTTPDownloader(
        progressbar=_Bar(name, progress), chunk_size=1 << 18, timeout=_TIMEOUT_S
    )

    def fetch_and_check(url: str, draft: str, owner: object) -> None:
        progress(name, None)
        fetch(url, draft, owner)
        if check:
            try:
                check(Path(draft))
            except CoachError:
                raise CoachError(f"{host} sent something else in place of {name}.") from None

    try:
        if not sha256 and not target.exists() and "/datasets/" in url:
            sha256 = _hub_sha256(url)
        pooch.retrieve(
            url, sha256 and f"sha256:{sha256}", name, target.parent, downloader=fetch_and_check
        )
    except requests.HTTPError as error:
        raise CoachError(f"{host} refused {name} (HTTP {error.response.status_code}).") from None
    except (requests.ConnectionError, requests.Timeout):
        raise OfflineError(
            f"{host} could not be reached. Check the network, and try again."
        ) from None
    except requests.RequestException:
        raise CoachError(f"The transfer of {name} was cut. Nothing was kept; try again.") from None
    except ValueError:
        raise CoachError(f"{name} does not match its published hash, so it was not kept.") from None
    except OSError as error:
        raise CoachError(f"{target} could not be written: {error.strerror or error}.") from None


def _hub_sha256(url: str) -> str | None:
    """The hub publishes a large file's hash in the header that redirects to it."""
    tag = requests.head(url, timeout=_TIMEOUT_S).headers.get("X-Linked-Etag", "").strip('"')
    return tag if re.fullmatch(r"[0-9a-f]{64}", tag) else None
