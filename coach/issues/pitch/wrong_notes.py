"""Notes of the melody that are sung as others, or left out."""

from typing import Any

from coach.issues.definition import Detector, Drill, Event, Issue, Measure, Said, Scale, Stretch
from coach.reference.performance import Performance

_KNOWS_IT_PERCENT = 5.0  # heuristic: a singer who loses fewer notes knows the tune
_MANY_PERCENT = 30.0  # heuristic
_NOT_EVERY = "Not every note is the one in the melody."
_MANY = "Many notes are not the ones in the melody."


def _measure(analysis: Performance) -> Measure | None:
    """The percentage of the melody's notes that are not hit, as `matching.Outcome` defines it."""
    if not (targets := analysis.targets):
        return None
    # The longest first: it is the surest, and the easiest to hear.
    lost = sorted((each for each in targets if not each.hit), key=lambda o: o.start_s - o.end_s)
    # A quick note is often lost by the listener, and not by the singer.
    performed = bool(analysis.match and analysis.match.melody.performed)
    if lost and all(each.quick and (performed or not each.note) for each in lost):
        return None
    facts: dict[str, Any] = {"notes": len(targets), "wrong": 0, "missed": 0}
    for each in reversed(lost):
        kind, midi = each.status, analysis.in_own_tuning(each.midi)
        facts |= {kind: facts[kind] + 1, f"{kind}_s": each.start_s, f"{kind}_midi": midi}
        if kind == "wrong":
            facts["sung_midi"] = round(midi) + round((each.error_cents or 0) / 100)
    wrong, missed = facts["wrong"], facts["missed"]
    facts |= {"some_wrong": wrong, "some_missed": missed, "and": wrong and missed}
    facts |= {"one_wrong": "for one, " * (wrong > 1), "one_missed": "for one, " * (missed > 1)}
    percent = 100 * len(lost) / len(targets)
    facts["how_many"] = _MANY if percent > _MANY_PERCENT else _NOT_EVERY
    events = [
        Event.of(analysis, each, percent, **facts) for each in lost or [targets[len(targets) // 2]]
    ]
    return Measure(events, slips=percent < _KNOWS_IT_PERCENT)


_DETECTOR = Detector(
    _measure,
    Scale("notes wrong or left out", "%", 0, 0.01, 15, whole_take=True, fixed=True),
    Said(
        "Of {notes:note|notes} in the melody,{some_wrong}{and}{some_missed}.",
        "{how_many} {On}, the melody has {note}, and you miss it.",
    ),
    stretch=Stretch(
        Said(
            "Every note of the melody is there. The next step is to sing it from memory, starting "
            "anywhere, such as at {time}.",
            "Every note of the melody is there. The next step is to start anywhere from memory.",
        ),
        Drill(
            do="With the melody and its words out of sight, play only {note}, and sing on from "
            "{time}.",
            dose="Three different starting places, about three minutes.",
            check="a take from the middle still has every note.",
            tones=("note",),
        ),
    ),
    clauses={
        "some_wrong": " {wrong:note is|notes are} wrong: {one_wrong}at {wrong_s:clock} you "
        "sing {sung_midi:note} for {wrong_midi:note}",
        "and": "; and",
        "some_missed": " {missed:note is|notes are} left out: {one_missed}at {missed_s:clock} "
        "there is no {missed_midi:note}",
    },
)
ISSUE = Issue(
    "Wrong notes",
    "Knowing the melody",
    [_DETECTOR],
    Drill(
        do="Listen to the melody round {time} twice without singing. Hum it, stopping on {note} "
        "to check it against a keyboard or app, then sing the phrase at half speed on "
        "“doo”.",
        dose="Five times slowly, then with the words: about three minutes.",
        check="a new take shows your line on every target note of that phrase.",
        tones=("phrase", "note", "slow phrase"),
    ),
    mend="move",
    spoils=True,
    gist="you miss notes of the melody",
    praise="you know the melody",
)
