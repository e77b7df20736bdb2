"""Downloads what is not ours to ship. One part failing does not stop the others."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from benchmark_bridge import embedding, prompts
from benchmark_bridge.demo import read_demo
from benchmark_bridge.download import DEMO_COMMIT, Progress, dataset_url, download, github_url
from benchmark_bridge.library import Library, downloaded_demo, downloaded_root, open_library
from benchmark_bridge.release import METADATA, TABLE_SHA256, table_path
from benchmark_bridge.search import ClaimSearch
from benchmark_bridge.tables import read_text
from coach.errors import CoachError


@dataclass(frozen=True)
class Part:
    name: str
    problem: str | None = None


def _fetch_metadata(name: str, progress: Progress) -> None:
    def check(path: Path) -> None:
        if METADATA[name] not in read_text(path):
            raise CoachError("not the release's policy")

    target = downloaded_root() / name
    if target.is_file() and METADATA[name] not in read_text(target):
        target.unlink()  # with no hash to fail, a damaged copy would be kept
    download(dataset_url(name), target, None, progress, check)


def fetch(
    progress: Progress, release: Path | None = None, *, all_audio: bool = False
) -> Iterator[Part]:
    """What is already here, and passes its check, is not fetched again."""

    def library() -> Library:
        return open_library(release)

    def demo() -> None:
        if not library().demo:
            url = github_url(DEMO_COMMIT, "data.js")
            download(url, downloaded_demo(), None, progress, read_demo)
        for shown in (here := library()).demo:
            here.fetch_audio(here.recordings[shown.id], progress)

    def annotations() -> None:
        try:
            own = library().release is not None and not library().is_downloaded
        except CoachError:
            if release:
                raise
            own = False  # a damaged download is mended below
        for name, sha256 in {} if own else TABLE_SHA256.items():
            url = dataset_url(f"annotations/{name}.jsonl")
            download(url, table_path(downloaded_root(), name), sha256, progress)
        for name in {} if own else METADATA:
            _fetch_metadata(name, progress)
        library()

    def official_prompts() -> None:
        root = here.root if (here := library().release) else None
        for name in prompts.SHA256:
            prompts.get_prompt(name, root, progress)

    def sentences() -> None:
        progress("the sentence model (90 MB)", None)
        ClaimSearch(library(), embedding.get_embedder()).build(progress)

    def audio() -> None:
        here = library()
        segments = here.need_release().segments.values()
        for recording in here.recordings.values():
            here.fetch_audio(recording, progress)
        for segment in segments:
            here.fetch_packaged(segment.clip_path, progress)

    steps: dict[str, Callable[[], None]] = {
        "The annotations": annotations,
        "The four demo recordings, with published replies": demo,
        "The official prompts": official_prompts,
        "The sentence model and search index": sentences,
    }
    for name, step in (steps | ({"All packaged audio": audio} if all_audio else {})).items():
        try:
            step()
        except CoachError as error:
            yield Part(name, str(error))
        else:
            yield Part(name)
