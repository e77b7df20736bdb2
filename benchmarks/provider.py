"""A stand-in for every provider, on loopback. It enforces each one's documented rules.

Its replies are scripted, so they say nothing about any real model.
"""

import base64
import io
import json
import re
import threading
import time
import tomllib
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from importlib.resources import files
from pathlib import Path
from typing import Any

import soundfile

Json = dict[str, Any]

_CATALOGUE = tomllib.loads((files("coach.coaches") / "catalogue.toml").read_text("utf-8"))
_ROUTES = _CATALOGUE["routes"]
_LLAMA_TOKENS_PER_S = 25  # Qwen2.5-Omni's
_CHARS_PER_TOKEN = 4
KEYS = {
    route["key_env"]: f"secret-{route['key_env']}"
    for route in _ROUTES.values()
    if route.get("hosted")
}
USAGE = {"prompt_tokens": 1000, "completion_tokens": 500, "total_tokens": 1500}
_CLAIMS = [
    ("PITCH", "flat_notes", "major", "The top notes are under pitch.", [(2.3, 3.3)]),
    ("PHONATION", "breathy_tone", "minor", "The tone is airy.", [(5.0, 7.0)]),
    ("BREATH", "broken_phrases", "minor", "A breath splits a word.", []),
    ("RHYTHM", "rushing", "minor", "The second line hurries.", [(6.0, 8.5)]),
    ("EXPRESSION", None, "polish", "The story could come across more.", []),
]
REVIEW: Json = {
    "diagnoses": [
        {"id": f"d{n}", "category": category, "issue": issue, "severity": severity, "text": text}
        | {"regions": [{"start_s": start_s, "end_s": end_s} for start_s, end_s in spans]}
        for n, (category, issue, severity, text, spans) in enumerate(_CLAIMS, 1)
    ],
    "corrections": [
        {"diagnosis_id": f"d{n}", "text": f"Scripted exercise {n}."} for n in range(1, 6)
    ],
    "strengths": [{"category": "DICTION", "text": "The words are clear."}],
    "top3": ["PITCH", "PHONATION", "BREATH"],
    "score": 3.5,
}


@dataclass
class Play:
    """One answer: `body` or `events` as they are, or else `text` in the form that was asked for."""

    text: str = json.dumps(REVIEW)
    finish: str | None = "stop"
    status: int = 200
    body: object = None
    events: list[Json] | None = None
    headers: dict[str, str] = field(default_factory=dict)
    delay_s: float = 0.0
    gate: threading.Event | None = None
    endless: bytes = b""  # follows the answer, over and over, until the caller hangs up


@dataclass(frozen=True)
class Received:
    route: str
    headers: dict[str, str]
    body: Json

    @property
    def prompt(self) -> str:
        return str(self.body["messages"][0]["content"][-1]["text"])

    @property
    def clips(self) -> list[Json]:
        parts = self.body["messages"][0]["content"]
        return (
            []
            if isinstance(parts, str)
            else [p["input_audio"] for p in parts if "input_audio" in p]
        )

    @property
    def text(self) -> str:
        """Of every message."""
        contents = [message["content"] for message in self.body["messages"]]
        return " ".join(
            each if isinstance(each, str) else " ".join(part.get("text", "") for part in each)
            for each in contents
        )

    @property
    def sounds(self) -> list[Any]:
        wavs = (base64.b64decode(clip["data"].rpartition(",")[2]) for clip in self.clips)
        return [soundfile.info(io.BytesIO(wav)) for wav in wavs]

    @property
    def audio(self) -> Any:
        return self.sounds[0]


def broken_rule(call: Received, size_bytes: int) -> str | None:
    body = call.body
    json_mode = body.get("response_format") == {"type": "json_object"}
    rules = {
        "JSON mode needs the word json": not json_mode or "json" in call.text.lower(),
        "Gemini 3 keeps its temperature": "gemini-3" not in body["model"]
        or "temperature" not in body,
    }
    if call.clips:  # a judge sends none
        rules |= _audio_rules(call, size_bytes) | _start_rules(call)
    return next((rule for rule, kept in rules.items() if not kept), None)


def _start_rules(call: Received) -> dict[str, bool]:
    """A server of one's own is taken to have been started by the catalogue's commands."""
    model = call.body["model"]
    entry: Json = next((e for e in _CATALOGUE["models"].values() if e.get("model") == model), {})
    entry = _ROUTES.get(call.route, {}) | entry
    setup, start = entry.get("setup", ""), entry.get("start", "")
    if "Kimi" in model:
        return {"a chat template is given": "--chat-template '" in start}
    if "MiMo" in model:
        folder = re.search(r"--local-dir (\S+)", setup)
        named = folder and f'MIMO_AUDIO_TOKENIZER_PATH="$PWD/{folder[1]}"' in start
        return {"the tokenizer is a local folder": bool(named)}
    if "Fun-Audio" in model:
        return {"flash_attn is installed": "flash-attn" in setup}
    if context := re.search(r" -c (\d+)", start):
        tokens = _LLAMA_TOKENS_PER_S * sum(each.duration for each in call.sounds)
        tokens += len(call.text) / _CHARS_PER_TOKEN + call.body["max_tokens"]
        return {"exceed_context_size_error": tokens <= int(context[1])}
    return {}


def _audio_rules(call: Received, size_bytes: int) -> dict[str, bool]:
    route, body = call.route, call.body
    data, text_only = call.clips[0]["data"], body.get("modalities") == ["text"]
    rules = {
        "audio comes first": body["messages"][0]["content"][-1]["type"] == "text",
        "one clip": len(call.clips) == 1 or not re.search("flamingo|Kimi", body["model"]),
        "format is wav or mp3": call.clips[0]["format"] in ("wav", "mp3"),
        "only DashScope takes a data URL": data.startswith("data:;base64,")
        == (route == "dashscope"),
        "modalities": text_only == (route in ("openai", "dashscope", "vllm-omni")),
        "request size": size_bytes < 20e6 and (route != "dashscope" or len(data) < 10e6),
        "length field": ("max_completion_tokens" if route == "openai" else "max_tokens") in body,
    }
    if route == "openai" or body["model"].startswith("openai/"):
        rules["no JSON mode or reasoning"] = not {"response_format", "reasoning"} & body.keys()
        rules["store is off"] = route != "openai" or body.get("store") is False
    elif route == "gemini":
        rules["thinking"] = body.get("reasoning_effort") == "low" and body["max_tokens"] >= 8000
    elif route == "dashscope":
        rules["streaming"] = body.get("stream") is True
        rules["JSON mode is for Plus"] = "response_format" not in body or "plus" in body["model"]
    elif route == "openrouter":
        rules["reasoning is nested"] = body.get("reasoning") == {"effort": "low"}
    if "Kimi" in body["model"] or "Covo" in body["model"]:
        rules["30 seconds"] = call.audio.duration <= 30.001
    return rules


class Provider(ThreadingHTTPServer):
    """Serves each route at /ROUTE/v1. `plays[route]` is used up in order; then all goes well."""

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.plays: dict[str, list[Play]] = defaultdict(list)
        self.script: Callable[[Received], Play] | None = None  # answers once `plays` are used up
        self.received: list[Received] = []
        self.served_models: list[str] = []
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def url(self, route: str) -> str:
        return f"http://127.0.0.1:{self.server_port}/{route}/v1"

    def write_catalogue(self, path: Path) -> Path:
        """A models file that points every route here."""
        lines = []
        for name, route in _ROUTES.items():
            if "base_url" in route:
                lines += [f"[routes.{name}]", f'base_url = "{self.url(name)}"']
                lines += [
                    f'{key} = "{route[key]}"' for key in ("key_env", "provider") if key in route
                ]
        path.write_text("\n".join(lines) + "\n", encoding="utf-8")
        return path


class _Handler(BaseHTTPRequestHandler):
    server: Provider

    def log_message(self, *_: object) -> None:
        pass

    def do_GET(self) -> None:
        listed = Play(body={"data": [{"id": name} for name in self.server.served_models]})
        play = (self.server.plays["models"] or [listed])[0]
        time.sleep(play.delay_s)
        self._send(play)

    def do_POST(self) -> None:
        raw = self.rfile.read(int(self.headers["Content-Length"]))
        headers = {name.lower(): value for name, value in self.headers.items()}
        call = Received(self.path.split("/")[1], headers, json.loads(raw))
        self.server.received.append(call)
        key = KEYS.get(_ROUTES.get(call.route, {}).get("key_env"))
        given = headers["authorization"].removeprefix("Bearer ")
        plays = self.server.plays[call.route]
        if key and not given.endswith(key):
            play = Play(status=401, body={"error": {"message": f"Incorrect API key: {given}"}})
        elif rule := broken_rule(call, len(raw)):
            play = Play(status=400, body={"error": {"message": f"Broken rule: {rule}"}})
        else:
            play = plays.pop(0) if plays else (self.server.script or (lambda _: Play()))(call)
        time.sleep(play.delay_s)
        if play.gate:
            play.gate.wait(120)
        if play.body is None and play.events is None:
            _fill(play, streamed=bool(call.body.get("stream")))
        self._send(play)

    def _send(self, play: Play) -> None:
        if play.events is not None:
            kind = "text/event-stream"
            text = "".join(f"data: {json.dumps(event)}\n\n" for event in play.events)
        elif isinstance(play.body, str):
            kind, text = "text/html", play.body
        else:
            kind, text = "application/json", json.dumps(play.body)
        with suppress(ConnectionError):  # the caller may have cancelled
            self.send_response(play.status)
            for name, value in ({"Content-Type": kind} | play.headers).items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(text.encode())
            while play.endless:
                self.wfile.write(play.endless)


def _fill(play: Play, *, streamed: bool) -> None:
    if not streamed:
        choice = {"message": {"content": play.text}, "finish_reason": play.finish}
        play.body = {"choices": [choice], "usage": USAGE}
        return
    pieces = [play.text[at : at + 90] for at in range(0, len(play.text), 90)]
    play.events = [{"choices": [{"delta": {"content": piece}}]} for piece in pieces]
    if play.finish:
        play.events.append({"choices": [{"delta": {}, "finish_reason": play.finish}]})
        play.events.append({"choices": [], "usage": USAGE})
