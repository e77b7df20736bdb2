"""The official toolkit's own cases, and properties that hold for any input."""

import json
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmark_bridge import metrics, parsers
from benchmark_bridge.claimset import ClaimSet, from_prose, from_reply, normalise
from benchmark_bridge.judges.language import faults
from benchmark_bridge.labels import CLASSES, Grade, Match, clean_labels
from benchmark_bridge.predictions import RejectedError, read_answers
from benchmark_bridge.records import Judgement, Mark, Recording, Segment, Triplet, Verdict
from benchmark_bridge.release import Release

NAMES = {
    "top3": {"macro_f1": "top3_macro_f1"},
    "segment": {"macro_f1": "segment_macro_f1", "match": "segment_match"},
    "ranking": {
        "pairwise_accuracy": "rank",
        "exact_accuracy": "rank_exact",
        "kendall_tau": "rank_kendall_tau",
    },
}
# Diagnostics of the toolkit that we do not report; the metrics beside them are checked.
NOT_REPORTED = {"cycle_or_tie_rate", "score_tie_rate", "missing_score_rate"}


@pytest.fixture(scope="module")
def cases(vcb):
    return {
        each["id"]: each for each in json.loads((vcb / "scoring_cases.json").read_text())["cases"]
    }


def release_of(audio_ids=(), segments=(), triplets=()):
    recordings = {f"B_{name}": Recording(f"B_{name}", name) for name in audio_ids}
    return Release(Path(), recordings, {s.id: s for s in segments}, {t.id: t for t in triplets}, {})


def tallies(task, references, rows):
    if task == "top3":
        lists = {
            r["audio_id"]: [clean_labels(each) for each in r["references"]] for r in references
        }
        return metrics.top3(lists, read_answers(release_of(lists), {task: rows}).top3)
    if task == "segment":
        accepted = {r["sample_id"]: tuple(r["labels"]) for r in references}
        release = release_of(segments=[Segment(*item) for item in accepted.items()])
        return metrics.segment(accepted, read_answers(release, {task: rows}).segments)
    triplet = Triplet("t", tuple(map(tuple, references[0]["reference_orders"])))
    named = {"".join(pair): name for name, pair in triplet.pairs.items()}
    rows = [row | {"pair_id": named[row["pair_id"]]} if "pair_id" in row else row for row in rows]
    answers = read_answers(release_of("abc", triplets=[triplet]), {task: rows})
    winners = answers.winners | metrics.winners_by_score([triplet], answers.scores)
    return metrics.ranking("rank", [triplet], winners)


@pytest.mark.parametrize(
    "case_id",
    [
        "top3_recording_balance",
        "top3_alias_and_ndcg",
        "segment_multi_label",
        "direct_ranking",
        "score_ranking",
    ],
)
def test_metrics(cases, case_id):
    case = cases[case_id]
    names = NAMES.get(case["task"], NAMES["ranking"])
    for run in case["runs"]:
        found = tallies(
            case["task"], run.get("references") or case["references"], run["predictions"]
        )
        for name, expected in (run["expected"] | run.get("derived", {})).items():
            if name == "per_class":
                sums = np.sum(list(found[names["macro_f1"]].rows.values()), axis=0).reshape(3, 7)
                for label, counts in expected.items():
                    tp, fp, fn = sums[:, CLASSES.index(label)]
                    ours = {"tp": tp, "fp": fp, "fn": fn, "f1": tp and 2 * tp / (2 * tp + fp + fn)}
                    assert {key: ours[key] for key in counts} == pytest.approx(counts)
            elif name == "audio_n":
                assert len(found["top3_macro_f1"].rows) == expected
            elif name not in NOT_REPORTED:
                assert found[names.get(name, name)].value == pytest.approx(expected, abs=1e-9), run[
                    "name"
                ]


def test_rejected_files(cases):
    case = cases["rejected_files"]
    for run in case["runs"]:
        with pytest.raises(RejectedError) as caught:
            tallies("top3", case["references"], run["predictions"])
        assert caught.value.code == run["expected"]["rejected"]


@pytest.mark.parametrize("ids", [{"audio_a_id": "a"}, {"audio_a_id": "a", "audio_b_id": "c"}])
def test_a_pair_must_name_its_own_takes(ids):
    release = release_of("abc", triplets=[Triplet("t", (("a", "b", "c"),))])
    with pytest.raises(RejectedError, match="both of its own"):
        read_answers(release, {"direct": [{"pair_id": "t_pair_1", "winner": "A"} | ids]})


PARSERS = {
    "top3": parsers.parse_top3,
    "segment": parsers.parse_segment,
    "winner": parsers.parse_winner,
    "main_score": lambda text: parsers.parse_score(text, "main"),
    "simple_score": lambda text: parsers.parse_score(text, "simple"),
}


@pytest.mark.parametrize("kind", PARSERS)
def test_raw_replies(cases, kind):
    examples = cases["raw_reply_parsers"][kind]
    assert [PARSERS[kind](each["text"]) for each in examples] == [
        each["expected"] for each in examples
    ]


@pytest.mark.parametrize(
    ("text", "winner"),
    [
        ("The winner is Audio B.", "B"),
        ("I choose a.", "A"),
        ("b\nbecause", "B"),
        ("Better balance", None),
    ],
)
def test_a_winner_in_words(text, winner):
    assert parsers.parse_winner(text) == winner


@pytest.mark.parametrize(
    ("score_row", "score", "pair_row", "winner"),
    [
        ({"response_text": " 3.5 "}, 3.5, {"response_text": "B\nIt is steadier."}, "b"),
        ({"text": '```json\n{"score": "2"}\n```'}, 2, {"text": "So, winner = 'a'"}, "a"),
        ({"response_text": "7"}, None, {"response_text": "I choose B."}, None),
        ({"score": None, "response_text": "3"}, None, {"winner": None, "text": "A"}, None),
        ({"quality_score_0_5": None, "score": 1}, 1, {"error": "x", "text": "A"}, None),
    ],
)
def test_the_scorer_reads_raw_text_where_no_answer_stands(score_row, score, pair_row, winner):
    release = release_of("abc", triplets=[Triplet("t", (("a", "b", "c"),))])
    rows = {
        "score": [{"audio_id": "a"} | score_row],
        "direct": [{"pair_id": "t_pair_1"} | pair_row],
    }
    answers = read_answers(release, rows)
    assert (answers.scores.get("a"), answers.winners.get("t_pair_1")) == (score, winner)


def test_the_normaliser(cases):
    case = cases["claim_normaliser"]
    kept = normalise({"diagnosis_claims": case["input"]}).diagnoses
    assert [claim.text for claim in kept] == case["expected"]["texts"]
    assert [claim.id for claim in kept] == case["derived"]["ids"]


def test_a_correction_falls_back_to_the_diagnosis_of_its_number():
    rows = [{"id": name, "text": "x", "target_diagnosis_id": "d9"} for name in ("P1", "p2", "x")]
    said = normalise({"diagnosis_claims": [{"id": "d1", "text": "y"}], "prescription_claims": rows})
    assert [each.target for each in said.corrections] == ["d1", None, None]


def test_claims_keep_their_denominators(cases):
    case = cases["claims_fixed_denominators"]
    verdicts = tuple(
        Verdict(v["gt_id"], Match(v["label"]), tuple(v["matched_model_claim_ids"]))
        for v in case["diagnosis_verdicts"]
    )
    marks = tuple(
        Mark(m["prescription_id"], Grade(m["label"])) for m in case["prescription_verdicts"]
    )
    misses = (Verdict("g", Match.MISS),) * (case["expert_issue_total"] - len(verdicts))
    judged = {str(n): (ClaimSet(), Judgement((), ())) for n in range(514)}
    judged["answered"] = (normalise(case["model_output"]), Judgement(verdicts + misses, marks))
    found = {name: tally.value for name, tally in metrics.claims(judged).items()}
    assert found == pytest.approx(case["expected"]["ratios"], abs=1e-12)


def test_a_judges_reply_is_validated(cases):
    for run in cases["judge_reply_validation"]["runs"]:
        ids = (
            (run["expert_ids"], run["model_ids"])
            if run["phase"] == "diagnosis"
            else (run["model_ids"], None)
        )
        assert faults(run["reply"], *ids) == run["expected"]["faults"]


KEYS = st.sampled_from(
    [
        "top3_issues",
        "category",
        "winner",
        "quality_score_0_5",
        "diagnosis_claims",
        "prescription_claims",
        "id",
        "text",
        "judgments",
        "label",
    ]
)
JSON = st.recursive(
    st.none()
    | st.booleans()
    | st.floats()
    | st.integers()
    | st.text(max_size=8)
    | st.sampled_from(CLASSES),
    lambda inner: st.lists(inner, max_size=6) | st.dictionaries(KEYS, inner),
)
THREE = st.permutations(CLASSES).map(lambda order: order[:3])


@given(st.text() | st.dictionaries(KEYS, JSON).map(json.dumps))
def test_any_reply_gives_a_legal_answer_or_none(text):
    top3, said = parsers.parse_top3(text), from_reply(text)
    assert top3 == clean_labels(top3)[:3]
    assert parsers.parse_segment(text) in (*CLASSES, None)
    assert parsers.parse_winner(text) in ("A", "B", None)
    assert 0 <= (parsers.parse_score(text, "simple") or 0) <= 5
    assert len({claim.id for claim in said.diagnoses}) == len(said.diagnoses) <= 5
    assert len(from_prose(text).diagnoses) <= 5
    assert faults(parsers.the_json(text) or {}, ["g1"], ["d1"])


@given(st.lists(st.tuples(THREE, THREE), min_size=2, max_size=8))
def test_top3_ignores_order_and_repeated_trainers(pairs):
    lists = {str(n): [truth] for n, (truth, _) in enumerate(pairs)}
    said = {str(n): answer for n, (_, answer) in enumerate(pairs)}
    tally = metrics.top3(lists, said)["top3_macro_f1"]
    other = metrics.top3(
        {u: 3 * own for u, own in lists.items()}, {u: a[::-1] for u, a in said.items()}
    )
    assert other["top3_macro_f1"].value == pytest.approx(tally.value)
    low, high = metrics.interval(tally.resampled(list(lists)))
    assert 0 <= low <= high <= 1
