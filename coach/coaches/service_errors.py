"""Providers' many ways of failing, as one plain cause each."""

import json
import math
import re
from dataclasses import dataclass

from coach.coaches.catalogue import ModelSpec
from coach.notation import counted

_QUOTED_CHARS = 300
# As the services word them. Most of these come as HTTP 403, with a key that is in order.
_NO_CREDIT = re.compile(r"arrearage|freetieronly|key limit exceeded")
_MODERATED = re.compile(r"data_inspection_failed|moderation")
_REGION = re.compile(r"unsupported_country|location is not supported|available in your region")
_BAD_KEY = re.compile(
    r"(?:invalid|incorrect|missing|valid) api.key"
    r"|invalid_api_key|api.key.{0,20}(?:invalid|not valid|expired|leaked)"
)
_TOO_LONG = re.compile(r"exceed_context_size|maximum context length|maximum model length")
# Gemini's quotaId, and the words of OpenAI, Groq and OpenRouter.
_DAILY = re.compile(r"per.?day")
# Gemini's RetryInfo, or its message. Quotes are escaped where OpenRouter passes the body on.
_RETRY_IN = re.compile(r"(?:retrydelay\W+|retry in )(\d{1,6}(?:\.\d+)?)s")


@dataclass
class ServiceError(Exception):
    cause: str
    raw: str = ""
    passing: bool = False  # the model did no work, and a later try may succeed
    wait_s: float | None = None
    reached: bool = True  # the model, or its moderation, got as far as this very input
    lasting: bool = False  # the same input would end the same way


def explain(
    spec: ModelSpec, status: int | None, body: object, retry_after: str = ""
) -> ServiceError:
    """`body` is an error object, Gemini's list of them, or any text."""
    raw = body if isinstance(body, str) else json.dumps(body, default=str)
    error = body[0] if isinstance(body, list) and body else body
    if isinstance(error, dict):
        error = error.get("error", error)
    message = str(error)
    if isinstance(error, dict):
        upstream = error.get("metadata")
        message = str(error.get("message", ""))
        if isinstance(upstream, dict) and upstream.get("raw"):
            message += f" ({upstream['raw']})"
        if status is None and isinstance(error.get("code"), int):
            status = error["code"]
    waits = _RETRY_IN.findall(raw.lower()) + [retry_after] * retry_after.isdecimal()
    wait_s = max(map(float, waits), default=None)
    cause, passing = _cause(spec, status, raw.lower(), wait_s)
    quoted = "" if "<html" in message.lower() else message.strip()[:_QUOTED_CHARS]
    said = f"{cause} It said: {quoted}" if quoted else cause
    lasting = status == 413 or bool(_MODERATED.search(raw.lower()) or _TOO_LONG.search(raw.lower()))
    reached = not passing and (status in (None, 408, 500, 504) or lasting)
    return ServiceError(said, raw, passing, wait_s, reached, lasting=reached and lasting)


def is_about_the_key(status: int | None, text: str) -> bool:
    return status == 401 or bool(_BAD_KEY.search(text))


def _cause(
    spec: ModelSpec, status: int | None, text: str, wait_s: float | None
) -> tuple[str, bool]:
    who = spec.provider[0].upper() + spec.provider[1:]
    out_of_quota = "insufficient_quota" in text and not spec.quota_is_throttle
    if "audio input is not supported" in text:
        return f"{who} runs a model that cannot hear: start it with its audio projector.", False
    if status == 402 or out_of_quota or _NO_CREDIT.search(text):
        return f"{who} refused for lack of credit. Check the account's balance and limits.", False
    if _MODERATED.search(text):
        return f"{who} refused the take in moderation.", False
    if _REGION.search(text):
        return f"{who} does not offer this model where you are. Choose another.", False
    if is_about_the_key(status, text):
        named = f" for {spec.key_env}" if spec.key_env else ""
        return f"{who} did not accept the key{named}. {spec.key_hint}".strip(), False
    if status == 403:
        return (
            f"{who} forbade the call (HTTP 403). Check that the account may use {spec.model!r}, "
            "and that no firewall is in the way."
        ), False
    if _TOO_LONG.search(text):
        return f"{who} has too small a context for this much audio. Send less, or raise it.", False
    if status == 429 and _DAILY.search(text):
        return (
            f"Your daily quota at {spec.provider} is used up. Try tomorrow, or raise the quota.",
            False,
        )
    if status == 429 or "limit_requests" in text or "limit_burst_rate" in text:
        minutes = math.ceil((wait_s or 0) / 60)
        wait = counted(minutes, "minute") if minutes > 1 else "a minute"
        return f"{who} is limiting the rate of calls. Try again in {wait}.", True
    if status == 404:
        return f"{who} does not know the model {spec.model!r}, or the base URL is wrong.", False
    if status == 413:
        return f"{who} found the audio too large. Review a shorter span.", False
    if status is not None and 300 <= status < 400:
        return f"{who} redirected the call, and audio is not sent on. Correct the base URL.", False
    if status is None or status >= 500 or status == 408:
        return f"{who} failed while answering.", status in (502, 503)
    return f"{who} rejected the request (HTTP {status}).", False
