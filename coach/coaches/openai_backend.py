"""Any model behind an OpenAI-compatible chat endpoint, hosted or your own."""

import asyncio
import base64
import io
import threading
from collections.abc import AsyncIterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import aclosing
from dataclasses import replace
from typing import Any

import httpx2
import openai
import soundfile

from coach.audio.take import Samples
from coach.coaches.backend import (
    CANCELLED,
    MAX_REPLY_CHARS,
    MIN_SECRET_CHARS,
    Reply,
    Sound,
    in_order,
)
from coach.coaches.catalogue import ModelSpec
from coach.coaches.service_errors import ServiceError, explain
from coach.errors import FailedCallError, LastingFailureError, UnreachedError

_TRIES = 3
_FIRST_WAIT_S = 1.0  # heuristic: doubled for each try
_LONGEST_WAIT_S = 60.0  # heuristic: a server that asks for more is not waited for
_CONNECT_S = 10.0
_CANCEL_POLL_S = 0.05
_MAX_BODY_MB = 4  # 12,000 tokens streamed one at a time, at some 300 bytes each
_ENDLESS = "The model's reply went on far past the length of any review, so it was stopped."
_JSON_MODE = {"type": "json_object"}
_NO_KEY = "none"  # the SDK demands one, and would otherwise send OPENAI_API_KEY
_PLAIN_HEADERS = {
    "accept",
    "accept-encoding",
    "content-length",
    "content-type",
    "host",
    "user-agent",
}


class OpenAIBackend:
    def __init__(self, spec: ModelSpec, key: str | None) -> None:
        self._spec, self._key = spec, (key or "").strip()
        if spec.needs_key and not self._key:
            raise UnreachedError(
                f"{spec.name} needs a key from {spec.provider}: set {spec.key_env}."
            )
        if not (self._key.isascii() and self._key.isprintable()):
            raise UnreachedError(
                f"The key for {spec.key_env} holds a stray character. Copy it again."
            )

    def ask(self, sound: Sound, prompt: str, cancel: threading.Event) -> Reply:
        return self.send(self._request(sound, prompt), cancel)

    def send(self, request: dict[str, Any], cancel: threading.Event) -> Reply:
        """A whole chat request, in the SDK's arguments."""
        if not self._spec.greedy:
            request = {name: value for name, value in request.items() if name != "temperature"}
        if self._spec.stream:
            request = request | {"stream": True, "stream_options": {"include_usage": True}}
        call = self._until_cancelled(request, cancel)
        try:
            # On a thread of its own, since the caller may have an event loop, as a notebook does.
            with ThreadPoolExecutor(1) as thread:
                try:
                    reply = thread.submit(asyncio.run, call).result()
                except KeyboardInterrupt:
                    cancel.set()
                    raise
        except ServiceError as error:
            raw = (self._hide_key(error.raw)[:MAX_REPLY_CHARS],) if error.raw else ()
            failed = LastingFailureError if error.lasting else FailedCallError
            kind = failed if error.reached else UnreachedError
            raise kind(self._hide_key(error.cause), raw) from None
        return replace(reply, text=self._hide_key(reply.text))

    def _hide_key(self, text: str) -> str:
        return text.replace(self._key, "[key]") if len(self._key) >= MIN_SECRET_CHARS else text

    def _part(self, content: str | Samples) -> dict[str, Any]:
        if isinstance(content, str):
            return {"type": "text", "text": content}
        wav = io.BytesIO()
        soundfile.write(wav, content, self._spec.rate_hz, "PCM_16", format="WAV")
        data = self._spec.audio_prefix + base64.b64encode(wav.getvalue()).decode()
        return {"type": "input_audio", "input_audio": {"data": data, "format": "wav"}}

    def _request(self, sound: Sound, prompt: str) -> dict[str, Any]:
        spec, parts = self._spec, [self._part(each) for each in in_order(sound, prompt)]
        extra = dict(spec.extra_body)
        if extra.get("response_format") == _JSON_MODE and "json" not in prompt.lower():
            del extra["response_format"]  # it is refused unless the prompt asks for JSON too
        request: dict[str, Any] = {
            "model": spec.model,
            "messages": [{"role": "user", "content": parts}],
            spec.length_field: spec.max_output_tokens,
            "temperature": 0,
            "extra_body": extra,
        }
        if spec.text_modality:
            request["modalities"] = ["text"]
        return request

    async def _until_cancelled(self, request: dict[str, Any], cancel: threading.Event) -> Reply:
        """Cancelling the task closes the connection, so the server can stop too."""
        loop = asyncio.get_running_loop()
        task, deadline_s = loop.create_task(self._try(request)), loop.time() + self._spec.timeout_s
        while not task.done():
            if cancel.is_set() or loop.time() > deadline_s:
                task.cancel()
                await asyncio.wait([task])
                late = f"{self._spec.name} did not answer within {self._spec.timeout_s:g} seconds."
                if cancel.is_set():
                    raise ServiceError(CANCELLED, reached=False)
                raise ServiceError(late)
            await asyncio.wait([task], timeout=_CANCEL_POLL_S)
        return task.result()

    async def _try(self, request: dict[str, Any]) -> Reply:
        # The SDK's own retries are off: they would repeat calls that were billed, or hopeless.
        async with self._client() as client:
            for attempt in range(_TRIES - 1):
                try:
                    return await self._call(client, request)
                except ServiceError as error:
                    wait_s = _FIRST_WAIT_S * 2**attempt if error.wait_s is None else error.wait_s
                    if not error.passing or wait_s > _LONGEST_WAIT_S:
                        raise
                    await asyncio.sleep(wait_s)
            return await self._call(client, request)

    def _client(self) -> openai.AsyncOpenAI:
        spec, key = self._spec, self._key or _NO_KEY

        async def keep_to_own_provider(request: httpx2.Request) -> None:
            # The SDK adds headers from OPENAI_* variables, whichever host it is calling.
            if spec.key_env != "OPENAI_API_KEY":
                for name in set(request.headers) - _PLAIN_HEADERS:
                    del request.headers[name]
                request.headers["Authorization"] = f"Bearer {key}"

        http = httpx2.AsyncClient(
            event_hooks={"request": [keep_to_own_provider], "response": [_limit_body]},
            follow_redirects=False,
            trust_env=spec.leaves_machine,  # a proxy must not carry local audio away
            verify=spec.base_url.startswith("https"),
        )
        timeout = httpx2.Timeout(None, connect=_CONNECT_S)
        return openai.AsyncOpenAI(
            api_key=key, base_url=spec.base_url, http_client=http, max_retries=0, timeout=timeout
        )

    async def _call(self, client: openai.AsyncOpenAI, request: dict[str, Any]) -> Reply:
        spec, gathered = self._spec, _Gathered()
        try:
            response = await client.chat.completions.create(**request)
            if spec.stream:
                if "event-stream" not in response.response.headers.get("content-type", ""):
                    await response.response.aread()
                    gathered.add(spec, _json_or_text(response.response), "message")
                else:
                    # As plain JSON: the SDK takes several times longer to make its own types.
                    async for chunk in openai.AsyncStream(
                        cast_to=object, response=response.response, client=client
                    ):
                        gathered.add(spec, chunk, "delta")
            else:
                gathered.add(spec, response, "message")
        except _TooLongError:
            raise ServiceError(_ENDLESS, gathered.text, lasting=True) from None
        except openai.APIStatusError as error:
            body, headers = error.body or error.response.text, error.response.headers
            raise explain(spec, error.status_code, body, headers.get("retry-after", "")) from None
        except (openai.APIConnectionError, httpx2.HTTPError) as error:
            if isinstance(error.__cause__, _TooLongError):
                raise ServiceError(_ENDLESS, gathered.text, lasting=True) from None
            if not gathered.text:
                advice = spec.how_to_start if spec.runs_here else "Check the network."
                cause = f"The connection to {spec.base_url} failed. {advice}"
                raise ServiceError(cause, reached=False) from None
        except openai.APIError as error:  # inside a stream: the model has worked, so no retry
            failure = explain(spec, None, error.body or error.message)
            reached = failure.reached or bool(gathered.text)
            raise ServiceError(
                failure.cause, gathered.text + failure.raw, reached=reached, lasting=failure.lasting
            ) from None
        except ValueError:
            raise ServiceError(f"{spec.base_url} sent a garbled reply.", gathered.text) from None
        return gathered.reply()


class _TooLongError(Exception):
    pass


async def _limit_body(response: httpx2.Response) -> None:
    """Counts a body as it is unpacked, be it a reply, a stream or an error. No client can."""
    unlimited = response.aiter_bytes

    async def limited(chunk_size: int | None = None) -> AsyncIterator[bytes]:
        size_bytes = 0
        async with aclosing(unlimited(chunk_size)) as pieces:
            async for piece in pieces:
                if (size_bytes := size_bytes + len(piece)) > _MAX_BODY_MB * 2**20:
                    raise _TooLongError
                yield piece

    response.aiter_bytes = limited  # type: ignore[method-assign, assignment]


def _json_or_text(response: httpx2.Response) -> object:
    try:
        return response.json()
    except ValueError:
        return response.text


class _Gathered:
    """A reply put together from one body or many chunks, trusting the shape of neither."""

    def __init__(self) -> None:
        self.text = ""
        self._finish: object = None
        self._usage: dict[str, Any] = {}

    def add(self, spec: ModelSpec, part: object, field: str) -> None:
        body = part.model_dump(warnings=False) if isinstance(part, openai.BaseModel) else part
        if not isinstance(body, dict):
            cause = f"{spec.base_url} sent a page, not a model's reply. Check the base URL."
            raise ServiceError(cause, str(body), reached=False)
        choices = body.get("choices")
        choice = _table(choices[0]) if isinstance(choices, list) and choices else {}
        if error := body.get("error") or choice.get("error"):
            raise replace(explain(spec, None, error), passing=False)
        message = _table(choice.get(field))
        words = message.get("content") or _table(message.get("audio")).get("transcript")
        if isinstance(words, list):
            words = "".join(str(_table(each).get("text", "")) for each in words)
        self.text += str(words or message.get("refusal") or "")
        if len(self.text) > MAX_REPLY_CHARS:
            raise ServiceError(_ENDLESS, self.text[:MAX_REPLY_CHARS], lasting=True)
        # A whole body is complete unless it says otherwise; a stream must say that it is.
        whole = "stop" if field == "message" else self._finish
        self._finish = choice.get("finish_reason") or whole
        self._usage = _table(body.get("usage")) or self._usage

    def reply(self) -> Reply:
        if self._finish == "content_filter":
            cause = "The provider's content filter stopped the reply."
            raise ServiceError(cause, self.text, lasting=True)
        if self._finish in (None, "error"):
            raise ServiceError("The service broke down, and the reply was cut off.", self.text)
        audio = _table(self._usage.get("prompt_tokens_details")).get("audio_tokens")
        counts = [self._usage.get("prompt_tokens"), self._usage.get("completion_tokens"), audio]
        known = [count if isinstance(count, int) and count >= 0 else None for count in counts]
        total = self._usage.get("total_tokens")
        if known[0] is not None and known[1] is not None and isinstance(total, int):
            known[1] = max(known[1], total - known[0])  # Gemini leaves thinking out of the count
        return Reply(self.text, self._finish != "length", *known)


def _table(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}
