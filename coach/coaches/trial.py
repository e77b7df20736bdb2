"""Tries a served model with one word and no sound, to name a wrong address, name or key."""

import difflib
import json
import re
from contextlib import suppress

from coach.coaches.backend import MIN_SECRET_CHARS
from coach.coaches.catalogue import ModelSpec
from coach.coaches.readiness import ask_server, body_start, fits_a_header
from coach.coaches.service_errors import explain, is_about_the_key

_WAIT_S = 10.0  # heuristic: a server that takes longer has accepted the call, and is loading
_MAX_TOKENS = 16  # the fewest that every provider allows
_N_NAMED = 5  # heuristic: of a server's models, in a sentence
_UNKNOWN_MODEL = re.compile(r"model.{0,200}(?:not found|not exist)|(?:valid|unknown) model", re.I)


def what_is_wrong(spec: ModelSpec, key: str | None) -> str | None:
    """None if it answered, or took the call and only objected to a call with no sound."""
    if not spec.abilities.served:
        return None
    if spec.needs_key and not key:
        return f"The key is missing: {spec.provider} needs one."
    if key and not fits_a_header(key):
        return "The key holds a stray character. Copy it again."
    cause = _call(spec, key)
    return cause.replace(key, "[key]") if cause and key and len(key) >= MIN_SECRET_CHARS else cause


def _call(spec: ModelSpec, key: str | None) -> str | None:
    import httpx2

    request = {
        "model": spec.model,
        "messages": [{"role": "user", "content": "Hello"}],
        spec.length_field: _MAX_TOKENS,
        "stream": spec.stream,
    }
    try:
        with httpx2.stream(
            "POST",
            f"{spec.base_url.rstrip('/')}/chat/completions",
            json=request,
            headers={"Authorization": f"Bearer {key or 'none'}"},
            timeout=_WAIT_S,
            trust_env=spec.leaves_machine,
            verify=spec.base_url.startswith("https"),
        ) as answer:
            body = body_start(answer.iter_bytes()).decode(errors="replace")
    except httpx2.ReadTimeout:
        return None
    except (httpx2.HTTPError, httpx2.InvalidURL) as error:
        if "SSL" in str(error):
            return (
                f"The address does not work: {spec.host} made no secure connection. Check its "
                "certificate, or whether the address should start with http://."
            )
        start = f" {spec.how_to_start}" if spec.start and spec.runs_here else ""
        return (
            f"The address does not answer: nothing was reached at {spec.base_url}. Check the host "
            f"and the port, and that the server is running.{start}"
        )
    return _read(spec, key, answer.status_code, body)


def _read(spec: ModelSpec, key: str | None, status: int, body: str) -> str | None:
    if status == 200 and '"choices"' in body:
        return None
    if is_about_the_key(status, body.lower()):
        if not key:
            return f"The key is missing: the server at {spec.base_url} asks for one."
        return f"The key was not accepted by {spec.host}. Copy it again. {spec.key_hint}".strip()
    if status in (400, 404, 422):
        served = ask_server(spec.base_url, key).models
        if _UNKNOWN_MODEL.search(body) or (status == 404 and served and spec.model not in served):
            return _wrong_name(spec, served)
        if status != 404:
            return None
    if status in (200, 404, 405, 501) or 300 <= status < 400:
        usual = re.sub(r"(?:/v1)?(?:/chat/completions)?/?$", "/v1", spec.base_url, count=1)
        hint = f"Try {usual}." if usual != spec.base_url else "Check the port and the path."
        return f"The address is wrong: {spec.base_url} answers, but not as a model's server. {hint}"
    said: object = body
    with suppress(ValueError, RecursionError):
        said = json.loads(body)
    return explain(spec, status, said).cause


def _wrong_name(spec: ModelSpec, served: tuple[str, ...]) -> str:
    nearest = difflib.get_close_matches(spec.model, served, _N_NAMED, cutoff=0)
    has = f" It has {', '.join(nearest)}{', and more' * (len(served) > _N_NAMED)}."
    return f"The name is wrong: the server has no model “{spec.model}”.{has * bool(served)}"
