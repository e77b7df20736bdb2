"""Reviews with the backing known and unknown, on 30 s of each karaoke song of held-out singers.

`--tuning` uses the other singers, and `--every N` each Nth song. `--speed` times three minutes.
"""

import argparse
import time
from collections import defaultdict
from contextlib import suppress
from dataclasses import replace

import mir_eval
import numpy as np

from benchmarks.clips import share
from benchmarks.karaoke import EXCERPT_S, Excerpt, take_of
from benchmarks.songs import load_karaoke
from coach.arrays import HOP_S, Floats
from coach.audio.take import RATE_HZ, Take
from coach.errors import NoSingingError
from coach.listening.analysis import with_backing
from coach.listening.backing import Placing, beside, take_out
from coach.listening.check import Hazard
from coach.listening.scene import Source
from coach.listening.transcription import transcribe
from coach.pipeline import Request, Result, run

_UNKNOWN_DB = -6.0
_SONG_S = 180
_MASKS = {Hazard.BACKING, Hazard.CROWD}
_Rows = dict[str, list[float]]


def _review(take: Take) -> Result | None:
    with suppress(NoSingingError):
        return run(Request(take))
    return None


def _with_headphones(dry: Result, take: Take) -> Result:
    """The voice's own analysis is used again, unless some of the backing leaked into it."""
    backing, heard = take_out(take), dry.performance.alone
    if not backing or backing.placing == Placing.HEARD:
        return run(Request(take))
    placed = with_backing(heard, beside(backing, take, heard.frames, heard.notes))
    return run(Request(take, analysis=placed))


def _within_50_cents(take: Take, labels: Floats) -> float:
    """Of the labelled frames. One that we call unvoiced is a miss."""
    track = transcribe(take).pitch
    hz = np.array([each or 0.0 for each in track.f0_hz])
    times_s = track.time_s[0] + HOP_S * np.arange(len(hz))
    voicing = mir_eval.melody.to_cent_voicing(*labels.T, times_s, hz)
    return float(mir_eval.melody.raw_pitch_accuracy(*voicing))


def _coached(result: Result | None, labels: Floats) -> tuple[float, float]:
    """The shares of the labelled singing that are taken for singing, and that lie in a phrase."""
    if not result:
        return 0.0, 0.0
    heard, sung_s = result.performance, labels[labels[:, 1] > 0, 0]
    frames = (sung_s - heard.frames.origin_s) / HOP_S
    sung = [each for each in heard.stretches if each.source == Source.SINGING]
    kept, phrased = (
        float(np.any([(each.first <= frames) & (frames < each.stop) for each in spans], 0).mean())
        for spans in (sung, heard.phrases)
    )
    return kept, phrased


def _top(result: Result | None) -> set[str]:
    return {each.issue for each in result.findings[:3]} if result else set()


def _placing(result: Result | None) -> Placing | None:
    return result.performance.backing.placing if result and result.performance.backing else None


def _known(song: Excerpt, dry: Result | None, rows: _Rows) -> None:
    take = take_of(song.heard(0), song.backing)
    true = _review(take)
    voice = true.performance.voice() if true else take
    rows["Known, as loud as the voice: found"].append(_placing(true) == Placing.HEARD)
    rows["Known: pitch within 50 cents %"].append(_within_50_cents(voice, song.f0))
    rows["Known: singing in phrases %"].append(_coached(true, song.f0)[1])
    rows["Known: tone withheld"].append(bool(true and Hazard.BACKING in true.performance.hazards))
    if dry:
        rows["Known: top three shared with the dry voice #"].append(len(_top(true) & _top(dry)))


def _headphones(song: Excerpt, other: Excerpt, dry: Result, rows: _Rows) -> None:
    first = round(song.start_s * RATE_HZ)
    own, wrong = (
        _placing(_with_headphones(dry, take_of(song.voice, music[first:])))
        for music in (song.backing, other.backing)
    )
    rows["Headphones: key and beat judged"].append(own in (Placing.TOGETHER, Placing.HEARD))
    rows["Headphones, another song: told so"].append(wrong == Placing.NOT_FOUND)


def _table(songs: list[Excerpt]) -> None:
    rows: _Rows = defaultdict(list)
    for index, song in enumerate(songs):
        dry = _review(take_of(song.voice))
        _known(song, dry, rows)
        if dry:
            _headphones(song, songs[index - len(songs) // 2], dry, rows)
        unknown = _review(take_of(song.heard(_UNKNOWN_DB)))
        for name, result in (("No backing", dry), ("Unknown, 6 dB under", unknown)):
            kept, phrased = _coached(result, song.f0)
            rows[f"{name}: singing not left out %"].append(kept)
            rows[f"{name}: singing in phrases %"].append(phrased)
        withheld = not unknown or bool(unknown.performance.hazards.keys() & _MASKS)
        rows["Unknown, 6 dB under: tone withheld"].append(withheld)
    for name, values in sorted(rows.items()):
        mean = f"{np.mean(values):{'.1%' if name[-1] == '%' else '.2f'}} over {len(values)} songs"
        print(f"{name.rstrip(' %#')}: {mean if name[-1] in '%#' else share([*map(bool, values)])}")


def _speed(songs: list[Excerpt]) -> None:
    """The best of three runs."""
    voice = np.concatenate([song.voice for song in songs])[: _SONG_S * RATE_HZ]
    parts = (song.backing[round(song.start_s * RATE_HZ) :][: len(song.voice)] for song in songs)
    whole = replace(songs[0], voice=voice, backing=np.concatenate([*parts]), start_s=0.0)
    takes, times_s = (take_of(voice), take_of(whole.heard(0), whole.backing)), []
    for take in takes * 3:
        began_s = time.perf_counter()
        run(Request(take))
        times_s.append(time.perf_counter() - began_s)
    plain_s, backed_s = min(times_s[::2]), min(times_s[1::2])
    print(
        f"{len(voice) / RATE_HZ:.0f} s: the dry voice {plain_s:.1f} s, with its backing "
        f"{backed_s:.1f} s, ratio {backed_s / plain_s:.2f}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tuning", action="store_true")
    parser.add_argument("--speed", action="store_true")
    parser.add_argument("--every", type=int, default=1)
    options = parser.parse_args()
    chosen = [*enumerate(song for song in load_karaoke() if song.held_out != options.tuning)]
    if options.speed:
        _speed([Excerpt.of(song, seed) for seed, song in chosen[: round(_SONG_S / EXCERPT_S)]])
    else:
        _table([Excerpt.of(song, seed) for seed, song in chosen[:: options.every]])


if __name__ == "__main__":
    main()
