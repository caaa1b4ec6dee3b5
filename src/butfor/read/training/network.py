"""The tagger's network in torch, for training. `read/encoder.py` runs the same sums in numpy."""

from __future__ import annotations

from typing import cast

from torch import Tensor, nn
from torch.nn import functional

from butfor.read.base import HEADS, LAYERS, WIDTH
from butfor.read.encoder import FOCUS_HEADS, FOCUS_LAYERS, FOCUS_WIDTH, NORM_EPSILON
from butfor.read.inputs import OFFSET_COUNT
from butfor.read.labels import Kind, Role, Tag, Test


class Layer(nn.Module):
    def __init__(self, width: int, heads: int, inner: int) -> None:
        super().__init__()
        self.heads = heads
        self.query, self.key, self.value, self.mix = (nn.Linear(width, width) for _ in range(4))
        self.widen, self.narrow = nn.Linear(width, inner), nn.Linear(inner, width)
        self.mix_norm, self.narrow_norm = (nn.LayerNorm(width, NORM_EPSILON) for _ in range(2))

    def forward(self, states: Tensor, present: Tensor) -> Tensor:
        query, key, value = (
            part(states).unflatten(-1, (self.heads, -1)).transpose(1, 2)
            for part in (self.query, self.key, self.value)
        )
        seen = functional.scaled_dot_product_attention(query, key, value, present[:, None, None])
        states = self.mix_norm(states + self.mix(seen.transpose(1, 2).flatten(2)))
        # The exact GELU is much the faster in torch, and differs from numpy's by under 0.001.
        result: Tensor = self.narrow_norm(states + self.narrow(functional.gelu(self.widen(states))))
        return result


class Network(nn.Module):
    """The encoder reads a sentence once. Small focus layers then reread it for each anchor."""

    def __init__(self, vocabulary: int, positions: int) -> None:
        super().__init__()
        self.pieces = nn.Embedding(vocabulary, WIDTH).requires_grad_(False)
        self.positions = nn.Embedding(positions, WIDTH).requires_grad_(False)
        self.input_norm = nn.LayerNorm(WIDTH, NORM_EPSILON)
        self.layers = nn.ModuleList(Layer(WIDTH, HEADS, 4 * WIDTH) for _ in range(LAYERS))
        self.number_mark = nn.Embedding(2, WIDTH)
        self.tag = nn.Linear(WIDTH, len(Tag))
        self.word_in, self.anchor_in = (nn.Linear(WIDTH, FOCUS_WIDTH) for _ in range(2))
        self.offsets = nn.Embedding(OFFSET_COUNT, FOCUS_WIDTH)
        self.focus = nn.ModuleList(
            Layer(FOCUS_WIDTH, FOCUS_HEADS, 2 * FOCUS_WIDTH) for _ in range(FOCUS_LAYERS)
        )
        self.role, self.negated = nn.Linear(FOCUS_WIDTH, len(Role)), nn.Linear(FOCUS_WIDTH, 2)
        self.kind, self.test = nn.Linear(FOCUS_WIDTH, len(Kind)), nn.Linear(FOCUS_WIDTH, len(Test))
        nn.init.zeros_(self.number_mark.weight)
        nn.init.normal_(self.offsets.weight, std=0.1)

    def freeze_lower_layers(self) -> None:
        """They change little after a while, and going without their gradients saves a quarter."""
        for part in (self.input_norm, self.number_mark, *self.layers[:2]):
            part.requires_grad_(False)

    def encode(self, ids: Tensor, is_number: Tensor, pooling: Tensor) -> Tensor:
        """A state for each word."""
        states = self.pieces(ids) + self.positions.weight[: ids.shape[1]]
        states = self.input_norm(states) + self.number_mark(is_number)
        present = pooling.sum(1) > 0
        for layer in self.layers:
            states = layer(states, present)
        words: Tensor = pooling @ states
        return words

    def refocus(
        self, words: Tensor, present: Tensor, rows: Tensor, anchors: Tensor, offsets: Tensor
    ) -> Tensor:
        """A state for each word, as seen from each anchor. `rows` gives each anchor's sentence."""
        states = self.word_in(words)[rows] + self.anchor_in(words[rows, anchors])[:, None]
        states = states + self.offsets(offsets).sum(2)
        for layer in self.focus:
            states = layer(states, present[rows])
        return cast(Tensor, states)
