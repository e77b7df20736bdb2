"""Errors whose message is written for the singer and can be shown as it is."""


class CoachError(Exception):
    """A take could not be reviewed. The message names the cause and what to do."""


class UnreadableTakeError(CoachError):
    """The file is missing, empty, corrupt, soundless or past a limit."""


class NoSingingError(CoachError):
    """The file plays, but holds too little singing to coach."""
