"""Music as a FLAC that remembers how it was chosen from its file, and so opens the same again."""

import io

import numpy as np
import soundfile

from coach.audio.take import RATE_HZ, MusicFile, Samples, export_gain, peak

_MARK = "Vocal Coach: "
_MAX_CHARS = 600  # heuristic: a few sentences


def to_kept_flac(music: MusicFile) -> bytes:
    """The version with a guide singer, if there is one, is the right channel."""
    versions = [each for each in (music.samples, music.with_guide) if each is not None]
    gain, file = min(map(export_gain, versions)), io.BytesIO()
    with soundfile.SoundFile(
        file, "w", RATE_HZ, len(versions), "PCM_16", format="FLAC", compression_level=0.25
    ) as flac:
        if music.choice:
            flac.comment = _MARK + music.choice
        for first in range(0, len(music.samples), RATE_HZ):
            flac.write(np.column_stack([each[first : first + RATE_HZ] * gain for each in versions]))
    return file.getvalue()


def kept_choice(tags: dict[str, str]) -> str:
    """From a file's tags. Empty for any other file."""
    before, _, choice = tags.get("comment", "").partition(_MARK)
    return "" if before else "".join(filter(str.isprintable, choice[:_MAX_CHARS]))


def to_stem_flacs(*stems: Samples) -> list[bytes]:
    """Each has a row for each channel. They keep their level, unless one would clip."""
    gain, files = 1 / max(1.0, *map(peak, stems)), [io.BytesIO() for _ in stems]
    for stem, file in zip(stems, files, strict=True):
        with soundfile.SoundFile(file, "w", RATE_HZ, len(stem), "PCM_24", format="FLAC") as flac:
            for first in range(0, stem.shape[1], RATE_HZ):
                flac.write(stem[:, first : first + RATE_HZ].T * gain)
    return [file.getvalue() for file in files]


def sides_between(flac: bytes, start_s: float, end_s: float) -> Samples:
    """A row for each channel of a FLAC of our own making, without decoding the rest."""
    first, stop = (max(round(at_s * RATE_HZ), 0) for at_s in (start_s, end_s))
    part, _ = soundfile.read(
        io.BytesIO(flac), start=first, stop=stop, dtype="float32", always_2d=True
    )
    return np.asarray(part.T, np.float32)
