"""The song network: it scores each pitch by its harmonics, then masks the voice at that pitch.

Its sizes are heuristic: as much as one core can fit in an hour.
"""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from coach.listening.mixes.network import CANDIDATES, N_BINS
from coach.listening.spectra import LONG, SHORT, bin_hz
from coach.notation import midi_to_hz

_WIDTH, _CONTEXT = 32, 96
_STEP_SEMITONES = 0.25
_GRID = np.arange(CANDIDATES[0] - 12, 119, _STEP_SEMITONES)  # up to 7.8 kHz
_LOW = 256  # bins, up to 4 kHz
# Of the long window, the short one, the sides, and the phase's unrest and its direction.
# The halves are the gaps between harmonics, which tell a pitch from its octaves.
_MULTIPLES = (
    (0.5, 1, 1.5, 2, 2.5, 3, 3.5, 4, 5, 6, 7, 8, 9, 10),
    (1, 2, 3, 5),
    (1, 2, 3, 5),
    (1, 2, 3, 4, 5, 7),
    (1, 2, 3, 4),
)
_FINE, _POOLED = 224, 9  # the mask has one column for each bin to 3.5 kHz, then for each nine
_COLUMNS = _FINE + (N_BINS - 1 - _FINE) // _POOLED
_FOLD = 4  # columns in one cell


def _triangles(size: int) -> Tensor:
    bins_hz, centres_hz = bin_hz(size)[:, None], midi_to_hz(_GRID)
    widths_hz = np.maximum(midi_to_hz(_GRID + 2 * _STEP_SEMITONES) - centres_hz, bins_hz[1])
    return torch.tensor(np.maximum(1 - np.abs(bins_hz - centres_hz) / widths_hz, 0)).float()


def _harmonic_columns() -> Tensor:
    """For each candidate, its places among two frames' tracks."""
    blocks = []
    for track, multiples in enumerate(_MULTIPLES * 2):
        steps = (CANDIDATES[:, None] + 12 * np.log2(multiples) - _GRID[0]) / _STEP_SEMITONES
        blocks.append(np.minimum(np.rint(steps), len(_GRID) - 1).astype(int) + track * len(_GRID))
    return torch.from_numpy(np.hstack(blocks))


def columns(bins: Tensor) -> Tensor:
    high = torch.unflatten(bins[..., _FINE : N_BINS - 1], -1, (-1, _POOLED)).mean(-1)
    return torch.cat([bins[..., :_FINE], high], -1)


def _level(power: Tensor) -> Tensor:
    return (power + 1e-6).log() / 4 + 1.5


def _width(sides: Tensor, middle: Tensor) -> Tensor:
    """0 in mono, and about 1 where the sides are as strong as the middle."""
    return (100 * sides / (middle + 1e-6)).clamp(max=400).add(1).log() / 4


class _Layer(nn.Module):
    """A residual convolution over (time, place), whose weights are one matrix for the optimiser."""

    def __init__(self, width: int, in_time: int, in_place: int) -> None:
        super().__init__()
        self.shape = (width, 3, 3 if in_place else 1, width)
        self.matrix = nn.Parameter(torch.randn(width, int(np.prod(self.shape[1:]))) * 0.06)
        self.steps, self.norm = (in_time, in_place), nn.BatchNorm2d(width)
        nn.init.constant_(self.norm.weight, 0.5)

    def forward(self, cells: Tensor) -> Tensor:
        kernel = self.matrix.view(self.shape).permute(0, 3, 1, 2)
        dilation = (self.steps[0], self.steps[1] or 1)
        near = functional.conv2d(cells.permute(0, 3, 1, 2), kernel, None, 1, self.steps, dilation)
        return cells + torch.relu_(self.norm(near)).permute(0, 2, 3, 1)


def _layers(width: int, *steps: tuple[int, int]) -> nn.Sequential:
    return nn.Sequential(*(_Layer(width, *step) for step in steps))


class _Places(nn.Module):
    """A bias for each place, from a smooth basis, so that no note is learnt by heart."""

    def __init__(self, count: int) -> None:
        super().__init__()
        orders = torch.arange(12)
        self.basis = torch.cos(torch.linspace(0, torch.pi, count)[:, None] * orders) / (1 + orders)
        self.heights = nn.Parameter(torch.randn(12, _WIDTH) * 0.2)

    def forward(self, cells: Tensor) -> Tensor:
        return (cells + self.basis @ self.heights).relu_()


class Network(nn.Module):
    """Works on two frames at a time, so it takes an even number of them."""

    def __init__(self) -> None:
        super().__init__()
        self.long, self.short = _triangles(LONG), _triangles(SHORT)
        self.harmonics = _harmonic_columns()
        ratios = torch.tensor(bin_hz(LONG) / midi_to_hz(CANDIDATES)[:, None]).float()
        above = (4 * ratios - 2).clamp(0, 1)
        comb = above * torch.cos(2 * torch.pi * ratios) * torch.exp(-((ratios / 22) ** 2))
        self.combs = torch.cat([columns(comb), columns(above)], 1)

        self.into_pitch = nn.Linear(self.harmonics.shape[1], _WIDTH)
        self.pitch_places = _Places(len(CANDIDATES))
        self.alone = _layers(_WIDTH, (1, 1), (2, 1), (4, 2))
        self.attention = nn.Linear(_WIDTH, 2)
        self.into_context = nn.Linear(2 * _WIDTH + _COLUMNS // 8, _CONTEXT)
        self.context = _layers(_CONTEXT, (1, 0), (2, 0), (4, 0), (8, 0), (16, 0), (1, 0))
        self.rivals = nn.Linear(_CONTEXT, _WIDTH)
        self.together = _layers(_WIDTH, (8, 3), (1, 1))
        self.pitch, self.silence = nn.Linear(_WIDTH, 2), nn.Linear(_CONTEXT + _WIDTH, 2)

        self.into_mask = nn.Linear(2 * 5 * _FOLD, _WIDTH)
        self.mask_places = _Places(_COLUMNS // _FOLD)
        self.told = nn.Linear(_CONTEXT, _WIDTH)
        self.masking = _layers(_WIDTH, (1, 1), (2, 2), (4, 5), (8, 1))
        self.mask = nn.Linear(_WIDTH, 2 * 2 * _FOLD)

    def judge(self, rows: Tensor) -> tuple[Tensor, Tensor]:
        """Logits of each candidate and of no voice; and the voice's share of each column."""
        count = rows.shape[0]
        long, bend, sides, short = torch.split(rows, [N_BINS] * 3 + [SHORT // 2 + 1], -1)
        unrest = (1 + 20 * bend.abs()).log() / 2 - 1
        low, grid = long[..., :_LOW], long @ self.long
        tracks = [
            _level(grid),
            _level(short @ self.short),
            _width(sides[..., :_LOW] @ self.long[:_LOW], grid),
            (low * unrest[..., :_LOW]) @ self.long[:_LOW] / (grid + 1e-6),
            (low * ((1 + unrest) * bend.sign())[..., :_LOW]) @ self.long[:_LOW] / (grid + 1e-6),
        ]
        pairs = torch.cat(tracks, -1).reshape(-1, 2 * len(tracks) * len(_GRID))
        heard = pairs.index_select(1, self.harmonics.ravel()).view(count, -1, *self.harmonics.shape)
        cells = self.alone(self.pitch_places(self.into_pitch(heard)))
        strongest = self.attention(cells).transpose(2, 3).softmax(-1) @ cells
        powers = columns(long)
        bands = _level(powers.reshape(count, -1, 2, _COLUMNS // 8, 8).mean((2, 4)))
        context = self.context(
            self.into_context(torch.cat([strongest.flatten(2), bands], -1))[:, :, None]
        )
        cells = self.together(cells + self.rivals(context))
        scores = self.pitch(cells).transpose(2, 3)
        best = scores[:, :, :1].softmax(-1) @ cells
        silence = self.silence(torch.cat([context, best], -1)).transpose(2, 3)
        logits = torch.cat([scores, silence], -1).reshape(count, -1, len(CANDIDATES) + 1)

        comb, above = torch.split(logits.detach().softmax(-1)[..., :-1] @ self.combs, _COLUMNS, -1)
        seen = [_level(powers), _width(columns(sides), powers), columns(unrest), comb, above]
        folded = torch.stack(seen, 2).reshape(count, -1, 2 * len(seen), _COLUMNS // _FOLD, _FOLD)
        cells = self.into_mask(folded.transpose(2, 3).flatten(3)) + self.told(context)
        said = self.mask(self.masking(self.mask_places(cells)))
        said = said.reshape(count, -1, _COLUMNS // _FOLD, 4, _FOLD).transpose(2, 3)
        plain, on_comb = said.reshape(count, -1, 2, _COLUMNS).unbind(2)
        return logits, (plain + (2 + on_comb) * comb).sigmoid()

    def forward(self, rows: Tensor) -> Tensor:
        """The logits, then the mask of each bin."""
        logits, mask = self.judge(rows)
        bins = torch.arange(N_BINS)
        pooled = (_FINE + (bins - _FINE) // _POOLED).clamp(max=_COLUMNS - 1)
        return torch.cat([logits, mask[..., torch.minimum(bins, pooled.clamp(min=_FINE))]], -1)
