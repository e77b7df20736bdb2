"""Whether a model can be used now, and the one step that would make it so."""

import json
import time
from collections.abc import Iterable
from dataclasses import dataclass

from coach import checkpoints
from coach.coaches.catalogue import ModelSpec
from coach.coaches.plan import footprint

_PROBE_S = 1.0
_MAX_LIST_BYTES = 2**20  # heuristic: thousands of models


@dataclass(frozen=True)
class Readiness:
    ready: bool
    step: str = ""
    downloads: bool = False  # all that is missing is a download, which first use makes


def check_ready(spec: ModelSpec, key: str | None) -> Readiness:
    """Asks only servers on this machine. A hosted key is not tried: that would cost money."""
    if spec.abilities.loads_weights:
        if not checkpoints.is_installed():
            return Readiness(False, checkpoints.INSTALL)
        if not checkpoints.is_downloaded(spec.model):
            return Readiness(False, f"Use it once, to fetch {spec.model}. {footprint(spec)}", True)
    elif spec.needs_key and not key:
        return Readiness(False, f"Set {spec.key_env} to a key from {spec.provider}.")
    elif spec.abilities.served and spec.runs_here:
        return _probe(spec, key)
    return Readiness(True)


def _start_of(pieces: Iterable[bytes]) -> bytes:
    """A body may never end."""
    body, deadline_s = b"", time.monotonic() + _PROBE_S
    for piece in pieces:
        body += piece
        if len(body) > _MAX_LIST_BYTES or time.monotonic() > deadline_s:
            break
    return body


def _probe(spec: ModelSpec, key: str | None) -> Readiness:
    import httpx2

    start = (
        f"Start its server: {spec.start_command}"
        if spec.start
        else f"Start a server at {spec.base_url}."
    )
    try:
        with httpx2.stream(
            "GET",
            f"{spec.base_url.rstrip('/')}/models",
            headers={"Authorization": f"Bearer {key}"} if key else {},
            timeout=_PROBE_S,
            trust_env=False,
            verify=spec.base_url.startswith("https"),
        ) as response:
            if response.status_code in (401, 403):
                return Readiness(False, f"Set {spec.key_env} to the server's key.")
            if spec.lists_its_model and response.is_success:
                listed = json.loads(_start_of(response.iter_bytes()))["data"]
                served = spec.model in [entry["id"] for entry in listed]
                return Readiness(served, "" if served else start)
    except (httpx2.HTTPError, ValueError, KeyError, TypeError):
        return Readiness(False, start)
    return Readiness(True)
