"""Breaths and consonants, on a synthetic voice."""

from dataclasses import replace

import numpy as np
import pytest

from coach.issues import ISSUES
from coach.listening.breaths import AUDIBLE_DB
from examples.takes import LINE_NOTES, tune
from tests.support import analysis_of, changed

TUNE = tune()


def values(issue, analysis):
    return [event.value for event in ISSUES[issue].detectors[0].measure(analysis).events]


def test_every_entry_is_a_chance_to_breathe_and_a_quick_gasp_is_heard():
    notes = changed(TUNE[: 3 * LINE_NOTES], [6], breath_db=-15, rest_s=0.25)
    gasp, silent = values("noisy_breaths", analysis_of(notes))[-2:]
    assert -20 < gasp < -8
    assert silent == AUDIBLE_DB


def test_the_level_of_consonants_follows_them_and_not_the_length_of_the_take():
    whole, soft = analysis_of(TUNE), analysis_of(changed(TUNE[:14], consonant_db=-26))
    half = replace(whole, phrases=whole.phrases[:2])
    crisp_db = np.mean(values("weak_consonants", whole))
    assert values("weak_consonants", half) == [pytest.approx(crisp_db, abs=1)]
    assert values("weak_consonants", soft) == [pytest.approx(crisp_db - 12, abs=2)]


def test_one_line_with_no_hissed_consonant_is_not_mumbling():
    analysis = analysis_of(changed(TUNE[:14], range(LINE_NOTES), consonant_db=-45))
    scale = ISSUES["weak_consonants"].detectors[0].scale
    assert min(values("weak_consonants", analysis)) > scale.minor
