"""Errors whose message is written for the singer and can be shown as it is."""


class CoachError(Exception):
    """A take could not be reviewed. The message names the cause and what to do."""


class UnreadableTakeError(CoachError):
    """The file is missing, empty, corrupt, soundless or past a limit."""


class TooLongError(UnreadableTakeError):
    """The recording is past the limit on length."""


class NoSingingError(CoachError):
    """The file plays, but holds too little singing to coach."""


class WorkerLostError(CoachError):
    """The process died or found no memory, so the same work may well succeed another time."""


class ModelError(CoachError):
    """A model gave no usable review. `raw_replies` holds whatever it did say."""

    def __init__(self, message: str, raw_replies: tuple[str, ...] = ()) -> None:
        super().__init__(message)
        self.raw_replies = raw_replies


class FailedCallError(ModelError):
    """The call broke down, which says nothing about the model: it is never scored as an answer."""


class UnreachedError(FailedCallError):
    """The model never worked on the call: a key, a quota, a connection or a set-up failed first."""


class LastingFailureError(FailedCallError):
    """This input will always end so: it is too large, moderated, or answered without end."""
