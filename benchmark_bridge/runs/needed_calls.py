"""Which calls a run needs, given the audio that is here."""

import math
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from benchmark_bridge import prompts
from benchmark_bridge.download import OfflineError, Progress
from benchmark_bridge.library import Library
from benchmark_bridge.predictions import Task
from benchmark_bridge.records import Segment
from coach.audio.decoding import load_take, stated_duration_s
from coach.audio.take import Take
from coach.errors import CoachError

HEARD_S = 180.0  # the official templates send no more of a take


@dataclass(frozen=True)
class Audio:
    name: str
    path: Path
    span_s: tuple[float, float] | None = None  # where a clip must be cut from its recording

    @property
    def duration_s(self) -> float:
        whole_s = self.span_s[1] - self.span_s[0] if self.span_s else stated_duration_s(self.path)
        return min(whole_s or HEARD_S, HEARD_S)

    def load(self) -> Take:
        take = load_take(self.path).span(*(self.span_s or ()))
        return take.span(take.start_s, take.start_s + HEARD_S)


@dataclass(frozen=True)
class Item:
    task: Task
    id: str
    audio: tuple[Audio, ...]


def fetch_audio(
    library: Library, tasks: Collection[Task], limit: int | None, progress: Progress
) -> list[str]:
    """Audio on demand. Returns why some could not be had; the run then goes on without it."""
    release, problems = library.need_release(), []
    steps: list[Callable[[], None]] = []
    if set(tasks) - {"segment", "direct"}:
        packaged = [each for each in release.recordings.values() if each.audio_path][:limit]
        steps += [partial(library.fetch_audio, each, progress) for each in packaged]
    if "segment" in tasks:
        clips = [each.clip_path for each in release.segments.values() if each.clip_path][:limit]
        steps += [partial(library.fetch_packaged, each, progress) for each in clips]
    for step in steps if library.is_downloaded else []:
        try:
            step()
        except CoachError as error:
            problems.append(str(error))
            if isinstance(error, OfflineError):
                break
    return problems


def plan_items(
    library: Library, protocol: str, tasks: Collection[Task], limit: int | None
) -> list[Item]:
    """At most `limit` recordings, clips and triplets."""
    release = library.need_release()
    takes = {
        each.audio_id: Audio(each.id, path)
        for each in release.recordings.values()
        if (path := library.audio(each))
    }
    recordings = [each for each in release.recordings.values() if each.audio_id in takes]
    triplets = [t for t in release.triplets.values() if set(t.orders[0]) <= takes.keys()][:limit]

    def single(task: Task, audio_ids: Iterable[str]) -> list[Item]:
        return [Item(task, name, (takes[name],)) for name in dict.fromkeys(audio_ids)]

    def clip(segment: Segment) -> Audio | None:
        if path := library.clip(segment):
            return Audio(segment.id, path)
        recording = release.recordings.get(segment.recording_id or "")
        if segment.span_s and recording and recording.audio_id in takes:
            path = takes[recording.audio_id].path
            if segment.span_s[0] < (stated_duration_s(path) or math.inf):
                return Audio(segment.id, path, segment.span_s)
        return None

    labelled = [each.audio_id for each in recordings if each.top3][:limit]
    reviewed = [each for each in recordings if each.claims][:limit]
    ranked = [name for triplet in triplets for name in sorted(triplet.orders[0])]
    scored = [each.audio_id for each in recordings][:limit] + ranked
    wanted: dict[Task, list[Item]] = {
        "top3": single("top3", labelled),
        "score": single("score" if "score" in prompts.OF_TASK[protocol] else "top3", scored),
        "segment": [
            Item("segment", each.id, (audio,))
            for each in release.segments.values()
            if (audio := clip(each))
        ][:limit],
        "direct": [
            Item("direct", name, (takes[a], takes[b]))
            for triplet in triplets
            for name, (a, b) in triplet.pairs.items()
        ],
        "claims": [Item("claims", each.id, (takes[each.audio_id],)) for each in reviewed],
    }
    return list({(item.task, item.id): item for task in tasks for item in wanted[task]}.values())
