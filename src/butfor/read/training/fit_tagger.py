"""Fine-tune the encoder on passages from the grammar and on written stories."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass
from itertools import accumulate

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from butfor.read.base import Base
from butfor.read.frames import SENTENCE, Frame
from butfor.read.inputs import Floats, Pieces, to_pieces
from butfor.read.labels import Role
from butfor.read.memory import cues, echoes
from butfor.read.phrases import FUNCTION_WORDS
from butfor.read.training.examples import Example
from butfor.read.training.network import Network

_BATCH_PIECES = 900
_ENCODER_RATE, _HEAD_RATE = 1.4e-4, 6e-4
_AVERAGE_EVERY, _AVERAGED_STEPS = 5, 250
_WARM_UP = 0.03
_LOWER_LAYERS_SETTLE = 800_000
_UNLABELLED = -100


@dataclass(frozen=True)
class Checkpoint:
    pieces: int
    loss: float
    averaged: Mapping[str, Tensor]
    """The weights over the latest steps, which read better than those of any one step."""

    def weights(self) -> dict[str, Floats]:
        return {name: tensor.numpy() for name, tensor in self.averaged.items()}


@dataclass(eq=False)
class _Sentence:
    example: Example
    pieces: Pieces
    passage: list[_Sentence]
    first_word: int = 0
    """The row of its start marker among the words of its batch."""


def fit_tagger(
    base: Base,
    passages: Iterable[Sequence[Example]],
    budget: int,
    seed: int,
    start: Mapping[str, Floats] | None = None,
) -> Iterator[Checkpoint]:
    """Train, from `start` if given, on `budget` word pieces."""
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
    seen, averaged = 0, deepcopy(network.state_dict())
    for step, batch in enumerate(_batches(base, passages), 1):
        seen += sum(len(each.pieces.ids) for each in batch)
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
        if step % _AVERAGE_EVERY == 0 or seen >= budget:
            share = min(_AVERAGE_EVERY / min(step, _AVERAGED_STEPS), 1.0)
            for name, tensor in network.state_dict().items():
                averaged[name].lerp_(tensor, share)
        yield Checkpoint(seen, loss.item(), averaged)
        if seen >= budget:
            return


def _batches(base: Base, passages: Iterable[Sequence[Example]]) -> Iterator[list[_Sentence]]:
    batch: list[_Sentence] = []
    for examples in passages:
        passage: list[_Sentence] = []
        for example in examples:
            numbers = [at for at, word in enumerate(example.words) if word.figure]
            pieces = to_pieces(base.tokenizer, [word.text for word in example.words], numbers)
            passage.append(_Sentence(example, pieces, passage))
        batch += passage
        if sum(len(each.pieces.ids) for each in batch) >= _BATCH_PIECES:
            yield sorted(batch, key=lambda each: len(each.pieces.ids))
            batch = []


def _joined(rows: Iterable[object]) -> Tensor:
    return torch.from_numpy(np.concatenate([np.asarray(row, np.int64) for row in rows]))


def _means(states: Tensor, runs: Sequence[range]) -> Tensor:
    starts = torch.tensor([0, *accumulate(map(len, runs))][:-1], dtype=torch.long)
    return functional.embedding_bag(_joined([(), *runs]), states, starts, mode="mean")


def _words(network: Network, batch: Sequence[_Sentence]) -> Tensor:
    ids, marks = (_joined(getattr(e.pieces, part) for e in batch) for part in ("ids", "is_number"))
    states = network.encode(ids, marks, [len(each.pieces.ids) for each in batch])
    sizes: list[int] = []
    for each in batch:
        each.first_word = len(sizes)
        sizes += np.bincount(each.pieces.owners).tolist()
    ends = accumulate(sizes)
    return _means(states, [range(end - size, end) for end, size in zip(ends, sizes, strict=True)])


def _recalled(network: Network, batch: Sequence[_Sentence], words: Tensor) -> Tensor:
    runs = []
    for each in batch:
        for recalled in each.example.memory:
            source = each.passage[recalled.sentence]
            mention, first = (
                source.example.tagging.mentions[recalled.mention],
                source.first_word + 1,
            )
            runs.append(range(first + mention.start, first + mention.end))
    described = (cues(e.example.memory, [word.text for word in e.example.words]) for e in batch)
    states: Tensor = network.recalled_in(_means(words, runs)) + network.cues(_joined(described))
    return states


def _role_labels(example: Example, frame: Frame) -> np.ndarray:
    """The role and the denial of each word, and then of each recalled mention."""
    size = len(example.words) + 2
    places = [slice(each.start + 1, each.end + 1) for each in example.tagging.mentions]
    places += [slice(at, at + 1) for at in range(size, size + len(example.memory))]
    labels = np.full((size + len(example.memory), 2), _UNLABELLED)
    # A word wrongly tagged as a mention can then still be denied a role, in the light of the story.
    words = enumerate((word.text for word in example.words), 1)
    naming = [at for at, word in words if word[1:].isalpha() and word not in FUNCTION_WORDS]
    labels[naming, 0] = Role.NONE
    for place in places:
        labels[place, 0] = Role.NONE
    for part in frame.parts:
        labels[places[part.mention]] = part.role, part.negated
    return labels


def _neighbours(sentences: Sequence[_Sentence], lengths: Sequence[int]) -> Tensor:
    """Each sentence comes once for each of its anchors, all in a row."""
    found, start = [], 0
    for each, length in dict(zip(sentences, lengths, strict=True)).items():
        anchors = [anchor + 1 for anchor in each.example.tagging.frames]
        views = each.pieces.neighbours(anchors)[:, None]
        places = start + views * length + np.arange(length)[:, None]
        found.append(np.where(views < 0, -1, places).reshape(-1, 2))
        start += len(anchors) * length
    return _joined(found)


def _loss(network: Network, batch: list[_Sentence]) -> Tensor:
    words = _words(network, batch)
    echoed = _joined(echoes(e.example.memory, [w.text for w in e.example.words]) for e in batch)
    fresh = network.word_in(words) + network.echoes(echoed)
    seen = torch.cat([fresh, _recalled(network, batch, words)])
    views = []
    first_recalled = len(words)
    for each in batch:
        size, count = len(each.pieces.landmarks), len(each.example.memory)
        rows = [*range(each.first_word, each.first_word + size)]
        rows += range(first_recalled, first_recalled + count)
        first_recalled += count
        for anchor, (frame,) in each.example.tagging.frames.items():
            views.append((rows, each, anchor, frame, each.pieces.offsets(anchor + 1, count)))
    views.sort(key=lambda view: len(view[0]))
    places, sentences, anchors, frames, offsets = zip(*views, strict=True)
    lengths, at = [len(rows) for rows in places], torch.tensor(anchors) + 1
    own_words = words[torch.tensor([each.first_word for each in sentences]) + at]
    states = seen.index_select(0, _joined(places)) + network.offsets(_joined(offsets))
    states = states + network.anchor_in(own_words).repeat_interleave(torch.tensor(lengths), 0)
    states = network.refocus(states, lengths, _neighbours(sentences, lengths))
    own = states[torch.tensor([0, *accumulate(lengths)][:-1]) + at]
    roles = _joined(_role_labels(e.example, f) for e, f in zip(sentences, frames, strict=True))
    tests = [f.test if a == SENTENCE else _UNLABELLED for a, f in zip(anchors, frames, strict=True)]
    terms = (
        (network.tag(words), _joined([0, *each.example.tags, 0] for each in batch), 0.5),
        (network.role(states), roles[:, 0], 0.6),
        (network.negated(states), roles[:, 1], 0.6),
        (network.kind(own), torch.tensor([frame.kind for frame in frames]), 1.0),
        (network.test(own), torch.tensor(tests), 1.0),
    )
    losses = [
        weight * functional.cross_entropy(scores, labels, reduction="sum")
        for scores, labels, weight in terms
    ]
    return torch.stack(losses).sum() / _BATCH_PIECES * 20
