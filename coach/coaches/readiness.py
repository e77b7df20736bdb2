"""Whether a model can be used now, and the one step that would make it so."""

import json
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass

from coach import checkpoints
from coach.coaches.catalogue import ModelSpec
from coach.coaches.windows import footprint

_PROBE_S = 1.0  # heuristic: a page waits this long; a server that is slower is busy, not down
_MAX_LIST_BYTES = 2**20  # heuristic: thousands of models


@dataclass(frozen=True)
class Readiness:
    ready: bool
    step: str = ""
    downloads: bool = False  # all that is missing is a download, which first use makes
    wants_key: bool = False


@dataclass(frozen=True)
class Listing:
    """What a server said when asked for its models."""

    listening: bool
    status: int | None = None  # None if it did not answer in time
    models: tuple[str, ...] = ()


def ask_server(base_url: str, key: str | None) -> Listing:
    import httpx2

    try:
        with httpx2.stream(
            "GET",
            f"{base_url.rstrip('/')}/models",
            headers={"Authorization": f"Bearer {key}"} if key and fits_a_header(key) else {},
            timeout=_PROBE_S,
            trust_env=False,
            verify=base_url.startswith("https"),
        ) as response:
            return Listing(True, response.status_code, _names(body_start(response.iter_bytes())))
    except httpx2.ReadTimeout:
        return Listing(True)
    except (httpx2.HTTPError, httpx2.InvalidURL):
        return Listing(False)


def fits_a_header(key: str) -> bool:
    return key.isascii() and key.isprintable()


def body_start(pieces: Iterable[bytes]) -> bytes:
    """Only the start, since a body may never end."""
    body, deadline_s = b"", time.monotonic() + _PROBE_S
    for piece in pieces:
        body += piece
        if len(body) > _MAX_LIST_BYTES or time.monotonic() > deadline_s:
            break
    return body


def _names(body: bytes) -> tuple[str, ...]:
    with suppress(ValueError, KeyError, TypeError, RecursionError):
        return tuple(str(entry["id"]) for entry in json.loads(body)["data"])
    return ()


def check_ready(
    spec: ModelSpec, key: str | None, ask: Callable[[str, str | None], Listing] = ask_server
) -> Readiness:
    """Asks only servers on this machine. A hosted key is not tried: that would cost money."""
    if spec.abilities.loads_weights:
        if not checkpoints.is_installed():
            return Readiness(False, checkpoints.INSTALL)
        if not checkpoints.is_downloaded(spec.model):
            return Readiness(False, f"Use it once, to fetch {spec.model}. {footprint(spec)}", True)
    elif spec.needs_key and not key:
        step = f"Set {spec.key_env} to a key from {spec.provider}."
        return Readiness(False, step, wants_key=True)
    elif spec.abilities.served and spec.runs_here:
        return _served(spec, ask(spec.base_url, key))
    return Readiness(True)


def _served(spec: ModelSpec, said: Listing) -> Readiness:
    if said.status == 401:
        step = f"Set {spec.key_env or 'its key_env'} to the server's key."
        return Readiness(False, step, wants_key=True)
    if said.status == 503:
        return Readiness(False, "Its server is still starting.")
    serves_another = spec.lists_its_model and said.status == 200 and spec.model not in said.models
    if serves_another or not said.listening:
        return Readiness(False, spec.how_to_start)
    return Readiness(True)
