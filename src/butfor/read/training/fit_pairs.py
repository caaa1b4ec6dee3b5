"""Train the pair scorer. `read/pairs.py` runs the same sums in numpy."""

from __future__ import annotations

import io
from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import chain, product
from random import Random

import numpy as np
import torch
from rich.progress import track
from torch import Tensor, nn
from torch.nn import functional

from butfor.read.embedding import Embedded, embed
from butfor.read.inputs import Floats
from butfor.read.pairs import DIFFERENT, OTHER_STATE, ROUNDS, SAME, Weights, describe
from butfor.read.phrases import Phrase
from butfor.read.training.examples import Meaning
from butfor.read.training.fit_senses import Scene, fit_senses
from butfor.read.training.pair_stories import PairStory

_WIDTH, _WIDE, _GATES = 40, 80, 10
_JUDGES, _EPOCHS, _BATCH_PAIRS, _RATE = 2, 8, 1200, 4e-3
_MOST_PHRASES = 48
_WEIGHT_OF_SLIPS = 3

Sample = tuple[Tensor, Tensor]
"""A story's pairs, and for each the verdicts that would be right."""


class Judge(nn.Module):
    def __init__(self, features: int) -> None:
        super().__init__()
        self.describe = nn.Linear(2 * features, _WIDE)
        self.described, self.verdict = nn.Linear(_WIDE, _WIDTH), nn.Linear(_WIDTH, 3)
        self.rounds = nn.ModuleList(_Round() for _ in range(ROUNDS))

    def forward(self, pairs: Tensor) -> Tensor:
        both = torch.cat([pairs, pairs.transpose(1, 2)], -1)
        states = self.described(self.describe(both).relu())
        for step in self.rounds:
            states = step(states)
        scores: Tensor = self.verdict(states)
        return (scores + scores.transpose(1, 2)) / 2


class _Round(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.gates = nn.Linear(_WIDTH, 3 * _GATES)
        self.widen = nn.Linear(2 * _WIDTH + 3 * _GATES, _WIDE)
        self.narrow = nn.Linear(_WIDE, _WIDTH)

    def forward(self, states: Tensor) -> Tensor:
        leaving, arriving, rivals = self.gates(states).sigmoid().chunk(3, -1)
        paths = (leaving[:, :, :, None] * arriving[:, None]).amax(2)
        best = (rivals.amax(axis, keepdim=True).expand_as(rivals) for axis in (1, 2))
        heard = torch.cat([states, states.transpose(1, 2), paths, *best], -1)
        result: Tensor = states + self.narrow(self.widen(heard).relu())
        return result


def fit_pairs(halves: Sequence[Sequence[PairStory]], worded: Sequence[Scene], seed: int) -> bytes:
    """Each half is described by senses learnt from the other, so that they are not over-trusted."""
    stories = [story for half in halves for story in half]
    known = embed(
        [
            *(p for each in stories for p in (*each.phrases, *each.meanings)),
            *chain.from_iterable(worded),
        ]
    )
    sensers = [
        fit_senses([*worded, *(each.meanings for each in half if each.is_as_written)], known, seed)
        for half in reversed(halves)
    ]
    samples = [
        each
        for half, senser in zip(halves, sensers, strict=True)
        for story in track(half, "pairs")
        if (each := sample(story, known, _arrays(senser)))
    ]
    return packed(sensers, [fit_judge(samples, seed + at) for at in range(_JUDGES)])


def _arrays(network: nn.Module) -> dict[str, Floats]:
    return {name: each.numpy() for name, each in network.state_dict().items()}


def packed(sensers: Sequence[nn.Module], judges: Sequence[nn.Module]) -> bytes:
    stacked = {
        f"{kind}.{name}": np.stack([_arrays(each)[name] for each in networks]).astype(np.float16)
        for kind, networks in (("senses", sensers), ("judge", judges))
        for name in _arrays(networks[0])
    }
    buffer = io.BytesIO()
    np.savez_compressed(buffer, allow_pickle=False, **stacked)
    return buffer.getvalue()


def sample(story: PairStory, known: Mapping[Phrase, Embedded], senser: Weights) -> Sample | None:
    phrases = story.phrases
    if not 1 < len(phrases) <= _MOST_PHRASES:
        return None
    meanings = [story.meanings.get(phrase) for phrase in phrases]
    right = np.zeros((len(phrases), len(phrases), 3), bool)
    for (row, one), (column, other) in product(enumerate(meanings), repeat=2):
        right[row, column, _verdicts(one, other if row != column else None)] = True
    for at, meaning in enumerate(meanings if story.is_tagged else ()):
        right[at, at] = np.arange(3) == (DIFFERENT if meaning and meaning.is_slip else SAME)
    pairs = describe(phrases, story.claims, known, [senser])
    return torch.from_numpy(pairs).half(), torch.from_numpy(right)


def _verdicts(one: Meaning | None, other: Meaning | None) -> list[int]:
    if one is None or other is None:
        return [DIFFERENT, SAME, OTHER_STATE]
    if one.variable != other.variable or one.is_slip:
        return [DIFFERENT]
    if one.is_topic or type(one.state) is not type(other.state):
        # The name of a many-valued variable stands for none of its states.
        return [SAME, OTHER_STATE]
    return [SAME if one.state == other.state else OTHER_STATE]


def fit_judge(samples: Sequence[Sample], seed: int, epochs: int = _EPOCHS) -> Judge:
    torch.manual_seed(seed)
    rng, judge = Random(seed), Judge(samples[0][0].shape[-1])
    optimiser = torch.optim.AdamW(judge.parameters(), weight_decay=0.05, fused=True)
    batches = [batch for _ in range(epochs) for batch in _batches(samples, rng)]
    for step, batch in enumerate(track(batches, "pair scorer")):
        done = step / len(batches)
        optimiser.param_groups[0]["lr"] = _RATE * min(done / 0.03 + 0.01, 1 - done)
        pairs, right = map(torch.stack, zip(*batch, strict=True))
        chances = functional.log_softmax(judge(pairs.float()), -1)
        losses = -chances.masked_fill(~right, -1e4).logsumexp(-1)
        losses = losses * (1 + _WEIGHT_OF_SLIPS * torch.eye(right.shape[1]))
        # A long story has many pairs, most of them easy, and must not outweigh the short ones.
        (losses.sum() / right.shape[1] / 100).backward()  # type: ignore[no-untyped-call]
        nn.utils.clip_grad_norm_(judge.parameters(), 1.0)
        optimiser.step()
        optimiser.zero_grad()
    return judge.eval()


def _batches(samples: Sequence[Sample], rng: Random) -> list[list[Sample]]:
    """Stories with equally many phrases go together, so that nothing is padded."""
    by_size = defaultdict(list)
    for each in rng.sample(samples, len(samples)):
        by_size[len(each[1])].append(each)
    batches = [
        alike[start : start + count]
        for size, alike in by_size.items()
        for count in [min(max(_BATCH_PAIRS // size**2, 1), 24)]
        for start in range(0, len(alike), count)
    ]
    return rng.sample(batches, len(batches))
