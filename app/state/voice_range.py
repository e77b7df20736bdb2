"""The notes that this visitor sings with comfort, as "Find my range" heard them."""

from dataclasses import dataclass


@dataclass
class VoiceRange:
    """Both are None until the game has been played. Read it with `state(VoiceRange)`."""

    low_midi: int | None = None
    high_midi: int | None = None

    @property
    def midi(self) -> tuple[int, int] | None:
        return (self.low_midi, self.high_midi) if self.low_midi and self.high_midi else None
