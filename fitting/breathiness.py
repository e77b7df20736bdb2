"""Rebuild `coach/listening/weights/breathiness.onnx`: `python -m fitting.breathiness`.

The network hears a spoiled recording, and learns what `dry_odds` says of the unspoiled one.
"""

from collections import Counter
from pathlib import Path

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from coach.arrays import HOP_S, Floats
from coach.listening import tone
from coach.listening.frames import measure_frames
from coach.notation import hz_to_midi
from fitting import tone_sounds
from fitting.tone_sounds import Rng, Voice

N_EXAMPLES = 2000  # heuristic: 3,200 did no better
EPOCHS = 40  # heuristic
BATCH = 32  # heuristic
WIDTH = 64  # heuristic: about 9,000 weights
OUTPUT = Path(tone.__file__).parent / "weights" / tone.WEIGHTS_FILE
_KEPT_FRAMES = 96  # of each example
_DRAWN_FRAMES = 24  # of those, at each step
_MIN_FRAMES = 25  # heuristic
_SHARES = {"breathy": 0.15, "plain": 0.42, "unlabelled": 0.28, "vowels": 0.15}  # heuristic
_SYNTHETIC_SHARE = 0.07  # heuristic
_AIRED_SHARE = 0.2  # heuristic
_AIR_DB = (-40.0, -10.0)  # from unheard to gross
_LABEL_WEIGHT = 0.25  # heuristic: some who were asked to sing breathily hardly did
_FRAME_WEIGHT = 0.2  # heuristic: of each frame's error, beside that of the example's mean
# Set on the tuning singers' breathy and plain clips.
_UPPER_BANDS = slice(3, None)  # from 3 kHz
_BREATHY_FROM_DB = 9.5
_DB_PER_LOG_ODDS = 3.0
_FIRST_HARMONIC_WEIGHT = 0.25
_DB_PER_SEMITONE = 0.1


class Network(nn.Module):
    def __init__(self, rows: torch.Tensor) -> None:
        super().__init__()
        self.mean, self.spread = rows.mean((0, 1)), rows.std((0, 1))
        self.layers = nn.Sequential(
            nn.Linear(rows.shape[2], WIDTH),
            nn.ReLU(),
            nn.Linear(WIDTH, WIDTH),
            nn.ReLU(),
            nn.Linear(WIDTH, 1),
        )

    def forward(self, rows: torch.Tensor) -> torch.Tensor:
        rows = (rows - self.mean) / self.spread
        if self.training:  # no one measure may decide
            shift = 0.05 * torch.randn(len(rows), 1, rows.shape[2] // 2).repeat(1, 1, 2)
            rows = functional.dropout1d((rows + shift).mT, 0.03).mT
        odds: torch.Tensor = self.layers(rows)
        return odds


def dry_odds(levels_db: list[Floats], midi: Floats) -> Floats:
    """Log odds of a breathy tone, from how far the upper harmonics stand above the noise."""
    first_db, harmonic_db, noise_db = levels_db
    clarity_db = (
        np.clip(harmonic_db - noise_db, -5, 30)[:, _UPPER_BANDS].mean(axis=1)
        - _FIRST_HARMONIC_WEIGHT * np.maximum(first_db[:, 0], -20)
        - _DB_PER_SEMITONE * (midi - 60)
    )
    return np.asarray((_BREATHY_FROM_DB - clarity_db) / _DB_PER_LOG_ODDS)


def target(odds: Floats, dataset: str, breathy: float, air_db: float) -> Floats:
    """Moved towards any label, and never clear where air was added. The amounts are heuristic."""
    if dataset == "synthetic":  # its upper harmonics are too weak for `dry_odds`
        return np.full(len(odds), np.clip(np.log(breathy / (1 - breathy)), -4, 4))
    mean = odds.mean()
    if np.isfinite(air_db):
        mean = max(mean, (air_db + 25) / 3.5)
    elif not np.isnan(breathy):
        said = min((breathy - 0.3) / 0.12, 4) if dataset == "vowels" else 5 * (breathy - 0.5)
        mean += _LABEL_WEIGHT * (said - mean)
    return np.asarray(odds - odds.mean() + mean)


def _kind(voice: Voice) -> str:
    if voice.dataset == "vowels":
        return "vowels"
    return "unlabelled" if np.isnan(voice.breathy) else "breathy" if voice.breathy else "plain"


def chances(voices: list[Voice]) -> Floats:
    """Many singers matter more than many seconds of one."""
    counts = Counter((_kind(voice), voice.singer) for voice in voices)
    weights = np.array([np.sqrt(len(v.sound) / counts[_kind(v), v.singer]) for v in voices])
    for kind, share in _SHARES.items():
        own = np.array([_kind(voice) == kind for voice in voices])
        weights[own] *= share / weights[own].sum()
    return np.asarray(weights / weights.sum())


def make_example(voices: list[Voice], drawn: Floats, rng: Rng) -> tuple[Floats, Floats] | None:
    """Features and targets, unless too little of the voice survives the recording."""
    synthetic = rng.random() < _SYNTHETIC_SHARE
    voice = (
        tone_sounds.synthetic_voice(rng) if synthetic else voices[rng.choice(len(drawn), p=drawn)]
    )
    (sound, f0_hz), air_db = tone_sounds.excerpt(voice, rng), -np.inf
    if not synthetic and rng.random() < _AIRED_SHARE:
        air_db = rng.uniform(*_AIR_DB)
        sound = tone_sounds.with_air(sound, air_db, rng)
    frames = measure_frames(take := tone_sounds.take_of(tone_sounds.recorded(sound, rng)))
    f0_hz = np.interp(frames.times_s, np.arange(len(f0_hz)) * HOP_S, f0_hz)
    index = tone.loud_frames(frames)
    index = index[np.abs(np.log2(f0_hz / frames.f0_hz))[index] < 0.1]
    if len(index) < _MIN_FRAMES:
        return None
    levels_db = tone.levels_db(sound.astype(np.float32), frames.times_s, f0_hz, index)
    odds = dry_odds(levels_db, hz_to_midi(f0_hz[index]))
    return tone.features(take, frames, index), target(odds, voice.dataset, voice.breathy, air_db)


def fit(examples: list[tuple[Floats, Floats]]) -> None:
    torch.manual_seed(0)
    rng = np.random.default_rng(0)
    kept = [np.resize(rng.permutation(len(odds)), _KEPT_FRAMES) for _, odds in examples]
    rows, truth = (
        torch.from_numpy(np.stack([x[at] for x, at in zip(part, kept, strict=True)])).float()
        for part in zip(*examples, strict=True)
    )
    network, n_batches = Network(rows), len(rows) // BATCH
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.05)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 5e-3, EPOCHS * n_batches)
    for _ in range(EPOCHS):
        for batch in torch.randperm(len(rows))[: n_batches * BATCH].reshape(-1, BATCH):
            at = torch.randperm(_KEPT_FRAMES)[:_DRAWN_FRAMES]
            odds, wanted = network(rows[batch[:, None], at])[..., 0], truth[batch[:, None], at]
            loss = functional.smooth_l1_loss(odds.mean(1), wanted.mean(1))
            loss = loss + _FRAME_WEIGHT * functional.smooth_l1_loss(odds, wanted)
            optimiser.zero_grad()
            torch.autograd.backward(loss)
            optimiser.step()
            schedule.step()
    axes = {"rows": {1: "time"}}
    torch.onnx.export(
        network, (rows[:1],), OUTPUT, input_names=["rows"], dynamic_axes=axes, dynamo=False
    )


def main() -> None:
    voices = tone_sounds.real_voices()
    drawn = chances(voices)
    made = (make_example(voices, drawn, np.random.default_rng(seed)) for seed in range(N_EXAMPLES))
    fit([example for example in made if example])


if __name__ == "__main__":
    main()
