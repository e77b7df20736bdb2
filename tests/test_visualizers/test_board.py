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
        assert 0 < deaf["ours"]["hits"] == deaf["control"]["hits"]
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


def test_each_quote_is_the_trainers_own_and_on_one_of_their_top_three(vcb, home):
    recordings = open_library(vcb / "demo_sample").recordings.values()
    for recording in recordings:
        for trainer in build_board(recording, recordings, None, [])["trainers"]:
            areas = {claim["text"]: claim["categories"] for claim in trainer["claims"]}
            assert 0 < len(set(trainer["quotes"])) == len(trainer["quotes"]) <= 3
            assert all(set(areas[text]) & set(trainer["top3"]) for text in trainer["quotes"])


def test_the_leaderboards_headline_follows_the_published_figures():
    assert published().finding(TOP3)[1].startswith("Asked to name the top three problems, 10 of")
    assert published().finding("score_rank")[0] == "The best model scores 43.7%"
    assert "12 models run from 48.8% to 74.5%" in published().finding("direct")[1]
