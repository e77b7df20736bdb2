from dataclasses import replace

import pytest

from benchmark_bridge.claimset import Claim, ClaimSet
from benchmark_bridge.library import open_library
from benchmark_bridge.lineup import no_audio, planted, published_replies
from coach.taxonomy import Category
from visualizers import takeaways
from visualizers.board import build_board


@pytest.mark.parametrize(
    ("issue", "said", "ours", "deaf"),
    [
        ("flat_notes", "Three notes are flat.", "names the planted fault itself", "by luck"),
        ("flat_notes", "Three notes are sharp.", "gets only the fault's area", "by luck"),
        ("scooping", "Three notes are flat.", "misses the planted fault", "misses it"),
    ],
)
def test_naming_a_planted_fault_is_told_from_naming_its_area(issue, said, ours, deaf):
    recording = planted("Example", issue)
    coach = replace(no_audio(), said=ClaimSet((Claim("d1", said, (Category.PITCH,)),)))
    sentence = takeaways.of_board(build_board(recording, [recording], None, [coach, no_audio()]))
    assert ours in sentence and sentence.endswith(f"{deaf}.")


def test_the_sentences_follow_the_recording(vcb, home):
    recordings = list(open_library(vcb / "demo_sample").recordings.values())
    hello, _, unanswered, _ = recordings
    assert "two professional trainers found 16 things" in takeaways.of_take(hello, 30)
    assert "disagree: they have one of" in takeaways.of_trainers(hello)
    assert "mostly agree: they have two of" in takeaways.of_trainers(unanswered)

    def of_board(recording):
        rows = [no_audio(), *published_replies(recording, recordings), no_audio(recordings)]
        return takeaways.of_board(build_board(recording, recordings, None, rows))

    assert of_board(hello) == (
        "By area, GPT-Audio 1.5 matches 16 of the trainers' 16 points, but a review meant for "
        "another singer would match as many."
    )
    assert of_board(unanswered).startswith("By area, the built-in coach matches")
