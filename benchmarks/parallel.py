"""Four hosted models at once against the slowest alone, through the app's own queue.

The providers are a loopback stand-in with fixed delays, so this measures our overhead only.
"""

import os
import sys
import tempfile
import time
from concurrent.futures import wait
from functools import partial
from pathlib import Path

from app.jobs.reviews import Question
from app.jobs.shares import Share
from app.state.server_run import server_run
from benchmarks.provider import KEYS, Play, Provider
from benchmarks.speed import write_take
from coach.audio.decoding import load_take
from coach.coaches import Options
from coach.coaches.catalogue import FILE_VARIABLE, find_model

_DELAYS_S = {
    "qwen3.5-omni-flash": 3.0,
    "gemini-3-flash-preview": 4.0,
    "gpt-audio-1.5": 5.0,
    "qwen3.5-omni-plus": 6.0,
}
_TAKE_S = 60  # a verse and a chorus
_TARGET = 1.2  # heuristic: our overhead should not be felt


def time_calls_s(provider: Provider, take: Path, delays_s: dict[str, float]) -> float:
    reviews, calls = (
        server_run().takes.get(server_run().takes.add(Share(), partial(load_take, take))),
        [],
    )
    assert reviews
    reviews.plain.future.result()
    began_s = time.perf_counter()
    for model, delay_s in delays_s.items():
        spec = find_model(model)
        provider.plays[spec.route].append(Play(delay_s=delay_s))
        calls.append(reviews.ask(Question(spec, Options()), KEYS[spec.key_env]))
    wait([call.future for call in calls])
    if errors := [call.error for call in calls if call.error]:
        sys.exit(errors[0])
    return time.perf_counter() - began_s


def main() -> None:
    provider, slowest = Provider(), max(_DELAYS_S, key=_DELAYS_S.__getitem__)
    with tempfile.TemporaryDirectory() as folder:
        os.environ[FILE_VARIABLE] = str(provider.write_catalogue(Path(folder, "models.toml")))
        take = write_take(Path(folder, "take.flac"), _TAKE_S)
        time_calls_s(provider, take, {slowest: 0.0})  # loads the SDK
        alone_s = time_calls_s(provider, take, {slowest: _DELAYS_S[slowest]})
        together_s = time_calls_s(provider, take, _DELAYS_S)
    print(f"Slowest alone {alone_s:.2f} s; four at once {together_s:.2f} s")
    print(f"Ratio {together_s / alone_s:.2f}, at most {_TARGET}")
    sys.exit(0 if together_s <= _TARGET * alone_s else 1)


if __name__ == "__main__":
    main()
