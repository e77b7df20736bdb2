"""One review, written in the ways that chat models write, against its JSON."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from coach import ModelError
from coach.coaches.replies import read_reply

# A topic, a grade, what was heard, from and to in seconds, and an exercise.
POINTS = [
    ("Pitch", "major", "The top notes are flat", 5, 8, "Slide slowly up to the note"),
    ("Breath", "minor", "The air goes before the line does", 10, 12, "Hiss for 10 to 15 seconds"),
    ("Rhythm", "minor", "A good start, but you rush", 1, 3, "Clap the pulse first"),
    ("Tone", "major", "It turns breathy", 14, 16, "Hum through a straw"),
    ("Expression", "minor", "The story gets lost", 17, 19, "Speak the line first"),
]
WITH_EXERCISE = [
    "## {topic}\n{heard} around {when}. This is a {grade} problem.\n**Exercise:** {todo}.\n",
    "**{topic} ({grade}):** {heard} at {when}. *Exercise:* {todo}.\n",
    "__{topic}__ ({grade}): {heard} at `{when}`. Fix: {todo}.\n\n---",
    "**{topic}**\n{heard} at {when} ({grade}).\nHow to fix: {todo}.\n",
    "**{n}. {topic} ({grade})**\n{heard} at {when}.\nExercise:\n1. {todo}.\n2. Rest.\n",
    "{n}. **{topic}** - {grade}\n   - **What I heard:** {heard}.\n   - **When:** {when}\n"
    "   - **Exercise:** {todo}.",
    "### Diagnosis {n}\n- **Category:** {topic}\n- **Severity:** {grade}\n- **Text:** {heard}.\n"
    "- **Regions:** {when}\n- **Correction:** {todo}.",
    "* **{topic}:** {heard} ({when}, {grade}).\n    * **Tip:** {todo}.",
    "#### {n}. {topic} ({grade})\n\n{heard} at {when}.\n\n**Exercises:**\n- {todo}.\n",
    "| {n} | {topic} | {grade} | {heard} | {when} | {todo} |",
]
TABLE = "| # | Category | Severity | What I heard | When | Exercise |\n|---|---|---|---|---|---|"
WITHOUT_EXERCISE = [
    "{n}. **{topic}** ({grade}): {heard} at {when}.",
    "- {topic}: {heard} ({when}). It is {grade}.",
    "**{topic} ({grade})**\n{heard} at {when}.\n",
]
EXERCISES = [
    "{n}. {todo}.",
    "- {todo}.",
    "- **{topic}:** {todo}.",
    "{n}. **For {topic}**\n   {todo}.",
]
HEADINGS = ["## {}", "**{}**", "{}:", "### **{}:**", "## {n}. {}"]
OPENINGS = ["", "# Vocal review\n\nThanks for sharing this!", "Here is my feedback:"]
SIGN_OFFS = ["", "\nKeep singing, and enjoy it!"]


def written(layout, points):
    return [
        layout.format(n=n, topic=t, grade=g, heard=h, when=f"0:{a:02}\u20130:{b:02}", todo=todo)
        for n, (t, g, h, a, b, todo) in enumerate(points, 1)
    ]


@st.composite
def replies(draw):
    def one(choices):
        return draw(st.sampled_from(choices))

    points = draw(st.permutations(POINTS))[: one([2, 3, 5])]
    layout, heading = one(WITH_EXERCISE + WITHOUT_EXERCISE), one(HEADINGS)
    parts = [(one(["Main problems", "Areas for improvement"]), written(layout, points))]
    if layout.startswith("|"):
        parts[0][1].insert(0, TABLE)
    if layout in WITHOUT_EXERCISE:
        parts.append(("Recommended exercises", written(one(EXERCISES), points)))
    strength = one(["Strengths", "What went well"]), [one(["", "- ", "1. "]) + "Clear diction."]
    parts.insert(one([0, len(parts)]), strength)
    parts.append(("Overall score", [one(["3.5/5", "**3.5** out of 5"])]))
    lines = [one(OPENINGS)]
    for n, (title, body) in enumerate(parts, 1):
        lines += ["", heading.format(title, n=n), *body]
    return points, "\n".join([*lines, one(SIGN_OFFS)])


def as_json(points):
    diagnoses = [
        {"category": topic, "severity": grade, "text": heard, "regions": [[start_s, end_s]]}
        for topic, grade, heard, start_s, end_s, _ in points
    ]
    corrections = [each[-1] for each in points]
    rest = {"strengths": ["Clear diction."], "score": 3.5, "top3": [each[0] for each in points]}
    return json.dumps({"diagnoses": diagnoses, "corrections": corrections, **rest})


def marks(draft):
    claims = [(c.category, c.issue, c.severity, c.spans_s) for c in draft.claims]
    return claims, draft.strengths, draft.top3, draft.score, draft.warnings


@settings(max_examples=100)
@given(replies())
def test_prose_gives_the_points_that_its_json_would(reply):
    points, text = reply
    prose, twin = read_reply(text), read_reply(as_json(points))
    assert marks(prose) == marks(twin)
    for ours, theirs in zip(prose.claims, twin.claims, strict=True):
        assert theirs.text in ours.text and theirs.correction in ours.correction
        assert not set("*_`#|") & set(ours.text + ours.correction)


def test_a_walk_through_every_topic_gives_only_its_complaints():
    draft = read_reply(
        "1. **Pitch Accuracy:** Mostly accurate, with no flat notes.\n"
        "2. **Breath Control:** Good overall, but you run out of air at 0:10-0:12.\n"
        "3. **Tone:** Warm and pleasant. No issues here.\n\n"
        "### Rhythm\n- The verse is steady.\n- You rush the chorus.\n- Try clapping.\n\n"
        "**Top 3:** Rhythm, breath, diction"
    )
    assert [(each.issue, each.correction) for each in draft.claims] == [
        ("fading_phrase_ends", None),
        ("rushing", "Try clapping."),
    ]
    assert [category for category, _ in draft.strengths] == ["PITCH", "PHONATION", "RHYTHM"]
    assert draft.top3 == ["RHYTHM", "BREATH", "DICTION"]


@pytest.mark.parametrize("heading", HEADINGS[:3])
def test_problems_may_stand_under_their_grades(heading):
    lines = [heading.format("Major issues"), "- Flat notes", heading.format("Minor issues")]
    draft = read_reply("\n".join([*lines, "- Breathy tone", "- Rushing", "**Overall: 3/5**"]))
    assert [(each.issue, each.severity) for each in draft.claims] == [
        ("flat_notes", "major"),
        ("breathy_tone", "minor"),
        ("rushing", "minor"),
    ]
    assert draft.score == 3


@pytest.mark.parametrize(
    "text",
    [
        "1. Pitch: accurate.\n2. Diction: every word comes across.\n3. Rhythm: you rush.",
        "Problems:\n1. You rush.\nStrengths:\n- A warm tone.\n- Flat notes at 0:05-0:08.",
        "There are some issues with pitch and breath. They need work to improve.",
        "The top notes are flat.\nSomething happens to the voice at 0:10-0:12.",
    ],
)
def test_prose_that_could_be_read_two_ways_is_unparsed(text):
    with pytest.raises(ModelError, match="unparsed"):
        read_reply(text)
