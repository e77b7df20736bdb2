"""Vocal Coach's library. The names in `__all__` are public; every submodule is private."""

import os
from collections.abc import Iterable

from coach.errors import CoachError, ModelError, NoSingingError, UnreadableTakeError
from coach.schema import (
    Area,
    Check,
    Correction,
    Diagnosis,
    Evidence,
    Excluded,
    Grade,
    NoteResult,
    Region,
    Review,
    Strength,
    TakeInfo,
    Usage,
    Word,
)
from coach.taxonomy import Category

# Dependencies read these on import. Streamlit's switch is among the server's settings.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # onnxruntime writes a device id and calls Microsoft
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"  # the hub's client, hf-xet and transformers report use
os.environ["DISABLE_SAFETENSORS_CONVERSION"] = "1"  # transformers asks a service to convert models

__all__ = [
    "Area",
    "Category",
    "Check",
    "CoachError",
    "Correction",
    "Diagnosis",
    "Evidence",
    "Excluded",
    "Grade",
    "ModelError",
    "NoSingingError",
    "NoteResult",
    "Region",
    "Review",
    "Strength",
    "TakeInfo",
    "UnreadableTakeError",
    "Usage",
    "Word",
    "review",
]


def review(
    path: str | os.PathLike[str],
    *,
    model: str = "acoustic",
    start_s: float | None = None,
    end_s: float | None = None,
    base_url: str | None = None,
    windows: int = 1,
    with_measurements: bool = False,
    keep_talk: bool = False,
    style: str = "none",
    strictness: str = "normal",
    on_purpose: Iterable[str] = (),
    song: str | os.PathLike[str] | None = None,
    reference: str | os.PathLike[str] | None = None,
    part: str | None = None,
    same_key: bool = False,
    lyrics: str | os.PathLike[str] | None = None,
    backing: str | os.PathLike[str] | None = None,
) -> Review:
    """Review the recording at `path`, or its span from `start_s` to `end_s`.

    Naming a hosted model sends it the audio, with the key from the environment. The options
    after `end_s` are those of the command line.

    Raises a `CoachError`, whose message names the cause, if the take cannot be coached.
    """
    # Imported here so that reading a saved review loads no decoder and no model.
    from coach.audio.decoding import load_take
    from coach.coaches import Options, get_coach
    from coach.issues.preferences import Preferences
    from coach.pipeline import Request, run
    from coach.reference.sources import load_sources

    preferences = Preferences.named(style, strictness, on_purpose)
    options = Options(windows, with_measurements, preferences, keep_talk)
    chosen = get_coach(model, base_url, options)
    sung, music = load_sources(
        song=song, reference=reference, part=part, same_key=same_key, lyrics=lyrics, backing=backing
    )
    return run(Request(lambda: load_take(path, music).span(start_s, end_s), chosen, sung)).review
