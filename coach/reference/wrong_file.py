"""What a singer is told when the file that they gave as the melody holds none."""

from coach.errors import CoachError


class WrongFileError(CoachError):
    """A reader's refusal of a file of another kind. `plainly` is the cause, for a singer."""

    def __init__(self, message: str, plainly: str = "") -> None:
        super().__init__(message)
        self.plainly = plainly


def no_tune(name: str, cause: str) -> CoachError:
    return CoachError(
        f"No melody was found in {name}. {cause} Choose a recording of the melody, or "
        "a sheet-music file (MIDI, MusicXML or UltraStar)."
    )
