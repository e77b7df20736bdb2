"""The parts that an issue's module is made of."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple

import numpy as np

from coach.arrays import Floats
from coach.listening.analysis import Analysis
from coach.listening.check import Hazard
from coach.listening.notes import Note
from coach.reference.matching import Outcome
from coach.reference.performance import OTHER_SOUND, Performance

MINOR = 1.0  # the size at which a measure becomes a fault
MAJOR = 2.0  # and a major one
NEARLY_MINOR = 0.9  # caps what may not be a fault
DOUBT_CENTS = 60.0  # heuristic: with no melody, a note this far off may be the next one
# These fill the gaps between notes, or make new ones.
MASKING = OTHER_SOUND | {Hazard.SUPPRESSION}
LEVEL_HAZARDS = MASKING | {Hazard.CLIPPING}  # these change level and tone


@dataclass(frozen=True)
class Event:
    """One measurement, in its scale's unit, over frames `first` to `stop`."""

    value: float
    first: int
    stop: int
    midi: float
    facts: Mapping[str, object] = field(default_factory=dict)  # more fields for its sentence
    share: tuple[int, int] | None = None  # of the take's notes, where events are not one for each
    doubtful: bool = False  # its sentence says that it may be no fault, so it is never major
    drill: "Drill | None" = None  # in place of its detector's

    @classmethod
    def on(cls, note: Note, value: float, **facts: object) -> "Event":
        return cls(float(value), note.first, note.stop, note.midi, facts)

    @classmethod
    def of(
        cls,
        heard: Analysis,
        target: Outcome,
        value: float,
        last: Outcome | None = None,
        /,
        **facts: object,
    ) -> "Event":
        """On a note of the melody, or from it to the `last`."""
        first, stop = heard.frames_between(target.start_s, (last or target).end_s)
        return cls(value, first, stop, target.midi, facts)


@dataclass(frozen=True)
class Measure:
    """Every chance that the singer had to show an issue, not only the faulty ones."""

    events: Sequence[Event]
    repeats: int = 1  # how many places must pass the limit for a fault
    throughout: bool = False  # as a fault it covers all the singing; its event is an example
    joins: bool = False  # its events are passages, which make one region where they touch
    slips: bool = False  # its value is the whole take's, but a few events are only moments
    unsure: int = 0  # further places, which could not be told right or wrong

    def sizes(self, scale: "Scale") -> Floats:
        return np.array([scale.size(event.value) for event in self.events])

    def of_solos(self, heard: Analysis) -> "Measure":
        """A melody's notes and words run on through a duet, where nobody's can be judged."""
        return replace(self, events=[e for e in self.events if heard.is_solo(e.first, e.stop)])


@dataclass(frozen=True)
class Scale:
    """Maps a value to a size: 0 at `ideal`, `MINOR` at `minor`, `MAJOR` at `major`.

    These are the limits for one place. They are heuristic unless their detector names a source.
    """

    measure: str
    unit: str
    ideal: float
    minor: float
    major: float
    whole_take: bool = False  # one value for the take, not one for each note or phrase
    fixed: bool = False  # no style or strictness moves it

    def size(self, value: float) -> float:
        past = (value - self.minor) / (self.major - self.minor)
        return MINOR + past if past >= 0 else (value - self.ideal) / (self.minor - self.ideal)


class Said(NamedTuple):
    """Two templates, whose fields `coach.wording.cards` fills."""

    measured: str
    plain: str  # for a beginner, with no measurement in it


@dataclass(frozen=True)
class Drill:
    """Common teaching practice, its dose heuristic. Never belting, rasp, force or held breath."""

    do: str
    dose: str
    check: str  # completes "It has worked when"
    tones: Sequence[str]  # the parts of `coach.practice.sing_along.guide_tones`


@dataclass(frozen=True)
class Stretch:
    """What comes next for a singer who already does this well. It is about one clean place."""

    said: Said
    drill: Drill


@dataclass(frozen=True)
class Detector:
    """A measure, its limits and its sentences. It must pass `benchmarks.ledger`."""

    measure: Callable[[Performance], Measure | None]  # None if the take gives no chance
    scale: Scale
    fault: Said | None  # None if it judges nothing, and only finds a place for its `stretch`
    step: Said | None = None  # no fault, but its worst place can be heard: "The next thing to…"
    stretch: Stretch | None = None  # not even that
    several: str = ""  # opens the plain fault, if several places pass the limit
    by_note: bool = False  # each event is one note, so the faulty ones may show a pattern
    habit: Callable[[Performance], float] | None = None  # its size, if its events do not give it
    clauses: Mapping[str, str] = field(default_factory=dict)  # said where that fact is true
    hazards: frozenset[Hazard] = frozenset()  # it is not shown the phrases that these touch
    variant: str = ""  # tells an issue's further detectors from its first in journals: keep it
    gist: str = ""  # in place of the issue's
    drill: Drill | None = None  # in place of the issue's


@dataclass(frozen=True)
class Issue:
    """One with no detector can still be named by a language model."""

    heading: str
    polish_heading: str  # for a next step, where there is no fault
    detectors: Sequence[Detector] = ()
    drill: Drill | None = None
    # Heuristic: how far a style moves the limits, in steps from minor to major. More allows more.
    styles: Mapping[str, float] = field(default_factory=dict)
    often_style: bool = False  # good singers do it on purpose, so it matters less
    spoils: bool = False  # enough of it spoils a song; no other issue is ever major
    narrows: str = ""  # the wider issue that this is one case of; a review holds one of them
    silences: Sequence[
        str
    ] = ()  # as a fault, it leaves out these issues; of two such, the worse stays
    gist: str = ""  # the habit in a clause: "some long notes waver"; a verdict says how many
    praise: str = ""  # and its absence: "your long notes are steady"
    subject: str = ""  # what was checked, in an area with no rating: "no fault in your breaths"
    moment: str = "moment"  # one place of it: "start with the wavering note at 0:12"
    mend: Literal["move", "level"] | None = None  # what "hear it fixed" does to the pitch
