"""The benchmark's demo recordings, which join the examples once they are downloaded."""

from dataclasses import replace
from pathlib import Path

from benchmark_bridge.library import Library
from benchmark_bridge.records import Recording
from benchmark_bridge.sources import licence_of
from coach.audio.decoding import load_take
from coach.audio.take import Take


def demo_takes(library: Library) -> list[tuple[Recording, Path]]:
    recordings = (library.recordings[shown.id] for shown in library.demo)
    return [(each, path) for each in recordings if (path := library.audio(each))]


def credited_name(recording: Recording) -> str:
    """The credit is part of the name, so that it follows the sound into reports."""
    title = recording.title or recording.audio_id
    return f"{title} ({recording.source} via VocalCoachBench, {licence_of(recording.source)})"


def benchmark_take(recording: Recording, path: Path) -> Take:
    return replace(load_take(path), name=credited_name(recording))
