"""What a part has on paper. Places and lengths are in quarter notes, and bars count from zero."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Grace:
    length: float  # as printed; 0 if the score does not say
    slashed: bool
    share: float  # of its main note; 0 if the score does not say


@dataclass(frozen=True)
class Swing:
    beat: float
    share: float  # of the beat, that its first half takes


@dataclass(frozen=True)
class Note:
    bar: int
    at: float
    length: float
    midi: float | None  # None for a rest, or for speech
    words: dict[str, str]  # a syllable for each verse
    grace: Grace | None = None
    small: bool = False
    tied_on: bool = False
    tied_from: bool = False
    shared: bool = False  # another voice's, in a place where this one has nothing written


@dataclass
class Chord:
    """Or a single note."""

    staff: str
    voice: str
    notes: list[Note]


@dataclass
class Staves:
    chords: list[Chord] = field(default_factory=list)
    lengths: list[float] = field(default_factory=list)  # of what each bar holds
    metres: list[float] = field(default_factory=list)  # of what each bar should hold
    tempos: dict[tuple[int, float], float] = field(default_factory=dict)  # a minute, by place
    swings: dict[int, Swing] = field(default_factory=dict)  # from each bar on
