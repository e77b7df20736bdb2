"""How many well-sung English words Whisper misses, and whether smothered ones are found.

It uses the model in VOCAL_COACH_WHISPER, or the default. Nothing was fitted to these clips.
"""

import numpy as np

from benchmark_bridge.ear.results import find_claim
from benchmarks.clips import Clip, load_clips, share
from coach.audio.decoding import load_take
from coach.audio.effects import low_pass
from coach.audio.take import RATE_HZ, Take
from coach.listening.words import whisper_model
from coach.pipeline import Request, run
from coach.reference.sources import load_sources
from coach.schema import Region, Review

_MIN_S = 8.0  # heuristic: each half must hold several words
_MUFFLED_HZ = 500.0  # heuristic: under the consonants and second formants


def _review(take: Take, clip: Clip) -> Review:
    song, _ = load_sources(lyrics=clip.lyrics_path)
    return run(Request(take, song=song)).review


def main() -> None:
    english = [
        c for c in load_clips() if c.kind == "solo" and c.lyrics_path and c.language == "English"
    ]
    followed, words, blamed, found = [], [], [], []
    for clip in (each for each in english if each.duration_s > _MIN_S):
        take = load_take(clip.path).span(0, 25)
        clean = _review(take, clip)
        followed.append(bool(clean.words))
        if clean.words:
            words += [not word.heard for word in clean.words]
            blamed.append(
                any(d.issue == "unclear_words" and d.severity != "polish" for d in clean.diagnoses)
            )
            truth = Region(start_s=clean.words[len(clean.words) // 2].start_s, end_s=take.end_s)
            first = round(truth.start_s * RATE_HZ)
            muffled = np.r_[take.samples[:first], low_pass(take.samples[first:], _MUFFLED_HZ, 6)]
            found.append(
                find_claim(_review(take.with_samples(muffled), clip), "unclear_words", truth)[0]
            )
    print(f"{whisper_model()}: lyrics followed in {share(followed)} clips")
    print(f"Words missed {share(words)}; takes told that words are unclear {share(blamed)}")
    print(f"Second half muffled, named and placed {share(found)}")


if __name__ == "__main__":
    main()
