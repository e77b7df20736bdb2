"""Notes of the melody that are sung as others, or left out."""

from dataclasses import replace

from coach.issues.definition import Detector, Drill, Event, Issue, Measure, Said, Scale, Stretch
from coach.notation import note_name, number
from coach.reference.matching import Outcome
from coach.reference.performance import OTHER_SOUND, Performance

_KNOWS_IT_PERCENT = 5.0  # heuristic: a singer who loses fewer notes knows the tune
_MAJOR_PERCENT = 20.0  # heuristic


def _measure(analysis: Performance) -> Measure | None:
    """The percentage of the melody's notes that are not hit, as `matching.Outcome` defines it."""
    if not (targets := analysis.targets):
        return None
    # The longest wrong one first: it is the surest, and the easiest to hear.
    lost = sorted((each for each in targets if not each.hit), key=lambda o: o.start_s - o.end_s)
    # A quick note is often lost by the listener, and not by the singer.
    performed = bool(analysis.match and analysis.match.melody.performed)
    quick = (each.quick and (performed or not each.note) for each in lost)
    if lost and all(q or _drowned(analysis, each) for q, each in zip(quick, lost, strict=True)):
        return None
    lost.sort(key=lambda each: (each.status == "missed", _drowned(analysis, each)))
    percent, wrong = 100 * len(lost) / len(targets), sum(o.status == "wrong" for o in lost)
    counts = {"wrong": wrong, "not heard": len(lost) - wrong}
    facts = {
        "notes": len(targets),
        "lost": " and ".join(
            f"{number(n)} {'is' if n == 1 else 'are'} {how}" for how, n in counts.items() if n
        ),
        "guessed": bool(analysis.match and analysis.match.by_outline),
        "one_of": "for example, " * (len(lost) > 1),
    }
    share = len(lost), len(targets)
    events = [
        replace(Event.of(analysis, each, percent, **facts, **_miss(analysis, each)), share=share)
        for each in lost or [targets[len(targets) // 2]]
    ]
    alone = len(lost) == 1 and percent < _MAJOR_PERCENT
    return Measure(events, slips=alone or percent < _KNOWS_IT_PERCENT)


def _drowned(analysis: Performance, target: Outcome) -> bool:
    """Nothing was heard of it, where another sound could have hidden it."""
    span = slice(*analysis.frames_between(target.start_s, target.end_s))
    masked = analysis.hazards.keys() & OTHER_SOUND or analysis.foreign[span].any()
    return target.status == "missed" and bool(masked)


def _miss(analysis: Performance, target: Outcome) -> dict[str, str]:
    aim = analysis.match.to_practise(target) if analysis.match else target.midi
    midi = round(analysis.in_own_tuning(aim))
    if not (steps := round((target.error_cents or 0) / 100)):
        return {"miss": f"no {note_name(midi)} is heard", "slip": "seem to leave a note out"}
    return {
        "miss": f"you sing {note_name(midi + steps)} for {note_name(midi)}",
        "slip": f"sing a {'higher' if steps > 0 else 'lower'} note than the melody has",
    }


_DETECTOR = Detector(
    _measure,
    Scale("notes wrong or left out", "%", 0, 0.01, _MAJOR_PERCENT, whole_take=True, fixed=True),
    Said(
        "Of {notes:note|notes} checked against the melody, {lost}: {one_of}at {time} {miss}.",
        "{On}, you {slip}.",
    ),
    several="{some} notes of the melody are wrong or left out.",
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
)
ISSUE = Issue(
    "Wrong or missed notes",
    "Knowing the melody",
    [_DETECTOR],
    Drill(
        do="Listen to the melody round {time} twice without singing. Hum it in your own key, "
        "stopping on {note} to check it against a keyboard or app. Then sing the phrase at half "
        "speed on “doo”.",
        dose="Five times slowly, then with the words: about three minutes.",
        check="the chart of a new take shows you on every note of that phrase.",
        tones=("phrase", "note", "slow phrase"),
    ),
    mend="move",
    spoils=True,
    moment="missed note",
    gist="you miss some notes of the melody",
    praise="you get the melody's notes right",
)
