import hashlib
import socket

import pytest

from benchmark_bridge import release
from benchmark_bridge.download import (
    DEMO_COMMIT,
    PROMPTS_COMMIT,
    dataset_url,
    github_url,
    inside,
    quiet,
)
from benchmark_bridge.fetch import fetch
from benchmark_bridge.library import downloaded_root, open_library
from coach import CoachError
from tests.command_line import lines, run

CLAIMS = "annotations/atomic_claims.jsonl"


@pytest.fixture(autouse=True)
def published(mirror, vcb, sample_release, home, embedder, monkeypatch):
    """The sample plays the real release, hashes and all."""
    mirror.fill(vcb, sample_release)
    for name in release.TABLE_SHA256:
        digest = release.sha256_of(release.table_path(sample_release, name))
        monkeypatch.setitem(release.TABLE_SHA256, name, digest)


def problems():
    return [part.problem for part in fetch(quiet) if part.problem]


def files(folder):
    return {path.name for path in folder.rglob("*") if path.is_file()}


@pytest.fixture
def go_offline(monkeypatch):
    with socket.socket() as bound:
        bound.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{bound.getsockname()[1]}"
        yield lambda: [
            monkeypatch.setenv(n, url) for n in ("HF_ENDPOINT", "VOCAL_COACH_GITHUB_MIRROR")
        ]


def test_fetch_then_everything_works_offline(mirror, go_offline):
    shares = []
    assert not any(part.problem for part in fetch(lambda _, share: shares.append(share)))
    assert 1.0 in shares
    assert all(
        any(pin in path for pin in ("v2026.10.26", DEMO_COMMIT, PROMPTS_COMMIT))
        for path in mirror.asked
    )
    assert not any("segment_clips" in path for path in mirror.asked)
    go_offline()
    done = run("prepare", "--model", "acoustic")
    assert (done.exit_code, "is ready to go offline" in done.stdout) == (0, True)
    library = open_library()
    assert [len(each.published) for each in library.recordings.values()][:4] == [3, 3, 0, 3]
    assert all(library.audio(each) for each in library.demo)


def test_a_run_fetches_its_audio_on_demand(mirror):
    assert problems() == []
    (summary,) = lines("bench", "run", "--tasks", "segment", "--limit", "1")
    assert summary["saved"] == 1
    assert sum("segment_clips" in path for path in mirror.asked) == 1


def test_a_cut_transfer_keeps_nothing_and_is_mended_next_time(mirror, sample_release):
    mirror.cut.add(mirror.offer(dataset_url(CLAIMS), (sample_release / CLAIMS).read_bytes()))
    assert problems() == [
        "The transfer of atomic_claims.jsonl was cut. Nothing was kept; try again."
    ]
    assert files(downloaded_root()) == {
        "recordings.jsonl",
        "top3_issue_annotations.jsonl",
        "feedback_blocks.jsonl",
    }
    assert (open_library().release, len(open_library().recordings)) == (None, 4)
    mirror.cut.clear()
    mirror.asked.clear()
    assert problems() == []
    assert len(mirror.asked) == 3 + len(release.METADATA)


@pytest.mark.parametrize(
    ("url", "cause"),
    [
        (lambda: dataset_url(CLAIMS), "published hash"),
        (lambda: github_url(PROMPTS_COMMIT, "prompts/main/claims.txt"), "published hash"),
        (lambda: dataset_url("metadata/top3_join_policy.json"), "something else"),
        (lambda: github_url(DEMO_COMMIT, "data.js"), "something else"),
        (lambda: github_url(DEMO_COMMIT, "audio/URSing__URSing_NOOO.wav"), "something else"),
    ],
)
def test_wrong_bytes_are_not_kept(mirror, home, url, cause):
    path = mirror.offer(url(), b"<html>Sign in to the conference network</html>")
    (problem,) = problems()
    assert cause in problem
    assert path.rpartition("/")[2] not in files(home)


def test_audio_is_checked_against_the_hubs_hash(mirror):
    assert problems() == []
    name = "audio/segment_clips_iou03/MADEUP_event_1.wav"
    path = next(path for path in mirror.files if path.endswith(name))
    mirror.hashes[path] = "0" * 64
    with pytest.raises(CoachError, match="published hash"):
        open_library().fetch_packaged(name, quiet)
    mirror.hashes[path] = hashlib.sha256(mirror.files[path]).hexdigest()
    open_library().fetch_packaged(name, quiet)
    assert (downloaded_root() / name).is_file()


def test_a_damaged_cache_is_fetched_again(sample_release):
    assert problems() == []
    (downloaded_root() / CLAIMS).write_text("{")
    assert problems() == []
    assert open_library().release.canonical


def test_the_metadata_that_the_toolkit_needs_is_fetched_and_mended(tmp_path):
    assert problems() == []
    folder = downloaded_root() / "metadata"
    assert files(folder) == {"top3_join_policy.json", "CANONICAL_EVALUATION.md"}
    (folder / "CANONICAL_EVALUATION.md").write_text("")
    assert problems() == []
    assert "strict_all_attempts" in (folder / "CANONICAL_EVALUATION.md").read_text()
    (tmp_path / "top3_predictions.jsonl").touch()
    assert "metadata" not in str(lines("bench", "export", tmp_path)[0]["problems"])
    (folder / "top3_join_policy.json").unlink()
    assert "needs metadata/" in str(lines("bench", "export", tmp_path)[0]["problems"])


def test_offline_says_what_is_missing(go_offline):
    go_offline()
    done = run("prepare", "--model", "gpt-audio-1.5", "acoustic")
    said = " ".join(done.stdout.split())
    assert done.exit_code == 1
    assert said.count("could not be reached") == 3
    assert (
        "needs the network" in said
        and "Built-in coach: ready" in said
        and "not ready to go offline" in said
    )
    assert "bench fetch" in str(run("bench", "run").exception)


@pytest.mark.parametrize("name", ["../x", "/x", "a/../../x", "C:\\x", "..\\x", "", None])
def test_a_release_names_no_file_outside_itself(tmp_path, name):
    assert inside(tmp_path, name) is None
