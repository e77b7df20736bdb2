import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.provider import REVIEW
from coach import ModelError, Region, Review, TakeInfo
from coach.coaches import claims
from coach.coaches.merge import merge
from coach.coaches.replies import read_reply

TEXT = json.dumps(REVIEW, indent=1)


@pytest.mark.parametrize(
    "text",
    [
        f"```json\n{TEXT}\n```",
        f'Sure {{here}} is {{"my": "answer"}}:\n{TEXT}\nGood luck!',
        f'<think>{{"diagnoses": ["draft"]}}</think>{TEXT}',
        f'{{"review": {TEXT}}}',
        TEXT.replace("3.5\n", '"3.5/5",\n'),
        TEXT.replace("PHONATION", "Vocalization").replace('"BREATH"', '"breath support"'),
        TEXT.replace("2.3", '"0:02.3"').replace("3.3", '"3.3s"').replace("start_s", "start"),
        TEXT.replace("flat_notes", "Flat notes").replace("major", "High"),
    ],
)
def test_the_same_review_however_it_is_dressed(text):
    assert read_reply(text) == read_reply(TEXT)


@pytest.mark.parametrize(
    "regions", [["0:02-0:04"], "2-4 s", [[2, 4]], [2, 4], {"start": 2, "end": "0:04"}]
)
def test_regions_as_models_write_them(regions):
    reply = json.dumps({"diagnoses": [{"text": "Flat.", "regions": regions}]})
    assert read_reply(reply).claims[0].spans_s == [(2, 4)]


def test_prose_is_split_into_claims_in_its_own_words():
    draft = read_reply(
        "Here is my feedback:\n"
        "1. **Major**: the high notes are flat at 0:05-0:08. Try humming them first.\n"
        "2. The tone is warm, but it gets breathy from 10 to 12 seconds.\n"
        "The singing is not strained at all. The rhythm needs work around 0:14.\n"
        "To fix the tone, practise on a straw.\n"
        "Strength: clear diction throughout.\nScore: 3.5/5"
    )
    assert [(c.category, c.issue, c.severity, c.spans_s, c.correction) for c in draft.claims] == [
        ("PITCH", "flat_notes", "major", [(5, 8)], "Try humming them first."),
        ("PHONATION", "breathy_tone", None, [(10, 12)], "To fix the tone, practise on a straw."),
        ("RHYTHM", None, None, [], None),
    ]
    assert draft.strengths[0] == ("DICTION", "clear diction throughout.")
    assert draft.score == 3.5


# A grade, a topic, what was heard, when, and an exercise.
ITEMS = [
    ("Major", "Pitch", "The top notes are flat. They also wobble", "0:05-0:08", "Try a slow slide"),
    ("Minor", "Breath", "The air goes; the line fades", "0:10-0:12", "Try 10 to 15 seconds"),
    ("Minor", "Rhythm", "A good start, but you rush", "0:01-0:03", "Try clapping. It helps"),
    ("Major", "Tone", "It should be warm and is breathy", "0:14-0:16", "Try a straw"),
    ("Minor", "Expression", "The story gets lost", "0:17-0:19", "Try speaking the words first"),
]  # fmt: skip
LAYOUTS = [
    "{n}. {grade}: {topic} - {heard} ({when}). {exercise}.",
    "{n}) {topic} ({grade}, {when}): {heard}. {exercise}.",
    "{n}. {topic}: {heard} at {when}. This is a {grade} problem. {exercise}.",
    "{n}. {topic} \u2013 {grade} \u2013 {heard} at {when} \u2013 {exercise}.",
    "**{n}. {topic} ({grade})**\n{heard}, at {when}.\n{exercise}.\n",
    "### {n}. {topic}\n- Severity: {grade}\n- {heard}\n- Exercise: {exercise}\n- When: {when}",
    "Problem {n}: {topic}: {grade}. {heard}. {when}. {exercise}.",
    "- {topic} ({grade}): {heard} at {when}. {exercise}.",
]


@pytest.mark.parametrize(
    ("layout", "between"), [*((each, "\n") for each in LAYOUTS), (LAYOUTS[0], " ")]
)
def test_one_item_is_one_claim_with_its_exercise_and_its_time(layout, between):
    lines = [
        layout.format(n=n, grade=grade, topic=topic, heard=heard, when=when, exercise=exercise)
        for n, (grade, topic, heard, when, exercise) in enumerate(ITEMS, 1)
    ]
    opening, closing = (
        "I hear problems with pitch and breath.",
        ["Strength: clear words.", "Score: 3/5"],
    )
    draft = read_reply(between.join([opening, *lines, *closing]))
    assert [(c.category, c.severity, c.spans_s) for c in draft.claims] == [
        ("PITCH", "major", [(5, 8)]),
        ("BREATH", "minor", [(10, 12)]),
        ("RHYTHM", "minor", [(1, 3)]),
        ("PHONATION", "major", [(14, 16)]),
        ("EXPRESSION", "minor", [(17, 19)]),
    ]
    for claim, (_, _, heard, _, exercise) in zip(draft.claims, ITEMS, strict=True):
        assert (heard in claim.text, claim.correction) == (True, f"{exercise}.")
    assert draft.claims[0].issue == "flat_notes"
    assert (draft.strengths, draft.score) == ([("DICTION", "clear words.")], 3)


def test_an_item_may_open_with_a_word_of_advice():
    (claim,) = read_reply("1. Use of vibrato is uneven. It should be even. Try a pulse.").claims
    assert (claim.issue, claim.correction) == ("uneven_vibrato", "Try a pulse.")


def test_lists_of_strengths_and_of_exercises_are_not_problems():
    draft = read_reply(
        "Strengths:\n1. The pitch.\nThings to work on:\n1. You rush.\n2. The diction is clear.\n"
        "3. The tone is airy.\nExercises:\n1. A metronome, daily.\n3. Straw phonation."
    )
    assert [(c.issue, c.correction) for c in draft.claims] == [
        ("rushing", "A metronome, daily."),
        ("breathy_tone", "Straw phonation."),
    ]
    assert [category for category, _ in draft.strengths] == ["PITCH", "DICTION"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (" \n", "empty"),
        ("<think>Hmm", "empty"),
        ("I can't hear audio, but singers are often flat and breathy.", "could not hear"),
        ("I\u2019m unable to analyze audio files.", "could not hear"),
        ("Please provide the audio clip so that I can check the pitch.", "could not hear"),
        (f"I cannot listen to the recording, but here is an example. {TEXT}", "could not hear"),
        ('{"diagnoses": [], "note": "No audio was attached."}', "could not hear"),
        (TEXT[:400], "unfinished JSON"),
        ('{"verdict": "The tone is breathy."}', "no list of diagnoses"),
        ("What a lovely song.", "no diagnosis"),
    ],
)
def test_what_is_not_a_review(text, cause):
    with pytest.raises(ModelError, match=cause):
        read_reply(text)


def test_a_paragraph_that_lists_its_topics_and_folds_in_its_advice():
    draft = read_reply(
        "Nice voice, but I hear problems with timing and breath support. For the timing you should "
        "clap. Also the pitch is off, which can be helped by humming."
    )
    assert [(claim.category, claim.correction) for claim in draft.claims] == [
        ("RHYTHM", "For the timing you should clap."),
        ("BREATH", None),
        ("PITCH", "This can be helped by humming."),
    ]


def test_an_issue_is_sought_only_in_the_models_own_category():
    reply = {"diagnoses": [{"category": "PITCH", "text": "Flat notes, and no dynamic contrast."}]}
    assert read_reply(json.dumps(reply)).claims[0].issue == "flat_notes"


def test_not_hearing_the_consonants_is_a_claim():
    assert read_reply("I can't hear the consonants, they are too weak.").claims


@pytest.mark.parametrize(
    ("text", "issue"),
    [
        ("Several notes sit a little flat.", "flat_notes"),
        ("The dynamics are flat.", "flat_dynamics"),
        ("The pitch goes flat at the end of phrases.", "sagging_phrase_ends"),
        ("The tone is rather flat.", "dull_tone"),
        ("The B-flat is sharp.", "sharp_notes"),
        ("The top notes sound strained.", "strained_high_notes"),
        ("It is not breathy but pressed.", "pressed_tone"),
        ("There is not enough dynamic contrast.", "flat_dynamics"),
        ("The notes are neither here nor there.", None),
        ("The pitch is never flat or sharp.", None),
    ],
)
def test_free_text_maps_to_the_vocabulary(text, issue):
    assert claims.issue_of(text) == issue


KEYS = "diagnoses corrections strengths top3 score text id regions start_s end_s category severity"
VALUES = st.recursive(
    st.none()
    | st.floats()
    | st.integers()
    | st.text(max_size=8)
    | st.sampled_from(["0:05", "flat", "\ud800"]),
    lambda inner: (
        st.lists(inner, max_size=7) | st.dictionaries(st.sampled_from(KEYS.split()), inner)
    ),
    max_leaves=15,
)
CLAIMS = st.lists(
    st.fixed_dictionaries({"text": st.just("It is flat."), "regions": VALUES}) | VALUES
)
REPLIES = st.fixed_dictionaries(
    {"diagnoses": CLAIMS, "corrections": VALUES, "top3": VALUES, "score": VALUES}
)


PIECES = "1. |2) |\n|\n- |  |Exercises:|Strength: |Major|It is flat. |Try |Exercise:|0:01-0:03|, "
PROSE = st.lists(st.sampled_from(PIECES.split("|")), max_size=14).map("".join)


@given(
    REPLIES.map(json.dumps) | PROSE | st.text() | st.integers(0, len(TEXT)).map(lambda n: TEXT[:n])
)
def test_any_reply_is_a_valid_review_inside_the_take_or_a_plain_failure(text):
    try:
        draft = read_reply(text)
    except ModelError as error:
        assert str(error).endswith(".")
        return
    fields = merge([(Region(start_s=10, end_s=20), draft)], [])
    review = Review(model="m", take=TakeInfo(name="t", duration_s=30), **fields)
    assert Review.model_validate_json(review.model_dump_json()) == review
    assert all(10 <= r.start_s < r.end_s <= 20 for d in review.diagnoses for r in d.regions)
