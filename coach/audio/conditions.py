"""Changes to a take that should make no difference to its review. The amounts are heuristic."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from coach.arrays import Floats
from coach.audio import effects
from coach.audio.take import RATE_HZ, Samples, Take

_LEAD_S = 1.5  # heuristic
_RETUNE_CENTS = 35.0  # heuristic: well between two keys


@dataclass(frozen=True)
class Condition:
    name: str
    words: str
    change: Callable[[Samples], Floats]
    delay_s: float = 0.0
    pace: float = 1.0

    def version(self, take: Take) -> Take:
        return take.with_samples(self.change(take.samples))

    def moved(self, at_s: float, take: Take) -> float:
        """Where a moment of the take lies in its changed version."""
        return take.start_s + (at_s - take.start_s) / self.pace + self.delay_s


CONDITIONS = (
    Condition("level", "18 dB quieter", lambda samples: samples * 10 ** (-18 / 20)),
    Condition("codec", "saved as a 64 kbit/s MP3", effects.through_mp3),
    Condition(
        "tuning",
        f"all {_RETUNE_CENTS:g} cents higher",
        lambda samples: effects.retuned(samples, _RETUNE_CENTS),
        pace=2 ** (_RETUNE_CENTS / 1200),
    ),
    Condition(
        "silence",
        f"{_LEAD_S:g} seconds of silence first",
        lambda samples: np.pad(samples, (round(_LEAD_S * RATE_HZ), 0)),
        delay_s=_LEAD_S,
    ),
    Condition("noise", "steady noise 30 dB under the voice", lambda s: effects.with_noise(s, 30)),
    Condition("room", "a small room's echo, 10 dB under", lambda s: effects.in_room(s, 0.35, 10)),
)
