"""The tagger's network in torch, for training. `read/encoder.py` runs the same sums in numpy.

Sequences are laid end to end, and padded only for attention: padding costs as much as words do.
"""

from __future__ import annotations

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

from butfor.read.base import HEADS, LAYERS, WIDTH
from butfor.read.encoder import FOCUS_HEADS, FOCUS_LAYERS, FOCUS_WIDTH, NORM_EPSILON
from butfor.read.inputs import OFFSET_COUNT
from butfor.read.labels import Kind, Role, Tag, Test
from butfor.read.memory import CUE_COUNT, ECHO_COUNT

_DROPOUT = 0.08
_RAGGEDNESS = 1.5


class Packing:
    """Runs of sequences of like length, each with its mask. They must come shortest first."""

    def __init__(self, lengths: Sequence[int]) -> None:
        runs: list[list[int]] = []
        for length in lengths:
            if not runs or length > runs[-1][0] * _RAGGEDNESS + 4:
                runs.append([])
            runs[-1].append(length)
        self.sizes = [sum(run) for run in runs]
        self.masks = [torch.arange(max(run)) < torch.tensor(run)[:, None] for run in runs]

    def attend(self, states: Tensor, heads: int) -> Tensor:
        """`states` holds each place's query, key and value."""
        seen = []
        for run, mask in zip(states.split(self.sizes), self.masks, strict=True):  # type: ignore[no-untyped-call]
            places = mask.flatten().nonzero()[:, 0]
            padded = run.new_zeros(mask.numel(), run.shape[1]).index_copy(0, places, run)
            query, key, value = padded.view(*mask.shape, 3, heads, -1).permute(2, 0, 3, 1, 4)
            mixed = functional.scaled_dot_product_attention(query, key, value, mask[:, None, None])
            seen.append(mixed.transpose(1, 2).reshape(mask.numel(), -1).index_select(0, places))
        return torch.cat(seen)


class Layer(nn.Module):
    def __init__(self, width: int, heads: int, inner: int, dropout: float = 0.0) -> None:
        super().__init__()
        self.heads, self.drop = heads, nn.Dropout(dropout)
        self.query, self.key, self.value, self.mix = (nn.Linear(width, width) for _ in range(4))
        self.widen, self.narrow = nn.Linear(width, inner), nn.Linear(inner, width)
        self.mix_norm, self.narrow_norm = (nn.LayerNorm(width, NORM_EPSILON) for _ in range(2))

    def forward(self, states: Tensor, packing: Packing) -> Tensor:
        parts = torch.cat([part(states) for part in (self.query, self.key, self.value)], 1)
        states = self.mix_norm(states + self.mix(packing.attend(parts, self.heads)))
        # The exact GELU is much the faster in torch, and differs from numpy's by under 0.001.
        change = self.narrow(functional.gelu(self.widen(states)))
        result: Tensor = self.narrow_norm(states + self.drop(change))
        return result


class Network(nn.Module):
    """The encoder reads a sentence once. Small focus layers then reread it for each anchor."""

    def __init__(self, vocabulary: int, positions: int) -> None:
        super().__init__()
        self.pieces = nn.Embedding(vocabulary, WIDTH).requires_grad_(False)
        self.positions = nn.Embedding(positions, WIDTH).requires_grad_(False)
        self.input_norm = nn.LayerNorm(WIDTH, NORM_EPSILON)
        self.layers = nn.ModuleList(Layer(WIDTH, HEADS, 4 * WIDTH, _DROPOUT) for _ in range(LAYERS))
        self.number_mark = nn.Embedding(2, WIDTH)
        self.tag = nn.Linear(WIDTH, len(Tag))
        self.word_in, self.anchor_in = (nn.Linear(WIDTH, FOCUS_WIDTH) for _ in range(2))
        self.recalled_in = nn.Linear(WIDTH, FOCUS_WIDTH)
        self.offsets = nn.EmbeddingBag(OFFSET_COUNT, FOCUS_WIDTH, mode="sum")
        self.cues = nn.EmbeddingBag(CUE_COUNT, FOCUS_WIDTH, mode="sum")
        self.focus = nn.ModuleList(
            Layer(FOCUS_WIDTH, FOCUS_HEADS, 2 * FOCUS_WIDTH) for _ in range(FOCUS_LAYERS)
        )
        self.echoes = nn.Embedding(ECHO_COUNT, FOCUS_WIDTH)
        self.beside = nn.ModuleList(nn.Linear(2 * FOCUS_WIDTH, FOCUS_WIDTH) for _ in self.focus[1:])
        self.role, self.negated = nn.Linear(FOCUS_WIDTH, len(Role)), nn.Linear(FOCUS_WIDTH, 2)
        self.kind, self.test = nn.Linear(FOCUS_WIDTH, len(Kind)), nn.Linear(FOCUS_WIDTH, len(Test))
        for silent in (self.number_mark.weight, self.echoes.weight, *self.beside.parameters()):
            nn.init.zeros_(silent)
        nn.init.normal_(self.offsets.weight, std=0.1)
        nn.init.normal_(self.cues.weight, std=0.2)

    def freeze_lower_layers(self) -> None:
        """They change little after a while, and going without their gradients saves a quarter."""
        for part in (self.input_norm, self.number_mark, *self.layers[:2]):
            part.requires_grad_(False)

    def encode(self, ids: Tensor, is_number: Tensor, lengths: Sequence[int]) -> Tensor:
        """A state for each piece."""
        positions = torch.cat([torch.arange(length) for length in lengths])
        embedded = self.input_norm(self.pieces(ids) + self.positions(positions))
        states: Tensor = embedded + self.number_mark(is_number)
        packing = Packing(lengths)
        for layer in self.layers:
            states = layer(states, packing)
        return states

    def refocus(self, states: Tensor, lengths: Sequence[int], neighbours: Tensor) -> Tensor:
        """`neighbours` has, for each place, those of its word for the numbers beside, or -1."""
        packing, rows = Packing(lengths), neighbours.flatten() + 1
        read: Tensor = self.focus[0](states, packing)
        for beside, layer in zip(self.beside, self.focus[1:], strict=True):
            heard = functional.pad(read, (0, 0, 1, 0)).index_select(0, rows)
            read = layer(read + beside(heard.view(len(read), -1)), packing)
        return read
