"""What is heard besides the notes, on the karaoke songs of held-out singers: talk, breaths,
consonants, a second voice and noise suppression. `--tuning` uses the other singers.
"""

import csv
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
from scipy import signal, stats

from benchmarks.clips import load_clips, share
from benchmarks.songs import load_karaoke, songs_folder
from coach.arrays import HOP_S, Floats, bridge, mean_db, n_frames, smooth
from coach.audio import psola
from coach.audio.decoding import load_take
from coach.audio.take import RATE_HZ, Take
from coach.errors import NoSingingError
from coach.issues import ISSUES
from coach.issues.breath.noisy_breaths import breath_levels
from coach.issues.diction.weak_consonants import consonant_levels
from coach.listening.analysis import Analysis, analyse
from coach.listening.check import Hazard
from coach.listening.scene import Source

_PART_S = 25.0  # of a song, as in the table of habits
_EXCERPT_S = 16.0  # heuristic: a few phrases, and quick to mix many times
_LABEL_BAND_HZ = (2400.0, 8000.0)  # heuristic: a label's ends take in some of the vowel below it
_SLACK = 2  # frames: the labels have steps of 20 ms
_INTERVALS = (3, 4, -3, 5, 7, -4, 9, -5)  # semitones
_SECOND_VOICE_DB = (0, -4, -8)
_BACKING_DB = (0, -6, -12)


def called_talk_s(analyses: Iterable[Analysis]) -> tuple[float, float]:
    """Of takes that are all singing: the seconds left out as talk, and the seconds of sound."""
    stretches = [stretch for analysis in analyses for stretch in analysis.stretches]
    talk_s = sum(each.duration_s for each in stretches if each.source == Source.SPEECH)
    return talk_s, sum(each.duration_s for each in stretches)


def _heard(sound: Floats) -> Analysis | None:
    try:
        return analyse(_take(sound))
    except NoSingingError:
        return None


def _take(sound: Floats) -> Take:
    return Take("", np.asarray(sound, np.float32), len(sound) / RATE_HZ)


def _load(path: Path, length_s: float = _EXCERPT_S) -> Floats:
    sound = load_take(path).samples[: round(length_s * RATE_HZ)]
    return np.asarray(0.05 * sound / sound.std())


def _labels(path: Path, analysis: Analysis, *, breaths: bool) -> list[tuple[int, int]]:
    with path.with_name(path.name.replace("voice.opus", "unvoiced.csv")).open() as file:
        rows = [row for row in csv.DictReader(file) if (row["kind"] == "breath") == breaths]
    return [analysis.frames_between(float(row["start_s"]), float(row["end_s"])) for row in rows]


def _touches(first: int, stop: int, spans: Iterable[tuple[int, int]]) -> bool:
    return any(first < end and begin < stop for begin, end in spans)


def _breaths(songs: dict[Path, Analysis]) -> None:
    limit_db = ISSUES["noisy_breaths"].detectors[0].scale.minor
    found, right, noisy, confused = [], [], [], []
    for path, analysis in songs.items():
        labelled, consonants = (_labels(path, analysis, breaths=each) for each in (True, False))
        ours = [(breath.first, breath.stop) for breath in analysis.breaths]
        found += [_touches(*span, ours) for span in labelled]
        for breath, span in zip(analysis.breaths, ours, strict=True):
            right.append(_touches(*span, labelled))
            confused.append(not right[-1] and _touches(*span, consonants))
            noisy += [right[-1]] if breath.level_db > limit_db else []
    print(f"Labelled breaths found: {share(found)}")
    print(f"Our breaths that are labelled: {share(right)}; of the noisy ones {share(noisy)}")
    print(f"Our breaths that are labelled as consonants: {share(confused)}")


def _consonants(songs: dict[Path, Analysis]) -> None:
    means, right = [], []
    for path, analysis in songs.items():
        labelled, pairs = _labels(path, analysis, breaths=False), []
        treble_db = analysis.frames.level_between_db(*_LABEL_BAND_HZ)
        for event in consonant_levels(analysis).events:
            ours = np.asarray(event.facts["consonants"]).tolist()
            right += [_touches(at - _SLACK, at + _SLACK + 1, labelled) for at in ours]
            notes = [note for note in analysis.notes if event.first <= note.first < event.stop]
            vowels_db = mean_db(np.concatenate([analysis.frames.level_db[n.core] for n in notes]))
            own = [span for span in labelled if _touches(event.first, event.stop, [span])]
            if own:
                true_db = np.mean([mean_db(treble_db[slice(*span)]) for span in own])
                pairs.append((event.value, true_db - vowels_db))
        means += [np.mean(pairs, axis=0)] if pairs else []
    rho = stats.spearmanr(*np.transpose(means)).statistic
    print(f"Our consonants that are labelled: {share(right)}")
    print(f"Spearman of their level with that at the labels: {rho:.2f} ({len(means)} songs)")


def _length(songs: dict[Path, Analysis]) -> None:
    for name, measure in (("Breaths", breath_levels), ("Consonants", consonant_levels)):
        means = []
        for events in (measure(analysis).events for analysis in songs.values()):
            if part := [event.value for event in events if event.stop < n_frames(_PART_S)]:
                means.append((np.mean(part), np.mean([event.value for event in events])))
        part_db, whole_db = np.transpose(means)
        print(
            f"{name}, the first {_PART_S:g} s against the song: "
            f"{np.abs(part_db - whole_db).mean():.1f} dB apart, where songs spread by "
            f"{whole_db.std():.1f} dB ({len(means)} songs)"
        )


def _named(hazard: Hazard, analyses: Iterable[Analysis | None]) -> str:
    return share([bool(each and hazard in each.hazards) for each in analyses])


def _harmony(lead: Analysis, second: Floats, heard: Analysis, semitones: int) -> Floats:
    """Another singer's voice and words, moved to follow the lead at an interval."""
    aim = np.interp(heard.times_s, lead.times_s, bridge(lead.centre)) + semitones
    cents = smooth(np.clip(100 * (aim - bridge(heard.centre)), -1100, 1100), 3)
    return psola.reshape(_take(second), heard, cents)


def _mixed(voice: Floats, other: Floats, level_db: float) -> Analysis | None:
    other = np.resize(other, len(voice))
    return _heard(voice + other * voice.std() / other.std() * 10 ** (level_db / 20))


def _mixtures(songs: dict[Path, Analysis]) -> None:
    rooms = [load_take(path).samples for path in sorted((songs_folder() / "rooms").glob("*.flac"))]
    pitches = {path: float(np.nanmedian(analysis.centre)) for path, analysis in songs.items()}
    harmonies, strangers, echoes, bands = [], [], [], []
    for index, (path, analysis) in enumerate(songs.items()):
        voice, semitones = _load(path), _INTERVALS[index % len(_INTERVALS)]
        others = [each for each in songs if each.name.split("_")[0] != path.name.split("_")[0]]
        aim = pitches[path] + semitones
        other = others[int(np.argmin([abs(pitches[each] - aim) for each in others]))]
        second, level_db = _load(other), _SECOND_VOICE_DB[index % len(_SECOND_VOICE_DB)]
        harmony = _harmony(analysis, second, songs[other], semitones)
        harmonies.append(_mixed(voice, harmony, level_db))
        strangers.append(_mixed(voice, second, level_db))
        wet = signal.fftconvolve(voice, rooms[index % len(rooms)])
        echoes.append(_heard(0.05 * wet / wet.std()))
        backing = _load(path.with_name(path.name.replace("voice", "backing")))
        bands.append(_mixed(voice, backing, _BACKING_DB[index % len(_BACKING_DB)]))
    print(f"Duets named: in harmony {_named(Hazard.DUET, harmonies)}, ", end="")
    print(f"with two tunes {_named(Hazard.DUET, strangers)}")
    for hazard in (Hazard.DUET, Hazard.SUPPRESSION):
        print(
            f"False alarms of {hazard.value}: solo {_named(hazard, songs.values())}, in a room "
            f"{_named(hazard, echoes)}, over the backing {_named(hazard, bands)}"
        )


def _suppression(songs: dict[Path, Analysis]) -> None:
    """Simulated: after a wait, each note is turned down to a floor."""
    rng, ducked = np.random.default_rng(0), []
    for path, analysis in songs.items():
        wait_s, ramp_s, depth_db = rng.uniform((0.35, 0.2, 12), (0.8, 0.7, 25))
        if sum(note.duration_s > wait_s + ramp_s + 0.3 for note in analysis.notes) > 1:
            take, gain_db = load_take(path), np.zeros(len(analysis.frames))
            for note in analysis.notes:
                past_s = np.arange(note.stop - note.first) * HOP_S - wait_s
                gain_db[note.first : note.stop] = -depth_db * np.clip(past_s / ramp_s, 0, 1)
            gain = 10 ** (psola.at_samples(gain_db, take, analysis) / 20)
            ducked.append(_heard(take.samples * gain))
    print(f"Suppression of two or more long notes named: {_named(Hazard.SUPPRESSION, ducked)}")


def _talk(paths: Sequence[Path], *, held_out: bool) -> None:
    clips = [clip for clip in load_clips() if clip.kind == "speech" and clip.held_out == held_out]
    talks = [_load(clip.path) for clip in clips]
    print(f"Speech refused: alone {share([not _heard(talk) for talk in talks])}, ", end="")
    joined = (np.concatenate((talks * 2)[at : at + 5]) for at in range(len(talks)))
    print(f"five clips in a row {share([not _heard(talk) for talk in joined])}")
    coached_s = talk_s = 0.0
    for talk, path in zip(talks, paths[:: len(paths) // len(talks)], strict=False):
        song = _load(path)
        if analysis := _heard(np.concatenate([song, talk, song])):
            span = slice(*analysis.frames_between(_EXCERPT_S, _EXCERPT_S + len(talk) / RATE_HZ))
            coached_s += HOP_S * np.isfinite(analysis.midi[span]).sum()
            talk_s += HOP_S * analysis.frames.voiced[span].sum()
    print(f"Talk between songs that is coached: {coached_s:.1f} of {talk_s:.0f} s of voice")


def main() -> None:
    held_out = "--tuning" not in sys.argv
    paths = [song.path for song in load_karaoke() if song.held_out == held_out]
    heard = {path: _heard(load_take(path).samples) for path in paths}
    songs = {path: analysis for path, analysis in heard.items() if analysis}
    talk_s, total_s = called_talk_s(songs.values())
    touched = [called_talk_s([analysis])[0] > 0 for analysis in songs.values()]
    print(f"Songs refused: {share([not analysis for analysis in heard.values()])}")
    print(
        f"Singing called talk: {talk_s:.0f} of {total_s:.0f} s ({talk_s / total_s:.1%}), "
        f"in {share(touched)} songs"
    )
    _talk(paths, held_out=held_out)
    for report in (_breaths, _consonants, _length, _mixtures, _suppression):
        report(songs)


if __name__ == "__main__":
    main()
