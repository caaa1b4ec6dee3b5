"""Fine-tune the encoder on sentences from the grammar."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from random import Random

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

from butfor.read.base import Base
from butfor.read.inputs import Floats, Pieces, to_pieces
from butfor.read.labels import Role, Tag
from butfor.read.training.examples import Example
from butfor.read.training.grammar import Grammar
from butfor.read.training.network import Network

_BATCH_PIECES = 420
_LONGEST = 140
_ENCODER_RATE, _HEAD_RATE = 2e-4, 1.2e-3
_WARM_UP = 0.03
_LOWER_LAYERS_SETTLE = 800_000
_BLUR = 0.025
_UNLABELLED = -100

_Item = tuple[Example, Pieces]


@dataclass(frozen=True)
class Checkpoint:
    pieces: int
    loss: float
    network: Network

    def weights(self) -> dict[str, Floats]:
        return {name: tensor.numpy() for name, tensor in self.network.state_dict().items()}


def fit_tagger(
    base: Base, grammar: Grammar, budget: int, seed: int, start: Mapping[str, Floats] | None = None
) -> Iterator[Checkpoint]:
    """Train, from `start` if given, on `budget` word pieces. No sentence is used twice."""
    torch.manual_seed(seed)
    # Gradients of well-learnt labels underflow, and denormal floats are many times slower.
    torch.set_flush_denormal(True)
    network = Network(len(base.weights["pieces.weight"]), len(base.weights["positions.weight"]))
    network.load_state_dict(
        {name: torch.tensor(tensor) for name, tensor in (start or base.weights).items()},
        strict=False,
    )
    trained = [(k in base.weights, p) for k, p in network.named_parameters() if p.requires_grad]
    rates = (_HEAD_RATE, _ENCODER_RATE)
    groups = [{"params": [p for old, p in trained if old == wanted]} for wanted in (False, True)]
    optimiser = torch.optim.AdamW(groups, betas=(0.9, 0.98), weight_decay=0.0, fused=True)
    seen = 0
    for batch in _batches(base, grammar, Random(seed)):
        seen += sum(len(pieces.ids) for _, pieces in batch)
        done = min(seen / budget, 1.0)
        for group, rate in zip(optimiser.param_groups, rates, strict=True):
            group["lr"] = rate * min(done / _WARM_UP, 1.0, (1 - done) / 0.7)
        if start or seen > _LOWER_LAYERS_SETTLE:
            network.freeze_lower_layers()
        loss = _loss(network, batch)
        loss.backward()  # type: ignore[no-untyped-call]
        torch.nn.utils.clip_grad_norm_([p for _, p in trained], 1.0)
        optimiser.step()
        optimiser.zero_grad()
        yield Checkpoint(seen, loss.item(), network)
        if seen >= budget:
            return


def _batches(base: Base, grammar: Grammar, rng: Random) -> Iterator[list[_Item]]:
    """Sentences of like length go together, since padding costs as much as words do."""
    examples = grammar.examples()
    while True:
        items = [(each, _pieces(base, each, grammar, rng)) for each in islice(examples, 640)]
        batches: list[list[_Item]] = [[]]
        for item in sorted(items, key=lambda item: len(item[1].ids)):
            length = len(item[1].ids)
            if length > _LONGEST:
                break
            if (len(batches[-1]) + 1) * length > _BATCH_PIECES:
                batches.append([])
            batches[-1].append(item)
        rng.shuffle(batches)
        yield from batches


def _pieces(base: Base, example: Example, grammar: Grammar, rng: Random) -> Pieces:
    """Some long words are swapped for random ones, so that no single word is relied on."""
    words = [
        rng.choice(grammar.vocabulary)
        if len(word.text) > 4
        and tag is not Tag.OUTSIDE
        and "'" not in word.text
        and rng.random() < 3 * _BLUR
        else word.text
        for word, tag in zip(example.words, example.tags, strict=True)
    ]
    numbers = [at for at, word in enumerate(example.words) if word.figure]
    return to_pieces(base.tokenizer, words, numbers)


def _padded(rows: Sequence[object], fill: int = 0) -> Tensor:
    return pad_sequence([torch.as_tensor(row) for row in rows], True, fill)


def _loss(network: Network, batch: list[_Item]) -> Tensor:
    ids = _padded([pieces.ids for _, pieces in batch])
    tags = _padded([[0, *example.tags, 0] for example, _ in batch], _UNLABELLED)
    pooling = np.zeros((len(batch), tags.shape[1], ids.shape[1]), np.float32)
    rows, anchors, offsets, kinds, tests, roles, denials = [], [], [], [], [], [], []
    for row, (example, pieces) in enumerate(batch):
        pooling[row, : len(pieces.landmarks), : len(pieces.ids)] = pieces.pooling()
        keys = ["", *example.keys, ""]
        for position, frame in example.frames.items():
            rows.append(row)
            anchors.append(position + 1)
            offsets.append(pieces.offsets(position + 1))
            kinds.append(frame.kind)
            tests.append(frame.test if position < 0 else _UNLABELLED)
            labels = [frame.roles.get(key, (Role.NONE, _UNLABELLED)) for key in keys]
            roles.append(
                [role if key else _UNLABELLED for key, (role, _) in zip(keys, labels, strict=True)]
            )
            denials.append([int(denied) for _, denied in labels])

    is_number = _padded([pieces.is_number for _, pieces in batch])
    words = network.encode(ids, is_number, torch.from_numpy(pooling))
    at = torch.tensor(anchors)
    states = network.refocus(words, tags != _UNLABELLED, torch.tensor(rows), at, _padded(offsets))
    own = states[torch.arange(len(at)), at]
    terms = (
        (network.tag(words), tags, 0.5),
        (network.role(states), _padded(roles, _UNLABELLED), 0.5),
        (network.negated(states), _padded(denials, _UNLABELLED), 0.5),
        (network.kind(own), torch.tensor(kinds), 1.0),
        (network.test(own), torch.tensor(tests), 1.0),
    )
    losses = [
        weight * functional.cross_entropy(scores.flatten(0, -2), labels.flatten(), reduction="sum")
        for scores, labels, weight in terms
    ]
    return torch.stack(losses).sum() / _BATCH_PIECES * 20
