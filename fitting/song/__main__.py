import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from coach.listening import weights
from coach.listening.mixes.network import CANDIDATES, N_BINS, WEIGHTS_FILE
from fitting.scene import export
from fitting.song.bands import make_bands
from fitting.song.mixing import Studio
from fitting.song.network import Network, columns
from fitting.song.voices import UNKNOWN, gather_voices

BANDS, ROCK_BANDS = 1500, 500  # heuristic: four hours of music
STEPS, BATCH = 3300, 4  # heuristic: under an hour on one core
OUTPUT = Path(weights.__file__).parent / WEIGHTS_FILE
_SPREAD_SEMITONES = 0.25  # half the step between candidates
_EVENING = 0.75  # heuristic: a power under 1 gives soft sounds some say in the mask
_MASK_WEIGHT = 6.0  # heuristic


def _losses(
    network: Network, rows: Tensor, midi: Tensor, in_phase: Tensor
) -> tuple[Tensor, Tensor]:
    logits, mask = network.judge(rows)
    away = midi.nan_to_num()[..., None] - torch.from_numpy(CANDIDATES).float()
    silent = midi.isnan()[..., None]
    aims = torch.cat([(-0.5 * (away / _SPREAD_SEMITONES) ** 2).softmax(-1) * ~silent, silent], -1)
    pitch = -((logits.log_softmax(-1) * aims).sum(-1) * (midi != UNKNOWN)).mean()
    power = columns(rows[..., :N_BINS]) + 1e-9
    say, best = power**_EVENING, (columns(in_phase) / power).clamp(-0.2, 1.2)
    return pitch, ((say * (mask - best) ** 2).sum((1, 2)) / say.sum((1, 2))).mean()


def _turn(matrix: Tensor, speed: Tensor, rate: float) -> None:
    """A step of Muon (Jordan et al. 2024). Torch's own works in bfloat16, slowly on a CPU."""
    assert matrix.grad is not None
    way = matrix.grad.lerp(speed.lerp_(matrix.grad, 0.05), 0.95)
    sizes, axes = torch.linalg.eigh(way @ way.T)
    even = axes * (sizes.clamp(min=0) + 1e-5 * sizes[-1] + 1e-20).rsqrt() @ axes.T @ way
    matrix.data.mul_(1 - 0.04 * rate).sub_(rate * even)


def fit(network: Network, studio: Studio, steps: int) -> Iterator[tuple[float, float]]:
    """Yields the pitch's loss and the mask's after each step. No record is heard twice."""
    torch.set_flush_denormal(True)
    named = dict(network.named_parameters())
    matrices = [named.pop(name) for name in list(named) if re.search(r"matrix|^into.*weight", name)]
    speeds = [torch.zeros_like(matrix) for matrix in matrices]
    adam = torch.optim.AdamW(named.values(), betas=(0.9, 0.98), weight_decay=0.01)
    for step in range(steps):
        records = [studio.record() for _ in range(BATCH)]
        pitch, mask = _losses(
            network, *(torch.from_numpy(np.stack(each)) for each in zip(*records, strict=True))
        )
        network.zero_grad()
        torch.autograd.backward(pitch + _MASK_WEIGHT * mask)
        torch.nn.utils.clip_grad_norm_(network.parameters(), 2.0)
        pace = min((step + 1) / 40, 1 - step / steps)
        adam.param_groups[0]["lr"] = 4e-3 * pace
        adam.step()
        for matrix, speed in zip(matrices, speeds, strict=True):
            _turn(matrix, speed, 0.02 * pace)
        yield pitch.item(), mask.item()


def main() -> None:
    torch.manual_seed(0)
    voices = gather_voices(np.random.default_rng(0))
    bands = make_bands(BANDS, np.random.default_rng(1))
    bands += make_bands(ROCK_BANDS, np.random.default_rng(3), rock=True)
    studio = Studio(voices, bands, np.random.default_rng(2))
    network = Network()
    for step, (pitch, mask) in enumerate(fit(network, studio, STEPS), 1):
        if step % 100 == 0:
            print(f"step {step}: pitch {pitch:.3f}, mask {mask:.4f}", flush=True)
    export(network.eval(), torch.from_numpy(studio.record()[0])[None], 1, OUTPUT)


if __name__ == "__main__":
    main()
