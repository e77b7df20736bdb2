"""Model-written wordings, one a line: refusals, and diagnoses that sound like them."""

import json
from contextlib import suppress
from pathlib import Path

import pytest

from benchmark_bridge.claimset import from_prose
from coach import ModelError
from coach.coaches.replies import read_reply

NOISY = "Sorry, the recording is too noisy for me to assess the pitch or the rhythm."


def wordings(name):
    lines = Path(__file__).with_name(name).read_text("utf-8").splitlines()
    return [line.replace("\\n", "\n") for line in lines]


def claims_of(text):
    with suppress(ModelError):
        return read_reply(text).claims
    return []


def test_no_refusal_becomes_a_diagnosis():
    assert [text for text in wordings("refusals.txt") if claims_of(text)] == []


def test_a_diagnosis_that_sounds_like_one_stays():
    texts = wordings("not_refusals.txt")
    assert [t for t in texts if len(claims_of(f"{t}\nThe first phrase is choppy.")) < 2] == []


@pytest.mark.parametrize(
    "text",
    [
        "The rhythm needs work.",
        "The singer needs to improve the breath support.",
        "I think the diction is poor.",
        "The singer has issues with pitch and rhythm.",
    ],
)
def test_a_terse_review_is_a_review(text):
    assert claims_of(text)


def test_a_refusal_is_named_and_earns_nothing_in_a_benchmark():
    with pytest.raises(ModelError, match="declined"):
        read_reply(NOISY)
    assert from_prose(NOISY).diagnoses == ()


def test_what_was_declined_leaves_a_review_and_its_top_three():
    declined = {"category": "DICTION", "text": "Could not be judged through the noise."}
    reply = {"diagnoses": [declined, {"text": "You rush."}], "top3": ["DICTION", "RHYTHM"]}
    draft = read_reply(json.dumps(reply))
    assert ([claim.issue for claim in draft.claims], draft.top3) == (["rushing"], ["RHYTHM"])
    assert "declined" in draft.warnings[0]


def test_no_published_claim_is_taken_for_a_refusal(vcb):
    from benchmark_bridge.demo import read_demo
    from coach.coaches.draft import Claim
    from coach.coaches.refusals import is_refusal

    texts = [claim.text for each in read_demo(vcb / "demo_sample/data.js") for claim in each.claims]
    assert len(texts) > 50
    assert [text for text in texts if is_refusal(Claim.read(text))] == []
