"""All that this machine holds of the benchmark: a release, the demo, and audio for either."""

import os
import threading
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path, PurePath
from typing import Literal

from pydantic import BaseModel, ValidationError

from benchmark_bridge.demo import read_demo
from benchmark_bridge.download import (
    DATASET_REVISION,
    DEMO_COMMIT,
    Progress,
    dataset_url,
    download,
    github_url,
    inside,
)
from benchmark_bridge.records import Recording, Segment
from benchmark_bridge.release import TABLE_SHA256, Release, find_root, read_release, table_path
from benchmark_bridge.tables import read_text
from coach.audio.decoding import stated_duration_s
from coach.errors import CoachError
from coach.storage import cache_folder, data_folder, write_whole

RELEASE_VARIABLE = "VOCAL_COACH_RELEASE"
HOW_TO_GET = "Run `vocal-coach bench fetch` with a network, or name a local copy with --release."
_AUDIO_SUFFIXES = {"wav", "flac", "m4a", "mp3", "ogg", "opus", "aac", "aif", "aiff", "mp4"}


class Settings(BaseModel):
    format: Literal[1] = 1
    release: Path | None = None
    audio: Path | None = None  # the withheld recordings, which users obtain themselves

    def save(self) -> None:
        write_whole(_settings_file(), self.model_dump_json(indent=1).encode())


def _settings_file() -> Path:
    return data_folder() / "benchmark.json"


def saved_settings() -> Settings:
    if not (path := _settings_file()).exists():
        return Settings()
    try:
        return Settings.model_validate_json(read_text(path))
    except ValidationError:
        raise CoachError(f"{path} is damaged or from a newer Vocal Coach. Delete it.") from None


def downloaded_root() -> Path:
    return cache_folder() / f"vocalcoachbench-{DATASET_REVISION}"


def downloaded_demo() -> Path:
    return cache_folder() / f"demo-{DEMO_COMMIT[:8]}" / "data.js"


@dataclass(eq=False)
class Library:
    release: Release | None
    demo: list[Recording]
    folders: list[Path]  # in which the paths that recordings name may lie
    own_audio: Path | None
    recordings: dict[str, Recording] = field(init=False)

    def __post_init__(self) -> None:
        released = self.release.recordings if self.release else {}
        for shown in self.demo:
            if full := released.get(shown.id):
                full.title, full.demo_audio = shown.title, shown.demo_audio
                full.published = shown.published
        self.recordings = {r.id: released.get(r.id, r) for r in self.demo} | released
        _give_titles(self.recordings.values())

    def need_release(self) -> Release:
        if self.release is None:
            raise CoachError(f"The benchmark's annotations are not on this machine. {HOW_TO_GET}")
        return self.release

    @cached_property
    def _own_files(self) -> dict[str, list[Path]]:
        """By name without the ending, since users convert what they download."""
        found = defaultdict(list)
        for path in sorted(self.own_audio.rglob("*")) if self.own_audio else []:
            if path.suffix[1:].lower() in _AUDIO_SUFFIXES:
                found[path.stem].append(path)
        return found

    @cached_property
    def _shared_names(self) -> set[str]:
        stems = Counter(PurePath(r.audio_filename or "").stem for r in self.recordings.values())
        return {stem for stem, count in stems.items() if count > 1}

    def _own(self, *stems: str) -> Path | None:
        """Never a guess: not a name that two recordings share, or that lies in two folders."""
        for stem in stems:
            paths = self._own_files.get(stem, [])
            if stem not in self._shared_names and len({path.parent for path in paths}) == 1:
                return paths[0]
        return None

    def _packaged(self, *relatives: str | None) -> Path | None:
        paths = (inside(folder, each) for folder in self.folders for each in relatives)
        return next((path for path in paths if path and path.is_file()), None)

    def audio(self, recording: Recording) -> Path | None:
        return self._packaged(recording.audio_path, recording.demo_audio) or self._own(
            recording.id, recording.audio_id, PurePath(recording.audio_filename or "").stem
        )

    def clip(self, segment: Segment) -> Path | None:
        stem = PurePath(segment.clip_filename or "").stem
        return self._packaged(segment.clip_path) or self._own(segment.id, stem)

    @property
    def is_downloaded(self) -> bool:
        """A local copy is the user's own: nothing is fetched for it unasked."""
        return self.release is not None and self.release.root == downloaded_root()

    def can_fetch(self, recording: Recording) -> bool:
        return bool(recording.demo_audio or (recording.audio_path and self.is_downloaded))

    def fetch_audio(self, recording: Recording, progress: Progress) -> None:
        if self.audio(recording):
            return
        if target := inside(downloaded_demo().parent, recording.demo_audio):
            url = github_url(DEMO_COMMIT, recording.demo_audio or "")
            download(url, target, None, progress, _plays)
        else:
            self.fetch_packaged(recording.audio_path, progress)

    def fetch_packaged(self, relative: str | None, progress: Progress) -> None:
        if self.is_downloaded and (target := inside(downloaded_root(), relative)):
            download(dataset_url(relative or ""), target, None, progress, _plays)


def _give_titles(recordings: Iterable[Recording]) -> None:
    """A song's name, or else its dataset's, numbered where that does not tell recordings apart."""
    groups = defaultdict(list)
    for each in recordings:
        # The demo calls a song with no name "Take" and the end of its file's name.
        is_id = each.title.startswith("Take ") and each.audio_id.endswith(each.title[5:])
        groups[
            ("" if is_id else each.title) or f"Untitled song from {each.source or 'elsewhere'}"
        ].append(each)
    for title, group in groups.items():
        for number, each in enumerate(group, 1):
            each.title = f"{title}, recording {number}" if number > 1 else title


def _plays(path: Path) -> None:
    if not stated_duration_s(path):
        raise CoachError("not audio")


_kept: dict[object, Library] = {}
_opening = threading.Lock()


def open_library(release: Path | None = None, audio: Path | None = None) -> Library:
    """Arguments come before the environment, and that before the saved settings."""
    settings = saved_settings()
    named = release or os.environ.get(RELEASE_VARIABLE) or settings.release
    folder, audio = Path(named) if named else downloaded_root(), audio or settings.audio
    root = find_root(folder)
    if named and not root and not (folder / "data.js").is_file():
        raise CoachError(
            f"{folder} is not a copy of the benchmark: it has no annotations folder, no "
            "VocalCoachBench_annotations folder and no data.js."
        )
    if audio and not audio.is_dir():
        raise CoachError(f"The audio folder {audio} was not found.")
    tables = [table_path(root, name) for name in TABLE_SHA256] if root else []
    if not named and not all(path.is_file() for path in tables):
        root, tables = None, []  # a download that has not finished
    demo = next((p for p in (folder / "data.js", downloaded_demo()) if p.is_file()), None)
    watched = [path for path in (*tables, demo, audio) if path and path.exists()]
    key = (folder, *((path, path.stat().st_mtime_ns, path.stat().st_size) for path in watched))
    with _opening:
        if key not in _kept:
            _kept.clear()
            _kept[key] = Library(
                read_release(root) if root else None,
                read_demo(demo) if demo else [],
                [root or folder, folder, downloaded_demo().parent],
                audio,
            )
        return _kept[key]
