"""A fault that gathers in one kind of place is named so, and one that does not is not."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from coach.issues.patterns import find_pattern
from coach.pipeline import Request, run
from coach.reference.reading import tunes
from coach.reference.song import Song
from examples.voice import sing
from tests.support import performed, take_of

GRACE = tunes()["amazing-grace"]
SUNG = performed(GRACE, shift=-12, slower=0.8)


def flattened(is_flat):
    notes = [replace(n, midi=n.midi - 0.5 * is_flat(at, n)) for at, n in enumerate(SUNG)]
    review = run(Request(take_of(sing(notes)), song=Song(GRACE))).review
    assert review.diagnoses[0].issue == "flat_notes"
    return review


def test_flat_low_notes_are_said_to_be_so_and_get_their_own_exercise():
    review = flattened(lambda _, note: note.midi <= 52)
    card = review.diagnoses[0]
    assert card.pattern == "low_notes"
    assert "most on the low notes" in card.text and "most on the low notes" in card.plain
    assert "above all on the low notes" in review.verdict
    assert review.corrections[0].text.startswith("Start with the low notes alone")


def test_flat_notes_here_and_there_show_no_pattern():
    assert flattened(lambda at, _: at in (1, 5, 7, 14, 26, 30)).diagnoses[0].pattern is None


@pytest.mark.parametrize("share", [0.1, 0.3, 0.6])
def test_faults_dealt_at_random_seldom_show_one(share):
    rng = np.random.default_rng(0)
    kinds = {name: rng.random(60) < 0.25 for name in "abcdef"}
    assert np.mean([bool(find_pattern(kinds, rng.random(60) < share)) for _ in range(500)]) <= 0.05


@settings(derandomize=True)
@given(st.integers(4, 15), st.integers(20, 80))
def test_faults_that_fill_one_kind_alone_always_show_it(inside, others):
    kind = np.arange(inside + others) < inside
    found = find_pattern({"long_notes": ~kind, "high_notes": kind}, kind)
    assert (found.name, found.faulty, found.faulty_elsewhere) == ("high_notes", inside, 0)
