"""Train the pair scorer on phrases of one scene, as a story would mix them."""

from __future__ import annotations

import io
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import islice
from random import Random

import numpy as np
import torch
from rich.progress import track
from torch import nn

from butfor.read.pairs import DIFFERENT, OPPOSITE, SAME, embed, features
from butfor.read.phrases import Phrase, to_phrase
from butfor.read.training.invented import invented_scene
from butfor.read.training.lexicon import Concept, Entry, Scene, scenes
from butfor.read.training.written import Story, written_stories

_HIDDEN, _EPOCHS, _BATCH = 32, 12, 256
_NEUTRAL = ("status", "level", "rate", "use", "state", "type")


def fit_pairs(vocabulary: Sequence[str], count: int, seed: int) -> bytes:
    rng = Random(seed)
    examples = list(islice(_examples(rng, vocabulary), count))
    embedded = embed(phrase for one, other, _ in examples for phrase in (one, other))
    describe = cache(lambda one, other: features(embedded[one], embedded[other]))
    described = np.stack([describe(one, other) for one, other, _ in track(examples, "pairs")])
    inputs, labels = torch.from_numpy(described), torch.tensor([each[2] for each in examples])
    torch.manual_seed(seed)
    layers = nn.ModuleDict(
        {"hidden": nn.Linear(inputs.shape[1], _HIDDEN), "verdict": nn.Linear(_HIDDEN, 3)}
    )
    optimiser = torch.optim.AdamW(layers.parameters(), weight_decay=0.02)
    for epoch in range(_EPOCHS):
        optimiser.param_groups[0]["lr"] = 0.01 * (1 - epoch / _EPOCHS)
        for rows in torch.randperm(len(labels)).split(_BATCH):  # type: ignore[no-untyped-call]
            scores = layers["verdict"](layers["hidden"](inputs[rows]).tanh())
            nn.functional.cross_entropy(scores, labels[rows]).backward()  # type: ignore[no-untyped-call]
            optimiser.step()
            optimiser.zero_grad()
    buffer = io.BytesIO()
    np.savez(buffer, **{name: tensor.numpy() for name, tensor in layers.state_dict().items()})
    return buffer.getvalue()


def _examples(rng: Random, vocabulary: Sequence[str]) -> Iterator[tuple[Phrase, Phrase, int]]:
    # Embedding a phrase is the slow step, so each is drawn once and used in many pairs.
    pools = [
        [_wordings(rng, scene, concept) for concept in scene.concepts]
        for scene in (*scenes(), *(invented_scene(rng, vocabulary) for _ in range(50)))
    ]
    written = [pool for story in written_stories() if len(pool := _mentioned(story)) > 1]
    while True:
        one, other = rng.sample(rng.choice(written if rng.random() < 0.5 else pools), 2)
        related = rng.random() < 0.3
        (first, first_on), (second, second_on) = map(rng.choice, (one, one if related else other))
        if first != second:
            label = (SAME if first_on == second_on else OPPOSITE) if related else DIFFERENT
            yield first, second, label


def _mentioned(story: Story) -> list[list[tuple[Phrase, bool]]]:
    variables = defaultdict(list)
    for sentence in story:
        for letter, text in sentence.mentions:
            phrase, denied = to_phrase(text.split())
            variables[letter[-1]].append((phrase, letter.startswith("-") == denied))
    return [list(dict.fromkeys(found)) for letter, found in variables.items() if letter != "_"]


def _wordings(rng: Random, scene: Scene, concept: Concept) -> list[tuple[Phrase, bool]]:
    """Phrases for one variable, each with whether it names the "on" state."""
    written = [(name, True) for name in concept.names]
    if concept.on[1:] and concept.on[1].kind == "flag":
        return [(to_phrase(name.split())[0], True) for name, _ in written]
    for entries, on in ((concept.on, True), (concept.off, False)):
        written += [(text, on) for entry in entries for text in _inflections(rng, entry)]
    text, on = rng.choice(written)
    written.append((rng.choice((f"{scene.unit} {text}", f"{text} {rng.choice(_NEUTRAL)}")), on))
    phrases = [(to_phrase(text.split()), on) for text, on in written]
    return [(phrase, on != denied) for (phrase, denied), on in phrases]


def _inflections(rng: Random, entry: Entry) -> list[str]:
    if entry.kind in ("verb", "event"):
        texts = [entry.verb(form) for form in rng.sample(range(5), 2)]
        # A writer often drops the object after the first time.
        texts += [texts[0].split()[0]] * (rng.random() < 0.25)
    else:
        texts = [entry.who(rng.random() < 0.7) if entry.kind == "who" else entry.text]
    return [f"{entry.subject} {text}" for text in texts]
