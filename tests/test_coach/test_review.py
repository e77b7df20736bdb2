"""`coach.review` from end to end."""

import numpy as np
import pytest
import soundfile
from pydantic import ValidationError

import coach
from benchmarks.reviews import FULL_FROM_S, REVIEWED_FROM_S, leading_issues, review_clip
from examples.takes import EXAMPLES, tune
from examples.voice import Sung, sing
from tests.support import encode, review_of, verdicts, write_wav


@pytest.fixture(scope="module")
def results(clips):
    """Every fourth clip, for speed; `benchmarks.reviews` has them all."""
    solo = [c for c in clips if c.kind == "solo" and c.duration_s > REVIEWED_FROM_S]
    return [review_clip(clip) for clip in solo[::4]]


def test_every_real_solo_clip_gets_a_review(results):
    assert len(results) > 50
    assert [(r.clip.path.name, r.error) for r in results if not r.review] == []


def test_every_real_song_fills_five_slots(results):
    songs = [r for r in results if r.clip.duration_s > FULL_FROM_S]
    assert len(songs) > 10
    assert [r.clip.path.name for r in songs if len(r.review.diagnoses) < 5] == []


def test_no_issue_leads_a_third_of_the_real_clips(results):
    assert max(leading_issues(results).values()) <= len(results) / 3


def test_real_reviews_are_well_formed(results):
    for review in (result.review for result in results):
        severities = [["major", "minor", "polish"].index(d.severity) for d in review.diagnoses]
        assert severities == sorted(severities)
        assert len({d.issue for d in review.diagnoses}) == len(review.diagnoses)
        assert [c.diagnosis_id for c in review.corrections] == [d.id for d in review.diagnoses]
        assert review.top3[0] == review.diagnoses[0].category
        assert (len(review.diagnoses) < 5) == any(
            "too little to measure" in w for w in review.warnings
        )
        for item in (*review.diagnoses, *review.strengths):
            assert item.evidence
            assert item.regions
            assert all(region.end_s <= review.take.duration_s for region in item.regions)
        assert coach.Review.model_validate_json(review.model_dump_json()) == review


@pytest.mark.parametrize(
    ("change", "subtype", "lead_s"),
    [
        (lambda x, rate: np.column_stack([np.zeros_like(x), x]), "PCM_16", 0),
        (lambda x, rate: np.column_stack([x, -x]), "PCM_16", 0),
        (lambda x, rate: x / 300, "PCM_24", 0),
        (lambda x, rate: x * 32768, "FLOAT", 0),
        (lambda x, rate: np.r_[np.zeros(round(41.2345 * rate)), x], "PCM_16", 41.2345),
    ],
    ids=["silent channel", "opposite phase", "very quiet", "integer scale", "leading silence"],
)
def test_an_oddly_saved_take_gets_the_same_review(tmp_path, real_take, change, subtype, lead_s):
    samples, rate_hz = soundfile.read(real_take)
    clean = coach.review(real_take)
    odd = coach.review(write_wav(tmp_path / "odd.wav", change(samples, rate_hz), rate_hz, subtype))
    assert verdicts(odd) == verdicts(clean)
    assert odd.score == pytest.approx(clean.score, abs=0.01)
    assert odd.warnings == clean.warnings
    for ours, theirs in zip(odd.diagnoses, clean.diagnoses, strict=True):
        assert ours.regions[0].end_s == pytest.approx(theirs.regions[0].end_s + lead_s, abs=0.02)


@pytest.mark.parametrize(("container", "codec"), [("ipod", "aac"), ("webm", "libopus")])
def test_a_phones_codec_keeps_the_fault(tmp_path, container, codec):
    path = encode(tmp_path / "memo", EXAMPLES[0].take().samples, container, codec)
    assert coach.review(path).diagnoses[0].issue == "flat_notes"


def test_a_span_is_reviewed_alone_on_the_files_clock(synthetic_take):
    whole, span = coach.review(synthetic_take), coach.review(synthetic_take, start_s=5.2, end_s=20)
    assert span.take.span == coach.Region(start_s=5.2, end_s=20)
    assert span.take.duration_s == whole.take.duration_s
    assert (len(whole.diagnoses[0].regions), len(span.diagnoses[0].regions)) == (3, 1)
    assert span.diagnoses[0].regions[0].start_s == pytest.approx(10.35, abs=0.1)
    assert all(5.2 <= r.start_s < r.end_s <= 20 for d in span.diagnoses for r in d.regions)


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda example: example.issue)
def test_each_example_shows_its_fault_and_no_other(example):
    take = example.take()
    review = review_of(take.samples)
    assert "synthetic" in take.name.lower()
    assert [d.issue for d in review.diagnoses if d.severity != "polish"] == [example.issue]
    assert review.score < review_of(sing(tune(example.key_midi))).score


def test_a_bare_take_leaves_slots_open_and_says_what_to_sing():
    review = review_of(sing([Sung(60, 4)], lead_s=0)[9_000:100_000])
    assert len(review.diagnoses) < 5
    assert "Sing for at least 10 seconds" in review.warnings[-1]


def test_an_unknown_model_is_refused(synthetic_take):
    with pytest.raises(coach.CoachError, match="no model 'oracle'"):
        coach.review(synthetic_take, model="oracle")


FORMAT_1 = """{"format": 1, "model": "acoustic", "take": {"name": "a.m4a", "duration_s": 9.5},
 "diagnoses": [{"id": "d1", "category": "PITCH", "issue": "flat_notes", "severity": "minor",
   "text": "Flat.", "confidence": 0.8,
   "evidence": [{"name": "under", "value": 40, "unit": "cents"}],
   "regions": [{"start_s": 1.5, "end_s": 2}]}],
 "corrections": [{"id": "p1", "diagnosis_id": "d1", "text": "Hum."}],
 "strengths": [{"category": "BREATH", "text": "Long."}],
 "top3": ["PITCH"], "score": 3.5, "warnings": []}"""


def test_a_stored_format_1_review_opens():
    review = coach.Review.model_validate_json(FORMAT_1)
    assert review.diagnoses[0].regions == [coach.Region(start_s=1.5, end_s=2)]


@pytest.mark.parametrize(
    ("old", "new"),
    [('"format": 1', '"format": 2'), ('"end_s": 2', '"end_s": 1'), ('_id": "d1', '_id": "d9')],
)
def test_a_broken_review_does_not_open(old, new):
    with pytest.raises(ValidationError):
        coach.Review.model_validate_json(FORMAT_1.replace(old, new))
