"""What a singer is told when the file that they gave as the melody holds no tune."""

from coach.errors import CoachError


class WrongFileError(CoachError):
    """A reader's refusal of a file of another kind. `plainly` is the cause, for a singer."""

    def __init__(self, message: str, plainly: str = "") -> None:
        super().__init__(message)
        self.plainly = plainly


def no_tune(name: str, cause: str) -> CoachError:
    return CoachError(
        f"No tune was found in {name}. {cause} For the melody, choose a recording of the tune, or "
        "a sheet-music file (MIDI, MusicXML or UltraStar)."
    )
