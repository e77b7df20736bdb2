"""In what ways an entry is not what the benchmark asks for, as sentences."""

from collections.abc import Mapping

from benchmark_bridge.predictions import FILE_OF, Answers, Task, known_ids
from benchmark_bridge.release import Release
from benchmark_bridge.runs.entry import Entry
from benchmark_bridge.tables import Row

_SAMPLING = ("top_p", "top_k", "min_p", "presence_penalty", "frequency_penalty")


def in_the_method(entry: Entry) -> list[str]:
    """Each of these keeps a run from being comparable with the published rows."""
    if not entry.manifest:
        return []
    settings = entry.manifest.settings
    extra = settings.get("extra_body", {})
    # The built-in coach has no decoding settings.
    temperature = extra.get("temperature", 0 if settings.get("greedy", True) else None)
    level = "the provider's default" if temperature is None else temperature
    found = {
        f"its temperature was {level}, not 0": temperature != 0,
        "JSON mode was on": "response_format" in extra,
        "it had sampling settings of its own": any(name in extra for name in _SAMPLING),
        "its prose was split into claims by our own rules, not by the authors' model": (
            entry.manifest.protocol == "simple" and "claims" in entry.rows
        ),
    }
    return [what for what, present in found.items() if present]


def in_the_files(rows: Mapping[Task, list[Row]], answers: Answers, release: Release) -> list[str]:
    found = []
    for task, own in rows.items():
        name, total = FILE_OF[task], len(set(known_ids(release, task).values()))
        if not own:
            found.append(f"{name} is empty, so every item of its task counts as wrong.")
        elif len(own) < total:
            found.append(
                f"{name} has {len(own)} of {total} rows; the toolkit counts the rest as wrong."
            )
        if lacking := len(own) - answers.n_whole(task):
            found.append(
                f"{name}: {lacking} of {len(own)} rows hold no full answer, and stay in the "
                "denominator."
            )
    return found
