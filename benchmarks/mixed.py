"""The recording check on mixtures of held-out recordings, and on sounds from other sources.

The last rows need Debian's asterisk-core-sounds-en-g722, asterisk-core-sounds-fr-g722,
fretsonfire-songs-muldjord and fretsonfire-songs-sectoid.
"""

from functools import cache
from pathlib import Path

import av
import numpy as np

from benchmarks.clips import load_clips, share
from coach import NoSingingError
from coach.arrays import Floats
from coach.audio.decoding import load_take
from coach.audio.take import RATE_HZ, Take
from coach.listening.analysis import Analysis, analyse
from coach.listening.check import Hazard
from coach.listening.scene import Source

_BEHIND_DB = -10.0  # the level that the accuracy targets name
_PROMPTS = Path("/usr/share/asterisk/sounds")
_GUITARS = Path("/usr/share/games/fretsonfire/data/songs")


def _heard(sound: Floats) -> Analysis | None:
    try:
        return analyse(Take("", np.asarray(sound, np.float32), len(sound) / RATE_HZ))
    except NoSingingError:
        return None


def _load(path: Path) -> Floats:
    samples = np.trim_zeros(load_take(path).samples)[: 15 * RATE_HZ]
    return np.asarray(0.05 * samples / samples.std())


def _prompt(path: Path) -> Floats:
    resampler = av.AudioResampler("flt", rate=RATE_HZ)
    with av.open(str(path), format="g722") as file:
        frames = [out for frame in file.decode(audio=0) for out in resampler.resample(frame)]
    return np.concatenate([frame.to_ndarray()[0] for frame in frames], dtype=np.float32)


def _sung_share(analysis: Analysis | None, first: int, stop: int) -> float:
    """How much of the sound between two samples was taken for singing."""
    if analysis is None:
        return 0.0
    seconds = dict.fromkeys(Source, 0.0)
    for stretch in analysis.stretches:
        from_s, to_s = (analysis.frames.time_s(frame) for frame in (stretch.first, stretch.stop))
        seconds[stretch.source] += max(min(to_s, stop / RATE_HZ) - max(from_s, first / RATE_HZ), 0)
    return seconds[Source.SINGING] / (sum(seconds.values()) or 1)


@cache
def backgrounds() -> dict[str, Floats]:
    """A real piano, and ten real talkers at once. None was used in fitting."""
    clips = [clip for clip in load_clips() if clip.held_out]
    talks = [_load(c.path) for c in clips if c.kind == "speech"]
    crowd = np.sum([np.roll(np.resize(t, 15 * RATE_HZ), 9001 * n) for n, t in enumerate(talks)], 0)
    piano = np.concatenate([_load(c.path) for c in clips if c.label == "piano reference"])
    return {"piano": piano, "crowd": crowd}


def behind(voice: Floats, sound: Floats) -> Floats:
    sound = np.resize(sound, len(voice))
    return np.asarray(voice + sound * voice.std() / sound.std() * 10 ** (_BEHIND_DB / 20))


def main() -> None:
    clips = [clip for clip in load_clips() if clip.held_out]
    voices = [_load(c.path) for c in clips if c.kind == "solo" and c.duration_s > 8]
    talks = [_load(c.path) for c in clips if c.kind == "speech"]
    pianos = [_load(c.path) for c in clips if c.label == "piano reference"]

    for name, sound in backgrounds().items():
        heard = [_heard(behind(voice, sound)) for voice in voices]
        warned = [bool(a and a.hazards.keys() & {Hazard.BACKING, Hazard.CROWD}) for a in heard]
        print(
            f"{name} 10 dB under: reviewed {share([bool(a) for a in heard])}, warned "
            f"{share(warned)}"
        )

    shares = []
    for index, voice in enumerate(voices):
        parts = [talks[index % len(talks)], voice, pianos[index % len(pianos)]]
        analysis, edges = _heard(np.concatenate(parts)), np.cumsum([0, *map(len, parts)])
        shares.append([_sung_share(analysis, edges[n], edges[n + 1]) for n in range(len(parts))])
    talk, singing, piano = np.mean(shares, axis=0)
    print(
        f"{len(shares)} lessons, coached: singing {singing:.0%}, talk {talk:.0%}, piano {piano:.0%}"
    )

    prompts = [f for f in sorted(_PROMPTS.glob("[ef][nr]_*/*.g722")) if f.stat().st_size > 32_000]
    print(f"English and French prompts refused: {share([not _heard(_prompt(f)) for f in prompts])}")
    songs = [load_take(path) for path in sorted(_GUITARS.glob("*/*/*.ogg"))]
    excerpts = [song.span(at_s, at_s + 15).samples for song in songs for at_s in (15, 45, 75)]
    print(f"rock guitar and band excerpts refused: {share([not _heard(e) for e in excerpts])}")


if __name__ == "__main__":
    main()
