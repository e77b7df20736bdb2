"""All that a song is practised with: its lines, and its band and singer on the melody's clock."""

from collections.abc import Sequence
from dataclasses import dataclass

from coach.audio.decoding import decode_backing, decode_take
from coach.audio.take import Samples
from coach.practice.journal.setup import Setup
from coach.practice.lessons.lines import SongLine, song_lines
from coach.practice.sing_along.arranging import MAX_MUSIC_S
from coach.reference.accompaniment import other_notes
from coach.reference.melody import Target
from coach.reference.reading import is_text
from coach.reference.song import NO_SONG, Song


@dataclass(frozen=True, eq=False)
class Material:
    song: Song = NO_SONG
    lines: Sequence[SongLine] = ()
    band: Samples | None = None
    others: Sequence[Target] = ()  # a score's other parts, where there is no band
    singer: Samples | None = None  # the record's, or a teacher's; or else the guide is a tone


def material_of(setup: Setup) -> Material:
    """Reads its files, so the app calls it in a worker."""
    song, file = setup.song(), setup.melody
    if not (melody := song.melody):
        return Material(song)
    band, singer, others = None, None, list[Target]()
    if setup.backing and (melody.lifted or setup.settings.melody_is_timed):
        music = decode_backing(setup.backing.data)
        band = music.samples
        if music.with_guide is not None and len(music.with_guide) == len(band):
            singer = music.with_guide - band
    if file and melody.performed and not (melody.lifted or is_text(file.data)):
        if melody.notes[-1].end_s <= MAX_MUSIC_S:
            singer = decode_take(file.data, file.name).span(0, melody.notes[-1].end_s + 1).samples
    elif file and melody.parts and band is None:
        others = other_notes(file.data, file.name, melody)
    return Material(song, song_lines(melody), band, others, singer)
