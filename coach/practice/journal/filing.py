"""Which song a take is filed under, and what that song then remembers."""

import re
from contextlib import suppress
from pathlib import PurePath

from coach.errors import CoachError
from coach.practice.journal.rows import MAX_NAME_CHARS, tidy_name, unused
from coach.practice.journal.setup import Setup
from coach.practice.journal.store import Journal, take_id
from coach.practice.journal.undo import Place
from coach.schema import Review

OF_MUSIC = (
    "source",
    "melody_is_timed",
    "with_guide",
    "semitones",
    "tempo_percent",
    "count_in",
    "singer_percent",
)


def filled_in(new: Setup, known: Setup | None) -> Setup:
    """For a take that was not set up from its song: what it lacks, the song must not forget."""
    if not known:
        return new
    changed = new.settings.model_dump(exclude_defaults=True)
    melody = known.melody
    if new.melody or new.settings.tune:
        melody, changed = new.melody, {"tune": "", "part": ""} | changed
    if new.backing:
        changed |= new.settings.model_dump(include=set(OF_MUSIC))
    return Setup(known.settings.model_copy(update=changed), melody, new.backing or known.backing)


def usual_place(journal: Journal, singer: str, review: Review, flac: bytes, given: Setup) -> Place:
    """A file's name does not tell which song it is, so it joins none unless the melody does."""
    name, melody = PurePath(review.take.name).stem, review.melody
    if melody and melody.same_song:
        name = re.sub(r"\.[a-z]\w+$", "", melody.reference)  # a title, or a file's name
    name = tidy_name(name.strip()[:MAX_NAME_CHARS] or "Song", "song")
    with suppress(CoachError):  # keeping it will say why
        if place := journal.place_of(take_id(review, flac)):
            return place
        places = journal.places()
        namesakes = [each for each in places if each[1].casefold().startswith(name.casefold())]
        for place in sorted(namesakes, key=lambda each: each[0] != singer):
            if _has_melody(journal.setup(*place), given):
                return singer, place[1]
        name = unused(name, (song for _, song in places))
    return singer, name


def _has_melody(known: Setup | None, given: Setup) -> bool:
    if known and known.melody and given.melody:
        return known.melody.data == given.melody.data
    return bool(known and given.settings.tune and known.settings.tune == given.settings.tune)
