"""Rebuild `coach/listening/weights/scene.onnx`: `python -m fitting.scene`. See its model card."""

from pathlib import Path

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from coach.arrays import Floats
from coach.listening import scene
from fitting import sources
from fitting.mixtures import UNKNOWN, Pools, make_example

N_EXAMPLES = 6500  # heuristic
EPOCHS = 20  # heuristic: about an hour on one core
BATCH = 32  # heuristic
WIDTH = 56  # heuristic: about 70,000 weights
STEPS = 288  # holds an 8-second mixture and its margins
DILATIONS = (1, 2, 4, 8, 16, 32, 1)  # hears 2 seconds to each side
OUTPUT = Path(scene.__file__).parent / "weights" / scene.WEIGHTS_FILE


class Network(nn.Module):
    def __init__(self, n_features: int) -> None:
        super().__init__()
        self.first = nn.Conv1d(n_features, WIDTH, 1)
        self.layers = [nn.Conv1d(WIDTH, WIDTH, 3, padding=d, dilation=d) for d in DILATIONS]
        self.norms = [nn.BatchNorm1d(WIDTH) for _ in DILATIONS]
        self.parts = nn.ModuleList([*self.layers, *self.norms])
        self.last = nn.Conv1d(WIDTH, scene.N_OUTPUTS, 1)

    def forward(self, rows: torch.Tensor) -> torch.Tensor:
        hidden = self.first(functional.dropout1d(rows, 0.05, self.training)).relu()
        for layer, norm in zip(self.layers, self.norms, strict=True):
            hidden = hidden + functional.dropout1d(norm(layer(hidden)).relu(), 0.1, self.training)
        logits: torch.Tensor = self.last(hidden)
        return logits


def export(network: nn.Module, rows: torch.Tensor, time_axis: int, path: Path) -> None:
    """As ONNX, for any number of examples of any length."""
    axes = {"rows": {0: "examples", time_axis: "time"}}
    # The dynamo exporter needs onnxscript too.
    torch.onnx.export(network, (rows,), path, input_names=["rows"], dynamic_axes=axes, dynamo=False)


def gather(rng: sources.Rng) -> Pools:
    speech = [
        [sound for _, sound in sources.real_clips("speech")],
        sources.spoken_prompts(),
        sources.synthetic_speech(100, rng),
    ]
    for pool in speech:
        pool += [sources.at_tempo(sound, rng.uniform(0.6, 0.9)) for sound in pool]
    singing = sources.real_clips("solo")
    singing += [(clip, sources.at_tempo(sound, rng.uniform(0.75, 1.3))) for clip, sound in singing]
    music = sources.instruments(560, rng) + sources.instruments(560, rng)
    # One real lead guitar, whose bends no sound font imitates.
    for _, sound in sources.real_clips("instrument"):
        music += [sources.at_tempo(sound, tempo) for tempo in np.linspace(0.6, 1.3, 70)]
    return Pools(singing, speech, music)


def _padded(rows: Floats, fill: float) -> Floats:
    return np.pad(rows[:STEPS], ((0, max(STEPS - len(rows), 0)), (0, 0)), constant_values=fill).T


def _disguise(rows: torch.Tensor) -> torch.Tensor:
    """Shift each example's timbre, and hide it altogether from some."""
    timbre = torch.from_numpy(scene.timbre_columns(rows.shape[1]))[None, :, None]
    shift = 0.15 * torch.randn(len(rows), rows.shape[1] // scene.STRIDE, 1).repeat(
        1, scene.STRIDE, 1
    )
    hidden = torch.rand(len(rows), 1, 1) < 0.35
    return (rows + shift * timbre * (rows != 0)) * ~(timbre & hidden)


def _loss(logits: torch.Tensor, truth: torch.Tensor) -> torch.Tensor:
    loss = functional.cross_entropy(
        logits[:, : len(scene.Source)],
        truth[:, 0].long(),
        ignore_index=UNKNOWN,
        label_smoothing=0.02,
    )
    for row, output in enumerate((scene.BACKING, scene.CROWD, scene.WORDS), 1):
        known = truth[:, row] != UNKNOWN
        loss = loss + 0.3 * functional.binary_cross_entropy_with_logits(
            logits[:, output][known], truth[:, row][known]
        )
    return loss


def fit(examples: list[tuple[Floats, Floats]]) -> None:
    torch.manual_seed(0)
    rows = torch.from_numpy(np.stack([_padded(rows, 0) for rows, _ in examples]))
    truth = torch.from_numpy(np.stack([_padded(truth, UNKNOWN) for _, truth in examples]))
    network = Network(rows.shape[1])
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.1)
    n_batches = len(rows) // BATCH
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 4e-3, EPOCHS * n_batches)
    for epoch in range(EPOCHS):
        total = 0.0
        for batch in torch.randperm(len(rows)).split(BATCH)[:n_batches]:  # type: ignore[no-untyped-call]
            loss = _loss(network(_disguise(rows[batch].float())), truth[batch].float())
            optimiser.zero_grad()
            torch.autograd.backward(loss)
            optimiser.step()
            schedule.step()
            total += loss.item()
        print(f"epoch {epoch + 1}: loss {total / n_batches:.3f}", flush=True)
    export(network, rows[:1].float(), 2, OUTPUT)


def main() -> None:
    pools = gather(np.random.default_rng(0))
    fit([make_example(pools, np.random.default_rng(seed)) for seed in range(N_EXAMPLES)])


if __name__ == "__main__":
    main()
