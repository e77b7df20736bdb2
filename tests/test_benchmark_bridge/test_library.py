import shutil

import pytest

from benchmark_bridge.library import Settings, open_library
from benchmark_bridge.search import ClaimSearch
from coach import CoachError
from tests.benchmark_files import copy_tree, rows, write_rows


@pytest.fixture
def copy(vcb, tmp_path, home):
    return copy_tree(vcb / "release_sample", tmp_path / "copy")


def test_the_demo_and_the_release_tell_the_same_story(vcb, home):
    demo, release = (
        open_library(vcb / name).recordings for name in ("demo_sample", "release_sample")
    )
    assert sum(len(each.issues) for each in release.values()) == 65
    for name, recording in release.items():
        assert (set(recording.claims), recording.top3) == (set(demo[name].claims), demo[name].top3)


def test_the_older_layout_saved_on_windows_by_way_of_the_setting(copy, tmp_path):
    expected = open_library(copy).recordings
    nested = copy_tree(copy, tmp_path / "old" / "VocalCoachBench_annotations")
    for encoding, path in zip(
        ["utf-8-sig", "utf-16"] * 9, nested.glob("annotations/*"), strict=False
    ):
        path.write_bytes((path.read_text("utf-8") + "\n").replace("\n", "\r\n").encode(encoding))
    Settings(release=nested.parent).save()
    assert open_library().recordings == expected


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (
            lambda r: [{k: v for k, v in r[0].items() if k != "text"}],
            "row 1, lacks the text field 'text'",
        ),
        (lambda r: [r[0], r[0]], "row 2, repeats"),
        (lambda r: [r[0] | {"annotator_id": "x"}], "same recording and annotator"),
        (lambda r: [[1]], "line 1, is not a JSON object"),
    ],
)
def test_a_bad_table_is_named(copy, change, cause):
    path = copy / "annotations" / "atomic_claims.jsonl"
    write_rows(path, change(rows(path)))
    with pytest.raises(CoachError, match=cause):
        open_library(copy)


def test_own_audio_is_never_matched_on_a_shared_name(copy, tmp_path, real_take):
    path = copy / "annotations" / "recordings.jsonl"
    names = ["same.wav", "same.wav", "own (1).wav", "absent.wav"]
    write_rows(path, [r | {"audio_filename": n} for r, n in zip(rows(path), names, strict=True)])
    (folder := tmp_path / "audio" / "deep").mkdir(parents=True)
    for name in ("same.wav", "own (1).flac", f"{rows(path)[1]['audio_id']}.wav"):
        shutil.copyfile(real_take, folder / name)
    library = open_library(copy, folder.parent)
    found = [library.audio(each) for each in library.recordings.values()]
    assert [p and p.name[:7] for p in found] == [None, "MRSSing", "own (1)", None]


@pytest.mark.parametrize("by_meaning", [True, False])
def test_search_finds_the_same_subject(copy, embedder, by_meaning):
    search = ClaimSearch(open_library(copy), embedder if by_meaning else None)
    found = search.closest("The diction is blurred", 3, lambda claim: claim.kind == "issue")
    assert search.by_meaning == by_meaning
    assert len(found) == 3
    assert "diction" in found[0].text.lower()
    assert search.closest("Quarterly tax returns", 3) == []


def test_a_large_index_is_built_once_and_kept(copy, embedder, monkeypatch):
    monkeypatch.setattr("benchmark_bridge.search._EMBED_AT_ONCE", 10)
    first = ClaimSearch(open_library(copy), embedder)
    assert not first.by_meaning
    first.build()
    second = ClaimSearch(open_library(copy), embedder)
    assert second.by_meaning
    assert second.closest("out of air", 2) == first.closest("out of air", 2) != []
