"""How an llm is trained, and the flags that say so."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from dataclasses import dataclass, fields

from butfor.errors import InputError
from butfor.llm.settings import LlmSettings, check_range

METHODS = {"answer": "direct", "derivation": "cot"}
"""For each loss on a reply, the method of `eval` whose prompt is taught."""


@dataclass(frozen=True)
class Tuning:
    loss: str = "answer"
    epochs: int = 3
    learning_rate: float = 2e-4
    rank: int = 16
    batch_size: int = 8
    seed: int = 0

    def __post_init__(self) -> None:
        check_range("--epochs", self.epochs, 1, 10_000)
        check_range("--learning-rate", self.learning_rate, 1e-9, 1)
        check_range("--rank", self.rank, 1, 1024)
        check_range("--batch-size", self.batch_size, 1, 100_000)
        check_range("--seed", self.seed, 0, 2**32 - 1)


def add_tuning_flags(parser: ArgumentParser, losses: Sequence[str]) -> None:
    add = parser.add_argument_group("training").add_argument
    add("--loss", choices=losses, help=f"what is learned (default: {Tuning.loss})")
    add("--epochs", type=int, metavar="N", help=f"default: {Tuning.epochs}")
    add("--learning-rate", type=float, metavar="X", help=f"default: {Tuning.learning_rate}")
    add("--rank", type=int, metavar="R", help=f"of the adapter (default: {Tuning.rank})")
    add("--batch-size", type=int, metavar="N", help=f"items a step (default: {Tuning.batch_size})")


def chosen_tuning(options: Namespace) -> Tuning:
    given = {each.name: getattr(options, each.name) for each in fields(Tuning)}
    return Tuning(**{name: value for name, value in given.items() if value is not None})


def trainable_name(spec: str) -> str:
    back_end, name = LlmSettings(spec).parts()
    if back_end != "hf":
        raise InputError(
            f"training changes an llm's weights, which {back_end}: does not give; use --llm "
            "hf:NAME_OR_FOLDER, or `butfor export` to train elsewhere"
        )
    return name
