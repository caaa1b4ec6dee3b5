"""Train the network of `read/senses.py` on groups of wordings."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from itertools import combinations
from random import Random

import torch
from torch import Tensor, nn
from torch.nn import functional

from butfor.read.base import WIDTH
from butfor.read.embedding import Embedded
from butfor.read.phrases import Phrase, stems
from butfor.read.senses import SIDE_WIDTH, to_inputs
from butfor.read.training.examples import Meaning

_HIDDEN, _SUBJECT_WIDTH = 256, 64
_EPOCHS, _BATCH, _RATE = 6, 24, 4e-3
_SHARING_WORDS = 0.25
"""The weight of pairs that share a word, which other features judge well enough."""

Scene = Mapping[Phrase, Meaning]


class Senses(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.blur = nn.Dropout(0.25)
        self.spread = nn.Linear(2 * WIDTH, _HIDDEN)
        self.side, self.subject = nn.Linear(_HIDDEN, SIDE_WIDTH), nn.Linear(_HIDDEN, _SUBJECT_WIDTH)
        self.agreement, self.odds = nn.Parameter(torch.ones(SIDE_WIDTH)), nn.Linear(4, 2)
        nn.init.normal_(self.spread.weight, std=0.3)
        self.odds.weight.data = torch.tensor([[0.0, 4, 4, 0], [0.5, 0, 0, 0]])
        self.odds.bias.data = torch.tensor([-3.0, 0])

    def forward(self, inputs: Tensor) -> Tensor:
        hidden = self.blur(self.spread(self.blur(inputs)).relu())
        sides, subjects = self.side(hidden).tanh(), functional.normalize(self.subject(hidden))
        cosines = [part @ part.T for part in (subjects, *inputs.chunk(2, 1))]
        odds: Tensor = self.odds(torch.stack([(sides * self.agreement) @ sides.T, *cosines], -1))
        return odds


def fit_senses(
    scenes: Sequence[Scene], known: Mapping[Phrase, Embedded], seed: int, epochs: int = _EPOCHS
) -> Senses:
    torch.manual_seed(seed)
    rng, network = Random(seed), Senses()
    samples = [_sample(scene, known) for scene in scenes if len(scene) > 1]
    order = [each for _ in range(epochs) for each in rng.sample(samples, len(samples))]
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.1, fused=True)
    for start in range(0, len(order), _BATCH):
        optimiser.param_groups[0]["lr"] = _RATE * (1 - start / len(order))
        mean_loss(network, order[start : start + _BATCH]).sum().backward()  # type: ignore[no-untyped-call]
        optimiser.step()
        optimiser.zero_grad()
    return network.eval()


def mean_loss(network: Senses, batch: Sequence[tuple[Tensor, Tensor]]) -> Tensor:
    """For each of the two questions."""
    odds = network(torch.cat([inputs for inputs, _ in batch]))
    start, judged = 0, []
    for inputs, pairs in batch:
        judged.append(pairs[:, :2].long() + start)
        start += len(inputs)
    truths, weights = torch.cat([pairs[:, 2:] for _, pairs in batch]).chunk(2, 1)
    losses = functional.binary_cross_entropy_with_logits(
        odds[tuple(torch.cat(judged).T)], truths, weights, reduction="none"
    )
    return losses.sum(0) / (weights.sum(0) + 1)


def _sample(scene: Scene, known: Mapping[Phrase, Embedded]) -> tuple[Tensor, Tensor]:
    """Its phrases, and for each pair: both places, both answers, and the weight of each."""
    phrases, pairs = list(scene), []
    for (at, one), (other_at, other) in combinations(enumerate(scene.values()), 2):
        weight = _SHARING_WORDS if stems(phrases[at]) & stems(phrases[other_at]) else 1
        is_kin = one.variable == other.variable
        has_sides = is_kin and not one.is_topic and type(one.state) is type(other.state)
        pairs.append((at, other_at, is_kin, one.state == other.state, weight, weight * has_sides))
    inputs = to_inputs([known[phrase] for phrase in phrases])
    return torch.from_numpy(inputs), torch.tensor(pairs, dtype=torch.float32)
