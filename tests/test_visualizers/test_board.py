from benchmark_bridge.leaderboard import TOP3, published
from benchmark_bridge.library import open_library
from benchmark_bridge.lineup import no_audio, published_replies
from coach import TakeInfo
from visualizers.board import build_board


def test_published_rows_keep_their_official_counts_and_not_listening_earns_the_baselines(vcb, home):
    recordings = open_library(vcb / "demo_sample").recordings.values()
    for recording in recordings:
        rows = [*published_replies(recording, recordings), no_audio(recordings)]
        *models, deaf = build_board(recording, recordings, None, rows)["rows"]
        official = [len(reply.judgement.hits) for reply in recording.published]
        assert [row["second"]["hits"] for row in models] == official
        assert all(row["control"] and row["leaderboard"] for row in models)
        assert 0 < deaf["ours"]["hits"] == round(deaf["control"]["hits"], 6)
        for who in rows:
            review = who.as_review(TakeInfo(name="take", duration_s=9))
            assert [d.text for d in review.diagnoses] == [d.text for d in who.said.diagnoses]


def test_no_recording_is_called_by_its_file(vcb, sample_release, home):
    demo, release = (
        [each.title for each in open_library(folder).recordings.values()]
        for folder in (vcb / "demo_sample", sample_release)
    )
    assert demo == release[:4]
    assert demo[2:] == ["Untitled song from N20EMv2", "Untitled song from URSing"]
    assert release[4:6] == ["Amazing Grace", "Amazing Grace, recording 2"]


def test_the_leaderboards_headline_follows_its_figures():
    headline, figures = published().finding(TOP3)
    assert headline.endswith("no model beats chance")
    assert all(each in figures for each in ("GPT-Audio 1.5", "33.5%", "32.7%", "own", "42.9%"))
    assert published().finding("direct")[0].endswith("the best model gets 74.5%")
