"""Real singers at a turn of practice: against an added song, and through a speaker."""

from collections.abc import Iterator, Sequence

import numpy as np
import soxr
from scipy import signal

from benchmarks.karaoke import rooms, take_of
from benchmarks.learners import START
from benchmarks.songs import load_karaoke
from coach.arrays import Floats, smooth
from coach.audio.decoding import load_take
from coach.audio.psola import reshape
from coach.audio.take import RATE_HZ, Samples, Take, export_gain
from coach.listening.analysis import Analysis, analyse
from coach.listening.backing.transform import cut
from coach.practice.journal.tries import Guide
from coach.practice.lessons.exercises import UNHEARD, Voice
from coach.practice.lessons.lines import SongLine, song_lines
from coach.practice.lessons.material import Material
from coach.practice.lessons.tasks import Task
from coach.practice.lessons.turns import Turn, turn_for
from coach.practice.lessons.verdicts import judge
from coach.reference.melody import Melody
from coach.reference.performance import line_of
from coach.reference.reading import from_line
from coach.reference.released import read_released
from coach.reference.song import Song
from visualizers.playback import to_wav

_SONG_S = 40.0
_AGAIN_CENTS, _WRONG_CENTS, _LATE = 15.0, 200.0, RATE_HZ // 25
_SPEAKER_HZ, _DRIFT = (300, 7000), 5e-5  # of a phone
_LEVEL, _NOISE = 0.05, 0.003  # of her voice, and as a share of that
Rows = Iterator[tuple[str, bool]]  # a row's title, and one outcome


def amateurs(held_out: bool) -> Iterator[tuple[Take, Analysis, Melody, Samples]]:
    """One song of each, with its band. Its melody is her own notes, as a teacher's would be."""
    for song in {s.singer: s for s in load_karaoke() if s.held_out == held_out}.values():
        heard = analyse(take := load_take(song.path).span(0, _SONG_S))
        band = load_take(song.path.with_name(song.path.name.replace("voice", "backing"))).samples
        yield take, heard, from_line("song", line_of(heard)), cut(band, 0, len(take.samples))


def sung_again(take: Take, heard: Analysis, wrong: Sequence[SongLine] = ()) -> Samples:
    """Resynthesised a little higher and later. The longest note of those lines is a tone out."""
    cents = np.full(len(heard.frames), _AGAIN_CENTS)
    for line in wrong:
        note = max(line.notes, key=lambda note: (note.sure, note.end_s - note.start_s))
        cents[slice(*heard.frames_between(note.start_s, note.end_s))] += _WRONG_CENTS
    return np.pad(reshape(take, heard, smooth(cents, 3)), (_LATE, 0)).astype(np.float32)


def in_turn(samples: Samples, line: SongLine, turn: Turn) -> Samples:
    """That line of a take alone, where the turn expects it."""
    first, stop = (round(s * RATE_HZ) for s in (line.notes[0].start_s, line.notes[-1].end_s))
    lead = round(0.05 * RATE_HZ)
    before = round(turn.her_s * RATE_HZ) - lead
    return np.pad(cut(samples, first - lead, stop), (before, RATE_HZ // 3))


def in_room(sound: Floats, seed: int) -> Samples:
    room = rooms()[seed % len(rooms())]
    heard = signal.oaconvolve(sound, room)[int(np.abs(room).argmax()) :][: len(sound)]
    return np.asarray(heard * sound.std() / heard.std(), np.float32)


def of_added_songs(held_out: bool) -> Rows:
    """Its tune is lifted from her voice and the band, mixed equally loud."""
    for take, heard, _, band in amateurs(held_out):
        mix = take.samples + band * take.samples.std() / band.std()
        file = to_wav(take_of(mix * export_gain(mix)))
        melody = read_released(file, "song.wav", whole=False).chart.melody()
        lines = song_lines(melody)
        right, wrong = sung_again(take, heard), sung_again(take, heard, lines)
        for line in lines:
            yield "An added song's lines that can be judged", line.can_be_judged
            if line.can_be_judged:
                task = Task("", "", line.notes, "note", listen_first=False)
                turn = turn_for(task, Material(Song(melody)), 0, UNHEARD)
                good, bad = (judge(in_turn(s, line, turn), turn, START) for s in (right, wrong))
                yield "… right, as its own singer sings them", good.is_right is True
                yield "… wrong, with one wrong note", bad.is_right is False


def _through_speaker(played: Samples, n_samples: int, seed: int) -> Samples:
    """Small, overdriven and on a clock of its own, in a real room."""
    sound = soxr.resample(np.tanh(1.5 * played), RATE_HZ * (1 + _DRIFT * (seed % 3 - 1)), RATE_HZ)
    sound = signal.sosfilt(signal.butter(2, _SPEAKER_HZ, "band", fs=RATE_HZ, output="sos"), sound)
    return in_room(cut(sound, 0, n_samples), seed)


def of_speaker(held_out: bool) -> Rows:
    """It plays a tone; her own recording; that with the band; and a band with a trace of her."""
    for seed, (take, heard, melody, band) in enumerate(amateurs(held_out)):
        song, lines = Song(melody), song_lines(melody)
        takes = sung_again(take, heard), sung_again(take, heard, lines)
        cases: list[tuple[Material, Guide]] = [
            (Material(song), "voice"),
            (Material(song, singer=take.samples), "voice"),
            (Material(song, band=band, singer=take.samples), "voice"),
            (Material(song, band=band + 0.2 * take.samples), "none"),
        ]
        for n, (material, guide) in enumerate(cases):
            line = lines[n % len(lines)]
            task = Task("", "", line.notes, guide, listen_first=guide == "voice")
            turn = turn_for(task, material, 0, Voice(round(heard.easy_midi)), n_softer=1)
            right, wrong = (in_turn(each, line, turn) for each in takes)
            speaker = _through_speaker(turn.sound.samples, len(right), seed + n)
            hers = slice(round(turn.her_s * RATE_HZ), None)
            right, wrong, speaker = (_LEVEL * s / s[hers].std() for s in (right, wrong, speaker))
            noise = np.random.default_rng(seed).standard_normal(len(right), np.float32)
            speaker /= 2  # 6 dB over her, until the page turned it down by 12
            speaker += _LEVEL * _NOISE * noise
            alone, good, bad = (judge(speaker + s, turn, START) for s in (0, right, wrong))
            yield "A speaker alone is no try", alone.record is None
            yield "… and over it, a right line is right", good.is_right is True
            yield "… and a line with one wrong note is not", bad.is_right is not True
