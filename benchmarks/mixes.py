"""Songs from full mixes: 30 s of each karaoke song of held-out singers, and four released songs.

`--tuning` uses the other singers alone, and `--every N` each Nth song. `--speed` times a song.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import numpy as np
import soundfile

from benchmarks.clips import load_clips, share
from benchmarks.karaoke import EXCERPT_S, Excerpt, take_of
from benchmarks.songs import load_karaoke, read_rows, songs_folder
from benchmarks.speed import pyin_s
from coach.arrays import HOP_S, Floats
from coach.audio.decoding import Stereo, decode_stereo, load_take
from coach.audio.psola import reshape
from coach.audio.take import RATE_HZ, Samples
from coach.errors import NoSingingError
from coach.listening.analysis import analyse
from coach.notation import hz_to_midi
from coach.reference.grading import grade
from coach.reference.matching import match
from coach.reference.performance import line_of
from coach.reference.reading import from_line
from coach.reference.released import Released, read_released, take_apart
from coach.reference.song_chart import MAX_SONG_S
from coach.reference.wrong_file import WrongFileError

_BREAK_S, _RINGING_S = 2.0, 0.5  # a break is this long, less this at each end
_Rows = dict[str, list[float]]

# A fresh process, so that its peak memory is the song's alone. The first run compiles librosa.
_TIMED = """
import json, resource, sys, time
from pathlib import Path
from coach.reference.released import read_released
times_s = []
for path in sys.argv[1:]:
    began_s = time.perf_counter()
    read_released(Path(path).read_bytes(), "")
    times_s.append(time.perf_counter() - began_s)
print(json.dumps([times_s, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000]))
"""


def band_of(song: Excerpt) -> Samples:
    """As loud as the voice."""
    band = np.resize(song.backing[round(song.start_s * RATE_HZ) :], len(song.voice))
    return np.asarray(band * song.voice.std() / band.std())


def _lifted(mix: Floats) -> Released | None:
    try:
        return take_apart(Stereo(np.asarray(mix, np.float32)[None], ()), "")
    except WrongFileError:
        return None


def pitch_shares(midi: Floats, labels: Floats) -> tuple[float, float]:
    """The share of sung frames within 50 cents, and of the others that have a pitch."""
    heard = midi.take(np.rint(labels[:, 0] / HOP_S).astype(int), mode="clip")
    sung = labels[:, 1] > 0
    right = np.abs(heard[sung] - hz_to_midi(labels[sung, 1])) < 0.5
    return float(right.mean()), float(np.mean(heard[~sung] > 0))


def _through_a_speaker(song: Excerpt, found: Released, level_db: float, first: int = 0) -> float:
    """The share of her pitch that is heard over the record; NaN if the take is refused."""
    music = found.music
    assert music.with_guide is not None
    sound = replace(song, start_s=first / RATE_HZ).heard(level_db, music.with_guide)
    try:
        heard = analyse(take_of(sound).sung_to(music))
    except NoSingingError:
        return np.nan
    return pitch_shares(heard.midi, song.f0 - [heard.frames.origin_s, 0])[0]


def silent(song: Excerpt) -> Excerpt:
    """Only the room's own hiss, which `heard` then lies 40 dB over."""
    hiss = np.random.default_rng(song.seed).standard_normal(len(song.voice), np.float32)
    return replace(song, voice=np.asarray(hiss / 1000, np.float32))


def _karaoke(song: Excerpt, rows: _Rows) -> None:
    band = band_of(song)
    rows["Instrumentals refused"].append(_lifted(band) is None)
    found = _lifted(song.voice + band)
    rows["Songs refused"].append(found is None)
    right, stray = pitch_shares(found.midi, song.f0) if found else (0.0, 0.0)
    rows["The tune within 50 cents %"].append(right)
    rows["Pitch where nobody sings %"].append(stray)
    left = found.backing[0] - band if found else song.voice
    rows["The backing's SDR over the mix's, dB #"].append(
        20 * np.log10(song.voice.std() / left.std())
    )
    if not found:
        return
    rows["Silent singers coached"].append(not np.isnan(_through_a_speaker(silent(song), found, 40)))
    try:
        alone = analyse(take_of(song.voice))
    except NoSingingError:
        return
    line = line_of(alone)
    own = grade(line, match(line, found.melody))
    rows["Own singer: notes hit %"].append(own.notes_hit)
    rows["Own singer: notes with any fault %"].append(
        sum(bool(n.faults) for n in own.notes) / len(own.notes)
    )
    sure_s = sum(note.end_s - note.start_s for note in found.chart.notes if note.sure)
    clean = from_line("", line)
    rows["Sure notes, against her voice alone, by length %"].append(
        sure_s / (clean.ends_s - clean.starts_s).sum()
    )
    # The hardest second voice to keep: in unison, in the same words, but with a wave of its own.
    cents = 15 * np.sin(2 * np.pi * 0.7 * alone.times_s) + 10
    again = replace(song, voice=np.resize(reshape(take_of(song.voice), alone, cents), len(band)))
    for level_db in (0, 6):
        kept = np.nan_to_num(_through_a_speaker(again, found, level_db))
        rows[f"Singing along, the record {level_db} dB over her: her pitch heard %"].append(kept)


def _released(name: str, song: Excerpt, rows: _Rows) -> None:
    found = read_released(
        (songs_folder() / "mixes" / f"{name}.mp3").read_bytes(), name, whole=False
    )
    lines = np.array(
        [[r["start_time"], r["end_time"]] for r in read_rows(f"mixes/{name}.lines.csv")], float
    )
    times_s = np.arange(0, found.chart.duration_s, HOP_S)

    def within(spans_s: Floats) -> Floats:
        return np.asarray(((spans_s[:, :1] <= times_s) & (times_s < spans_s[:, 1:])).any(axis=0))

    gaps = np.r_[0, lines.ravel(), found.chart.duration_s].reshape(-1, 2)
    breaks = gaps[gaps[:, 1] - gaps[:, 0] >= _BREAK_S] + [_RINGING_S, -_RINGING_S]
    notes = within(np.array([(note.start_s, note.end_s) for note in found.chart.notes]))
    rows["Released songs: breaks that have notes, by time %"].append(
        notes[within(breaks) > 0].mean()
    )
    rows["Released songs: lines that have notes, by time %"].append(notes[within(lines) > 0].mean())
    for start_s in (lines[0, 0], lines[-1, 1] - EXCERPT_S):
        heard = _through_a_speaker(silent(song), found, 40, round(start_s * RATE_HZ))
        rows["Released songs: silent singers coached"].append(not np.isnan(heard))


def _podcasts(songs: list[Excerpt], rows: _Rows) -> None:
    talk = [load_take(c.path).samples for c in load_clips() if c.kind == "speech" and c.held_out]
    for turn, song in enumerate(songs[:4]):
        voice = np.concatenate([each / each.std() for each in talk[turn % 2 :: 2]])
        music = np.resize(song.backing / song.backing.std(), len(voice))
        rows["Talk refused, alone or over music"].append(
            _lifted(voice + 0.3 * music * (turn > 1)) is None
        )


def _speed() -> None:
    path = songs_folder() / "mixes" / "song5.mp3"
    sound = decode_stereo(path.read_bytes(), "", MAX_SONG_S).samples.T[: 240 * RATE_HZ]
    with tempfile.TemporaryDirectory() as folder:
        first, song, long = (Path(folder, f"{name}.flac") for name in range(3))
        for file, part in (
            (first, sound[-90 * RATE_HZ :]),
            (song, sound),
            (long, np.tile(sound, (3, 1))),
        ):
            soundfile.write(file, part / 2, RATE_HZ)
        (times_s, song_mb), (longer_s, long_mb) = (
            json.loads(subprocess.check_output([sys.executable, "-c", _TIMED, first, file]))
            for file in (song, long)
        )
        pyin_s(song, 2)  # compiles it
        ratio = pyin_s(song, 240) / times_s[1]
    print(
        f"Four minutes: {times_s[1]:.1f} s, {song_mb:.0f} MB; pYIN takes {ratio:.1f} times as long"
    )
    print(f"Twelve minutes: {longer_s[1] / times_s[1]:.1f} times as long as four, {long_mb:.0f} MB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tuning", action="store_true")
    parser.add_argument("--speed", action="store_true")
    parser.add_argument("--every", type=int, default=1)
    options = parser.parse_args()
    if options.speed:
        _speed()
        return
    chosen = [song for song in load_karaoke() if song.held_out != options.tuning]
    songs = [Excerpt.of(song, seed) for seed, song in [*enumerate(chosen)][:: options.every]]
    rows: _Rows = defaultdict(list)
    for song in songs:
        _karaoke(song, rows)
    if not options.tuning:
        _podcasts(songs, rows)
        for row, song in zip(read_rows("mixes/index.csv"), songs, strict=False):
            _released(row["song"], song, rows)
    for name, values in rows.items():
        form = ".1%" if name[-1] == "%" else ".1f"
        mean, least, most = (f"{pick(values):{form}}" for pick in (np.mean, np.min, np.max))
        spread = f"{mean}, from {least} to {most} over {len(values)} songs"
        print(
            f"{name.rstrip(' %#')}: {spread if name[-1] in '%#' else share([*map(bool, values)])}"
        )


if __name__ == "__main__":
    main()
