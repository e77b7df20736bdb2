import json
import re

import pytest

from coach import CoachError
from coach.coaches import get_coach
from coach.listening.analysis import analyse
from examples.takes import EXAMPLES
from tests.support import review_by
from visualizers.comparison import Comparison, Entry, build_comparison_view, open_comparison
from visualizers.view import build_tracks


@pytest.fixture
def comparison():
    take = EXAMPLES[0].take()
    analysis = analyse(take)
    ours, theirs = (review_by(get_coach(m), take, analysis) for m in ("acoustic", "gpt-audio-1.5"))
    boast = theirs.diagnoses[0].model_copy(update={"text": "As ChatGPT, I hear flat notes."})
    theirs = theirs.model_copy(update={"diagnoses": [boast, *theirs.diagnoses[1:]]})
    entries = [
        Entry(name="Built-in coach", review=ours),
        Entry(name="GPT-Audio 1.5", review=theirs),
        Entry(name="Kimi-Audio", error="Your vLLM server failed.", raw_replies=["vLLM"]),
    ]
    return Comparison(take=take.info(), tracks=build_tracks(take, analysis), entries=entries)


def test_a_blind_view_holds_nothing_that_tells_the_models_apart(comparison):
    columns = build_comparison_view(comparison, "seed", None)["columns"]
    for word in ("gpt", "built-in", "acoustic", "kimi", "vllm", "token", "agrees", "confidence"):
        assert word not in json.dumps(columns).lower()
    first, second = (column for column in columns if column["cards"])
    assert (first.keys(), first["cards"][0].keys()) == (second.keys(), second["cards"][0].keys())
    orders = {
        build_comparison_view(comparison, str(n), "Kimi-Audio")["columns"][0]["name"]
        for n in range(20)
    }
    assert len(orders) == 3


@pytest.mark.parametrize("has_plain_words", [True, False])  # an old file has none
def test_a_blind_view_holds_no_measurement(comparison, has_plain_words):
    ours = comparison.entries[0].review
    assert "cents" in ours.diagnoses[0].text
    if not has_plain_words:
        for said in (ours.diagnoses, ours.strengths):
            said[:] = [each.model_copy(update={"plain": None}) for each in said]
    columns = build_comparison_view(comparison, "seed", None)["columns"]
    texts = [each["text"] for c in columns for each in c["cards"] + c.get("strengths", [])]
    assert (len(texts), all(texts)) == (12, True)
    assert not re.search(r"\d|cents|dB", " ".join(texts))


def test_blind_columns_wait_for_the_slowest(comparison):
    comparison.entries[2] = Entry(name="Kimi-Audio", stage="Listening")
    assert [c["cards"] for c in build_comparison_view(comparison, "seed", None)["columns"]] == [
        []
    ] * 3


def test_a_saved_comparison_opens_whole(comparison):
    opened, mp3 = open_comparison(comparison.save(b"sound").encode())
    assert (opened.entries, opened.tracks, mp3) == (comparison.entries, comparison.tracks, b"sound")
    assert build_comparison_view(opened, None, None)["saved_on"]


def test_a_saved_pick_is_shown_but_not_in_a_new_blind_round(comparison):
    opened, _ = open_comparison(comparison.with_pick("GPT-Audio 1.5").save(b"sound").encode())
    plain, blind = (build_comparison_view(opened, seed, None)["columns"] for seed in (None, "seed"))
    assert [column["picked"] for column in plain + blind] == [False, True, *[False] * 4]


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda text: text[:-99], "damaged"),
        (lambda text: "{}", "not a saved comparison"),
        (lambda text: text.replace('"pitch":"', '"pitch":"!'), "damaged"),
        (lambda text: text.replace('"format":1', '"format":2', 1), "newer"),
    ],
)
def test_a_bad_comparison_file_names_the_cause(comparison, damage, cause):
    with pytest.raises(CoachError, match=cause):
        open_comparison(damage(comparison.save(b"sound")).encode())
