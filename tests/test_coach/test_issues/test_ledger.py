"""The quick part of `benchmarks.ledger`, and what no review of a real take may say.

These takes were in the fit, so this guards the figures and does not prove them.
"""

from dataclasses import replace

import pytest
from scipy.stats import spearmanr

import coach
from benchmarks.claims import planted
from benchmarks.clips import excerpt
from benchmarks.contradictions import contradictions
from benchmarks.panels import BIRTHDAY, SECOND, analysed, load_panels
from benchmarks.songs import songs_folder
from coach.audio.decoding import load_take
from coach.coaches.built_in import BuiltInCoach
from coach.issues.fitted import fitted
from coach.issues.preferences import Preferences
from coach.pipeline import Request, run
from coach.reference.reading import tunes
from coach.reference.song import Song
from examples.voice import Sung, sing
from fitting.ratings import probe
from tests.support import review_by, take_of


@pytest.fixture(scope="module")
def karaoke(singing):
    """Half of the second panel, with the backing."""
    found = []
    for rated in [each for each in load_panels() if each.panel == SECOND][::2]:
        take = replace(load_take(rated.path), backing=load_take(rated.backing).samples)
        if heard := analysed(take):
            found.append((rated, take, run(Request(take, analysis=heard))))
    return found


@pytest.fixture(scope="module")
def birthdays(singing):
    """Every fifth, alone and with the tune."""
    found, song = [], Song(tunes()["happy-birthday"])
    for rated in [each for each in load_panels() if each.panel == BIRTHDAY][::5]:
        if heard := analysed(take := load_take(rated.path)):
            found += [(rated, take, run(Request(take, analysis=heard)))]
            found += [(rated, take, run(Request(take, song=song, analysis=heard)))]
    return found


def test_what_ships_was_fitted_on_todays_measures(singing):
    stale = "A measure has changed. Run python -m fitting.ratings, and then the ledger."
    assert probe() == pytest.approx(fitted().probe, abs=0.03), stale


def test_the_score_follows_the_listeners_and_only_the_worse_get_a_major_fault(karaoke):
    assert len(karaoke) >= 15
    scored = [(r.rating, s) for r, _, result in karaoke if (s := result.review.score) is not None]
    assert len(scored) >= 14 and spearmanr(scored)[0] > 0.75
    for third, least, most in ((0, 0.6, 1), (2, 0, 0.2)):
        own = [result.review.diagnoses[0].severity for r, _, result in karaoke if r.third == third]
        assert least <= own.count("major") / len(own) <= most


def test_planted_faults_are_found_and_their_controls_are_not(clips):
    clip = next(each for each in clips if each.path.name == "alphabet_en001b.mp3")
    claims = [*planted(clip.singer, excerpt(clip).span(0, 12), ["clear"])]
    found, control = ([c.made for c in claims if c.column == name] for name in ("found", "control"))
    assert sum(found) >= 0.6 * len(found) > 4
    assert sum(control) <= 1


def test_no_real_review_holds_nonsense_or_contradicts_itself(karaoke, birthdays):
    for _, _, result in (*karaoke, *birthdays):
        assert contradictions(result.review) == [], result.review.take.name


def test_what_is_on_purpose_never_lowers_the_score(karaoke, birthdays):
    for _, take, result in (*karaoke[::3], *birthdays[::3]):
        for issue in (d.issue for d in result.review.diagnoses):
            meant = BuiltInCoach(Preferences(on_purpose=frozenset([issue])))
            again = run(Request(take, meant, result.performance.song, result.performance)).review
            assert again.score >= result.review.score - 1e-9, (take.name, issue)


def test_a_style_says_that_it_allows_a_fault_and_never_that_there_is_none(karaoke):
    said = []
    for _, take, result in karaoke:
        if any(each.issue == "scooping" and each.is_fault for each in result.findings):
            pop = review_by(BuiltInCoach(Preferences("pop")), take, result.performance)
            assert "without sliding" not in pop.model_dump_json()
            said += [
                d.text for d in pop.diagnoses if (d.issue, d.severity) == ("scooping", "polish")
            ]
    assert said and all("style or strictness allows this" in text for text in said)


@pytest.mark.parametrize("name", ["b10", "b58"])
def test_a_beginner_who_half_speaks_the_tune_is_reviewed(singing, name):
    assert coach.review(songs_folder() / "birthday" / f"{name}.opus").diagnoses


def test_a_whistle_of_another_tune_is_not_graded(singing):
    with pytest.raises(coach.NoSingingError):
        coach.review(songs_folder() / "birthday" / "b22.opus", reference="amazing-grace")


def test_one_note_is_not_the_whole_tune():
    take = take_of(sing([Sung(62, 3.0, vibrato_cents=30)]))
    assert not run(Request(take, song=Song(tunes()["amazing-grace"]))).review.melody.same_song
