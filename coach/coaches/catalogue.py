"""The models on offer: ours from `catalogue.toml`, with the user's own file laid over them."""

import ipaddress
import os
import re
import tomllib
from copy import deepcopy
from dataclasses import dataclass
from fnmatch import fnmatch
from functools import lru_cache
from importlib.resources import files
from pathlib import Path
from typing import Any, Literal
from urllib.parse import urlsplit

from platformdirs import user_config_path
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from coach.errors import CoachError
from coach.textfiles import decode_text

DEFAULT_MODEL = "acoustic"
FILE_VARIABLE = "VOCAL_COACH_MODELS"
CUSTOM_KEY_ENV = "VOCAL_COACH_API_KEY"

_OF_ITS_ROUTE = ("extra_body", "setup", "start")  # dropped when a model moves to another
_GEMINI_3_ON = re.compile(r"gemini-(?![12]\b)")

Table = dict[str, Any]


@dataclass(frozen=True)
class Abilities:
    """What a coach can do. Code outside the factory asks these, never the kind of back end."""

    measures: bool = False  # it is our own measurement: free, offline, and moved by preferences
    prompted: bool = False  # it answers any prompt, on a window of the sound at a time
    served: bool = False  # at an address, where it takes text alone too
    loads_weights: bool = False  # into this process, after a download


ABILITIES = {
    "acoustic": Abilities(measures=True),
    "openai": Abilities(prompted=True, served=True),
    "transformers": Abilities(prompted=True, loads_weights=True),
}


class Prices(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    audio: float = Field(ge=0)
    text: float = Field(ge=0)
    output: float = Field(ge=0)


class ModelSpec(BaseModel):
    """A model with its route's fields filled in."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    id: str
    name: str
    route: str
    model: str
    provider: str = "your own server"
    backend: Literal["acoustic", "openai", "transformers"] = "openai"
    licence: str = "not stated"
    protocol: Literal["main", "simple"] = "main"
    leaderboard: bool = False
    hosted: bool = False
    privacy: str = ""
    setup: str = ""  # a command to run once, before `start`
    start: str = ""

    base_url: str = ""
    base_url_env: str = ""
    key_env: str = ""
    key_hosts: tuple[str, ...] = ()
    key_hint: str = ""
    audio_prefix: str = ""
    stream: bool = False
    text_modality: bool = False
    length_field: Literal["max_tokens", "max_completion_tokens"] = "max_tokens"
    quota_is_throttle: bool = False
    lists_its_model: bool = False  # other servers answer to several names, or list none
    nests_reasoning: bool = False
    greedy: bool = True
    extra_body: Table = {}

    max_audio_s: float = Field(default=180, ge=5)
    two_clips: bool = True
    rate_hz: int = Field(default=16_000, ge=8_000, le=48_000)
    max_output_tokens: int = Field(default=2000, gt=0)
    timeout_s: float = Field(default=300, gt=0)
    audio_tokens_per_s: float = Field(default=25, ge=0)
    usd_per_million: Prices | None = None
    download_gb: float | None = None
    memory_gb: float | None = None
    dtype: Literal["auto", "float32", "float16", "bfloat16"] = "auto"

    @property
    def abilities(self) -> Abilities:
        return ABILITIES[self.backend]

    @property
    def host(self) -> str:
        return urlsplit(self.base_url).hostname or ""

    @property
    def leaves_machine(self) -> bool:
        return self.abilities.served and not is_loopback(self.host)

    @property
    def runs_here(self) -> bool:
        """Such models share this machine's memory, so they take turns."""
        return not self.hosted and not self.leaves_machine

    @property
    def start_command(self) -> str:
        return self.start.replace("{model}", self.model)

    @property
    def how_to_start(self) -> str:
        if not self.start:
            return f"Start a server at {self.base_url}."
        once = f"Once, in the server's own environment: {self.setup}\n" if self.setup else ""
        return f"{once}Start its server: {self.start_command}"

    @property
    def needs_key(self) -> bool:
        return self.hosted and self.key_env not in ("", CUSTOM_KEY_ENV)


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def user_file() -> Path:
    return Path(os.environ.get(FILE_VARIABLE) or user_config_path("vocal-coach") / "models.toml")


@lru_cache(maxsize=4)
def _parsed(toml: str) -> Table:
    """Every run of a page looks models up several times."""
    return tomllib.loads(toml)


def _read_user_file() -> Table:
    path = user_file()
    if not path.exists() and not os.environ.get(FILE_VARIABLE):
        return {}
    try:
        table = deepcopy(_parsed(decode_text(path.read_bytes())))
    except (OSError, ValueError) as error:
        raise CoachError(f"{path} could not be read: {error}") from None
    for section, entries in table.items():
        fits = isinstance(entries, dict) and all(isinstance(e, dict) for e in entries.values())
        if section not in ("models", "routes") or not fits:
            raise CoachError(f"{path} may hold only [models.ID] and [routes.NAME] tables.")
    return table


def _tables() -> tuple[Table, Table]:
    ours = _parsed((files(__package__) / "catalogue.toml").read_text(encoding="utf-8"))
    return deepcopy(ours), _read_user_file()


def all_models() -> list[ModelSpec]:
    ours, theirs = _tables()
    return [_build(each, ours, theirs, {}) for each in ours["models"] | theirs.get("models", {})]


def find_model(model_id: str, base_url: str | None = None) -> ModelSpec:
    """By catalogue id or hub name, as a folder or `ROUTE:NAME`, or by a name at `base_url`."""
    ours, theirs = _tables()
    known = ours["models"] | theirs.get("models", {})
    given: Table = {} if base_url is None else {"base_url": base_url}
    if model_id not in known and base_url is None:
        model_id = next((k for k, e in known.items() if e.get("model") == model_id), model_id)
    if model_id not in known:
        route, _, name = model_id.partition(":")
        if name and route in _routes(ours, theirs):
            given |= {"route": route, "model": name}
        elif base_url is None and Path(model_id, "config.json").is_file():
            given |= {"route": "transformers"}
        elif base_url is None and name and re.fullmatch(r"[\w-]{2,}", route):  # not a drive
            raise _unknown_route(model_id, route, ours, theirs)
        elif base_url is None:
            raise CoachError(
                f"There is no model {model_id!r}. `vocal-coach models` lists them; for a model on "
                "your own server, add --base-url."
            )
    return _build(model_id, ours, theirs, given)


def _routes(ours: Table, theirs: Table) -> list[str]:
    """Those that a model of the user's can take."""
    return [name for name in ours["routes"] | theirs.get("routes", {}) if name != "builtin"]


def _unknown_route(model_id: str, route: object, ours: Table, theirs: Table) -> CoachError:
    return CoachError(
        f"The model {model_id!r} names the unknown route {route!r}. The routes are "
        f"{', '.join(_routes(ours, theirs))}."
    )


def _build(model_id: str, ours: Table, theirs: Table, given: Table) -> ModelSpec:
    entry, own = ours["models"].get(model_id, {}), theirs.get("models", {}).get(model_id, {})
    route = given.get("route") or own.get("route") or entry.get("route", "server")
    if route == "builtin" and "base_url" in given:
        raise CoachError("The built-in coach has no server. Name the server's model with --model.")
    if route == "transformers" and "base_url" in own | given:
        route = "vllm"
    if route not in ("builtin", *_routes(ours, theirs)):
        raise _unknown_route(model_id, route, ours, theirs)
    if route != entry.get("route"):
        entry = {key: value for key, value in entry.items() if key not in _OF_ITS_ROUTE}

    fields: Table = {"id": model_id, "name": model_id, "model": model_id}
    fields |= ours["routes"].get(route, {})
    if address := os.environ.get(fields.get("base_url_env", "")):
        fields["base_url"] = address
    for layer in (theirs.get("routes", {}).get(route, {}), entry, own, given):
        fields = _overlay(fields, layer)
    moved = {"model", "route", "base_url"} & own.keys() and "leaderboard" not in own
    if moved or "base_url" in given:
        fields["leaderboard"] = False  # what may be other weights inherits no published score
    if route == "openrouter" and str(fields["model"]).startswith("openai/"):
        fields["extra_body"] = own.get("extra_body", {})  # OpenAI's audio models refuse `reasoning`
    if _GEMINI_3_ON.search(str(fields["model"])):  # by any route: Google warns of loops below 1
        fields["greedy"] = own.get("greedy", False)
    try:
        spec = ModelSpec.model_validate(fields | {"route": route})
    except ValidationError as error:
        problem = error.errors()[0]
        field = ".".join(map(str, problem["loc"]))
        raise CoachError(
            f"In {user_file()}, model {model_id!r}, {field}: {problem['msg']}."
        ) from None
    if spec.abilities.served:
        _origin(spec.base_url)
    return spec


def _overlay(fields: Table, layer: Table) -> Table:
    """A key follows a new address only if that is its provider's, or the same layer names it."""
    merged = fields | layer
    if "base_url" not in layer:
        return merged
    scheme, host, _ = origin = _origin(layer["base_url"])
    same = "base_url" in fields and origin == _origin(fields["base_url"])
    if same or (scheme == "https" and any(fnmatch(host, p) for p in fields.get("key_hosts", ()))):
        return merged
    moved = {
        "key_env": CUSTOM_KEY_ENV,
        "provider": "your own server",
        "privacy": "",
        "key_hint": "",
    }
    return fields | moved | layer


def _origin(url: object) -> tuple[str, str, int | None]:
    try:
        parts = urlsplit(str(url))
        plain = parts.username is None and not parts.query and str(url).isprintable()
        if parts.scheme in ("http", "https") and parts.hostname and plain:
            return parts.scheme, parts.hostname, parts.port
    except ValueError:
        pass
    # The address is not repeated: it may hold a key.
    raise CoachError(
        "A base URL looks like http://127.0.0.1:8000/v1, with no password or query in it."
    )
