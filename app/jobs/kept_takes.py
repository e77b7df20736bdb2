"""What a worker does with the journal's takes and songs."""

from functools import partial
from typing import NamedTuple

from app.jobs.measuring import OtherSound, Sound
from app.jobs.music import Recording, read_backing, read_reference, recording_of
from coach import NoSingingError, Review
from coach.audio.decoding import MAX_DURATION_S, decode_music, decode_take
from coach.audio.take import Take
from coach.listening.analysis import analyse
from coach.practice.journal.entries import Entry
from coach.practice.journal.measures import measured_again, review_again
from coach.practice.journal.setup import Setup, SungTo
from coach.reference.melody import Melody
from coach.reference.song_chart import SongChart, is_song_chart, read_song_chart
from visualizers.playback import other_mix, to_flac
from visualizers.view import build_tracks


class Again(NamedTuple):
    measures: dict[str, float]
    review: Review | None = None
    tracks: str | None = None


class Opened(NamedTuple):
    melody: Melody | None
    demonstration: Recording | None
    backing: Recording | None
    chart: SongChart | None = None  # that the melody is from


def kept_take(entry: Entry, flac: bytes) -> Take:
    """The part of it that was reviewed."""
    take, span = decode_take(flac, entry.review.take.name), entry.review.take.span
    return take.span(span.start_s, span.end_s) if span else take


def measure_again(entry: Entry, flac: bytes, setup: Setup | None, sung_to: SungTo | None) -> Again:
    take = kept_take(entry, flac)
    try:
        result = review_again(take, entry.review, setup, sung_to)
    except NoSingingError:
        return Again(measured_again(entry.measures, None))
    tracks = build_tracks(take, result.performance).model_dump_json()
    measures = measured_again(entry.measures, result)
    return Again(measures, result.review, tracks)


def other_sound(entry: Entry, flac: bytes, sung_to: SungTo) -> OtherSound | None:
    """The take with its music, or without what sounds of it, as its review first played it."""
    sound, span = (
        Sound(partial(decode_take, flac, "take"), 0, sung_to=sung_to),
        entry.review.take.span,
    )
    take = sound.decode((span.start_s, span.end_s) if span else (None, None))
    mix = other_mix(take, analyse(take))
    return mix and OtherSound(to_flac(mix.take), take.start_s, mix.has_music)


def open_setup(setup: Setup) -> Opened:
    melody, demonstration, backing, chart = None, None, None, None
    if file := setup.melody:
        melody, demonstration = read_reference(file.data, file.name, setup.settings.part or None)
        chart = read_song_chart(file.data, file.name) if is_song_chart(file.data) else None
    if (file := setup.backing) and file.data.startswith(b"fLaC"):
        # Encoded again, the journal would hold it twice.
        backing = recording_of(file.name, file.data, decode_music(file.data, MAX_DURATION_S))
    elif file:
        backing = read_backing(file.data, file.name)
    return Opened(melody, demonstration, backing, chart)


def size_bytes(setup: Setup) -> int:
    return sum(len(each.data) for each in (setup.melody, setup.backing) if each)
