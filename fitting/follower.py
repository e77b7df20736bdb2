"""Rebuild `coach/listening/weights/follower.onnx`: `python -m fitting.follower`.

The network hears a mixture, and learns the pitch that SwiftF0 finds in its voice alone.
"""

from dataclasses import replace
from pathlib import Path

import numpy as np
import soxr
import torch
from torch import nn
from torch.nn import functional

from coach.arrays import Floats
from coach.audio.take import RATE_HZ
from coach.listening import follower, pitch, spectra
from fitting.mixtures import Pools, voice_and_mix
from fitting.scene import export, gather
from fitting.sources import Rng

N_EXAMPLES = 6000  # heuristic
EPOCHS = 8  # heuristic: about an hour on one core
BATCH = 8  # heuristic
WIDTH = 16  # heuristic: about 15,000 weights
FRAMES = 192  # heuristic: three seconds
CROP = 128  # heuristic: each epoch hears another part
DILATIONS = (1, 2, 4, 8, 16, 1)  # hears half a second to each side
OUTPUT = Path(follower.__file__).parent / "weights" / follower.WEIGHTS_FILE
_RMS = 0.075  # heuristic: a little under the working level of a loud passage
_SPREAD_SEMITONES = 0.25  # half the step between candidates


class Network(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.columns = torch.from_numpy(follower.harmonic_columns())
        self.first = nn.Linear(self.columns.shape[1], WIDTH, bias=False)
        self.height = nn.Parameter(torch.zeros(WIDTH, WIDTH))
        # A smooth basis, so that no note is learnt by heart.
        places = torch.linspace(0, torch.pi, len(self.columns))[:, None]
        self.basis = torch.cos(places * torch.arange(WIDTH)) / (1 + torch.arange(WIDTH))
        self.layers = [
            nn.Conv2d(WIDTH, WIDTH, 3, padding=(d, 1), dilation=(d, 1), bias=False)
            for d in DILATIONS
        ]
        self.rivals = [nn.Linear(WIDTH, WIDTH) for _ in DILATIONS]
        self.parts = nn.ModuleList([*self.layers, *self.rivals])
        self.pitch, self.silence = nn.Linear(WIDTH, 1, bias=False), nn.Linear(WIDTH, 1, bias=False)

    def forward(self, rows: torch.Tensor) -> torch.Tensor:
        hidden = (self.first(rows[..., self.columns]) + self.basis @ self.height).relu()
        for layer, rivals in zip(self.layers, self.rivals, strict=True):
            near = layer(hidden.permute(0, 3, 1, 2)).permute(0, 2, 3, 1)
            hidden = hidden + (near + rivals(_strongest(hidden))).relu()
        return torch.cat([self.pitch(hidden), self.silence(_strongest(hidden))], 2)[..., 0]


def _strongest(hidden: torch.Tensor) -> torch.Tensor:
    pooled = functional.max_pool2d(hidden.permute(0, 3, 1, 2), (1, len(follower.CANDIDATES)))
    return pooled.permute(0, 2, 3, 1)


def make_example(pools: Pools, rng: Rng) -> tuple[Floats, Floats]:
    """The mixture's levels, and the voice's MIDI pitch, NaN where it has none."""
    count = FRAMES * spectra.HOP * RATE_HZ // spectra.ANALYSIS_HZ
    voice, mix = (
        soxr.resample(_RMS * each, RATE_HZ, spectra.ANALYSIS_HZ).astype(np.float32)
        for each in voice_and_mix(pools, count, rng)
    )
    rough_hz, confidence = pitch.track(voice, np.ones(FRAMES, bool))
    f0_hz = pitch.refine(rough_hz, spectra.stft(voice, spectra.LONG))
    midi = pitch.contour(f0_hz, confidence >= pitch.VOICED_CONFIDENCE)
    return follower.levels(mix).astype(np.float16), midi.astype(np.float32)


def _targets(midi: torch.Tensor) -> torch.Tensor:
    away = midi.nan_to_num()[..., None] - torch.from_numpy(follower.CANDIDATES).float()
    silent = midi.isnan()[..., None]
    return torch.cat([(-0.5 * (away / _SPREAD_SEMITONES) ** 2).softmax(-1) * ~silent, silent], -1)


def fit(examples: list[tuple[Floats, Floats]]) -> None:
    torch.manual_seed(0)
    torch.set_flush_denormal(True)
    rows, midi = (torch.from_numpy(np.stack(each)) for each in zip(*examples, strict=True))
    network, n_batches = Network(), len(rows) // BATCH
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.02)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, 5e-3, EPOCHS * n_batches, pct_start=0.1
    )
    for epoch in range(EPOCHS):
        total = 0.0
        for batch in torch.randperm(len(rows))[: n_batches * BATCH].view(-1, BATCH):
            first = int(torch.randint(FRAMES - CROP + 1, ()))
            crop = slice(first, first + CROP)
            heard = rows[batch, crop].float() + 0.15 * torch.randn(BATCH, 1, 1)
            loss = -(network(heard).log_softmax(-1) * _targets(midi[batch, crop])).sum(-1).mean()
            optimiser.zero_grad()
            torch.autograd.backward(loss)
            nn.utils.clip_grad_norm_(network.parameters(), 2.0)
            optimiser.step()
            schedule.step()
            total += loss.item()
        print(f"epoch {epoch + 1}: loss {total / n_batches:.3f}", flush=True)
    export(network, rows[:1].float(), 1, OUTPUT)


def main() -> None:
    pools = gather(np.random.default_rng(0))
    pools = replace(pools, singing=[s for s in pools.singing if s[0].dataset != "popbutfy"])
    fit([make_example(pools, np.random.default_rng(seed)) for seed in range(N_EXAMPLES)])


if __name__ == "__main__":
    main()
