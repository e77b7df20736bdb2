"""Last notes that sink."""

from coach.issues.definition import Detector, Drill, Issue, Measure, Said, Stretch
from coach.issues.measures import SAG, sags

_DETECTOR = Detector(
    lambda heard: Measure(sags(heard)),
    SAG,
    Said(
        "{some:held last notes|sinks|sink}: {where} drops by about {value:.0f} cents before it "
        "ends.{step}",
        "{On}, the last note before you breathe sinks {by}.{step}",
    ),
    Said(
        "The last note that dips most is {where}, by about {value:.0f} cents.{step}",
        "{On}, the last note before you breathe sinks {by}.{step}",
    ),
    Stretch(
        Said(
            "You end a phrase on {where} without letting it sink. The next step is to keep its "
            "pitch level while it gets softer.",
            "{On}, the last note before you breathe does not sink. The next step is to keep its "
            "pitch level while it gets softer.",
        ),
        Drill(
            do="Hold {note} for three counts and let it melt away over a fourth, with the mouth "
            "still open. Then end the phrase at {time} the same way.",
            dose="Six endings, about two minutes.",
            check="the waveform narrows to a point while the pitch line stays level.",
            tones=("melt", "phrase"),
        ),
    ),
    clauses={"step": " Ignore this if the tune steps down there."},
    several="{some} held last notes lose pitch.",
)
ISSUE = Issue(
    "Sagging phrase ends",
    "Keeping last notes up",
    [_DETECTOR],
    Drill(
        do="Hold {note} on a lip trill for four slow counts and stop while it is still steady. "
        "Then sing the phrase at {time}, imagining the last note rising "
        "slightly. Add a breath earlier if you run short.",
        dose="Four rounds, about two minutes.",
        check="the pitch line of {note} is as high at its end as in its middle.",
        tones=("note", "phrase"),
    ),
    mend="level",
    moment="sinking note",
    gist="some held last notes sink",
    praise="your last notes do not sink in pitch",
)
