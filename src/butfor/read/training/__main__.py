"""Retrain the reader: `python -m butfor.read.training`."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterable
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from rich.progress import Progress

from butfor.files import write_file
from butfor.read.base import Base, load_base
from butfor.read.training.examples import Example
from butfor.read.training.grammar import Grammar
from butfor.read.training.pair_stories import pair_stories
from butfor.read.training.passages import passages
from butfor.read.training.wordings import worded_scenes
from butfor.read.training.written import written_stories
from butfor.read.weights import DATA, FOLDER_VARIABLE, PAIRS_FILE, TAGGER_FILE, pack, unpack

if TYPE_CHECKING:
    from butfor.read.training.fit_tagger import Checkpoint

_SAVE_EVERY = 250_000


def retrain(
    out: Annotated[Path, typer.Option(help="Folder for the weights.")] = DATA,
    pieces: Annotated[int, typer.Option(min=0, help="Word pieces for the tagger.")] = 9_000_000,
    pairs: Annotated[int, typer.Option(min=0, help="Most stories for the scorer.")] = 100_000,
    seed: int = 0,
    resume: Annotated[
        Path | None, typer.Option(help="Go on from the tagger in this folder.")
    ] = None,
    threads: Annotated[int, typer.Option(min=1)] = 1,
    show: Annotated[int, typer.Option(help="Only print this many labelled sentences.")] = 0,
) -> None:
    """Train the tagger and the pair scorer. A count of 0 keeps that part as it is."""
    base = load_base()
    grammar = Grammar(seed, common_words(base))
    text = passages(grammar, written_stories())
    if show:
        for example in islice(chain.from_iterable(text), show):
            print(describe(example))
        return
    try:
        import torch
    except ModuleNotFoundError:
        sys.exit("Training needs torch: install butfor with its `local` extra.")
    torch.set_num_threads(threads)
    out.mkdir(parents=True, exist_ok=True)
    for name in (TAGGER_FILE, PAIRS_FILE):
        if not (out / name).exists():
            write_file(out / name, ((resume or DATA) / name).read_bytes())
    if pieces:
        from butfor.read.training.fit_tagger import fit_tagger

        start = unpack(resume / TAGGER_FILE, base.weights) if resume else None
        _follow(fit_tagger(base, text, pieces, seed, start), base, out / TAGGER_FILE, pieces)
    if pairs:
        from butfor.read.training.fit_pairs import fit_pairs

        # The scorer learns the slips of the tagger that it will work with.
        os.environ[FOLDER_VARIABLE] = str(out)
        halves = [
            pair_stories(written_stories()[first:pairs:2], grammar.vocabulary, grammar.rng)
            for first in (0, 1)
        ]
        write_file(out / PAIRS_FILE, fit_pairs(halves, [*islice(worded_scenes(), pairs)], seed))


def _follow(training: Iterable[Checkpoint], base: Base, path: Path, budget: int) -> None:
    """Show progress, and save often enough that an interrupted run can be resumed."""
    losses, saved = [], 0
    with Progress() as bar:
        task = bar.add_task("tagger", total=budget)
        for progress in training:
            bar.update(task, completed=progress.pieces)
            losses.append(progress.loss)
            if progress.pieces >= min(saved + _SAVE_EVERY, budget):
                write_file(path, pack(progress.weights(), base.weights))
                print(
                    f"{progress.pieces:,} pieces, loss {sum(losses) / len(losses):.3f}", flush=True
                )
                losses, saved = [], progress.pieces


def common_words(base: Base) -> list[str]:
    """Whole words of the encoder's vocabulary, past the most frequent, which carry grammar."""
    ranked = sorted(base.tokenizer.get_vocab().items(), key=lambda item: item[1])[3500:20_000]
    return [word for word, _ in ranked if word.isascii() and word.isalpha() and len(word) > 3]


def describe(example: Example) -> str:
    names = [
        " ".join(w.text for w in example.words[m.start : m.end]) for m in example.tagging.mentions
    ]
    names += [f"({' '.join(sorted(each.stems))})" for each in example.memory]
    lines = [example.text]
    for position, (frame,) in example.tagging.frames.items():
        parts = [
            f"{part.role.name.lower()}={'not ' * part.negated}{names[part.mention]!r}"
            for part in frame.parts
        ]
        if parts or frame.kind or frame.test:
            test = f" {frame.test.name.lower()}" if frame.test else ""
            lines.append(f"    {position} {frame.kind.name.lower()}{test}: {' '.join(parts)}")
    return "\n".join(lines)


if __name__ == "__main__":
    typer.run(retrain)
