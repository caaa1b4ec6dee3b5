"""Recall of e-CARE's explanations, alone and hidden in a 16 MB knowledge base.

Run with `python -m benchmarks.retrieval [--filler FILE] [--questions N]`. The filler is any English
text of 16 MB or more. The weights of the search were chosen on e-CARE's even rows, so only its odd
rows are asked. Times are CPU time, and the peer is bm25s on the same passages.
"""

import os

os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"

import argparse
import resource
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import bm25s
import numpy as np
from snowballstemmer import stemmer

from benchmarks.public_data import public_data
from butfor.evaluate.datasets import load
from butfor.methods.retrieval.embedding import embed
from butfor.methods.retrieval.index import open_index
from butfor.methods.retrieval.passages import find_files, read_passages
from butfor.methods.retrieval.prompting import query_of

DEPTHS = (1, 3, 20)
LARGE = 16_000_000


def timed(work, *arguments):
    start = time.process_time()
    return work(*arguments), time.process_time() - start


def show_recall(name, search, questions):
    start = time.process_time()
    found = [(search(query_of(q.problem())), explanation(q)) for q in questions]
    seconds = (time.process_time() - start) / len(questions)
    recalls = (np.mean([gold in texts[:depth] for texts, gold in found]) for depth in DEPTHS)
    cells = ", ".join(f"at {d}: {r:.1%}" for d, r in zip(DEPTHS, recalls, strict=True))
    print(f"  {name:<18} {cells}; {seconds * 1000:,.0f} ms a question", flush=True)


def explanation(question):
    return " ".join(question.annotations["explanation"].split())


def measure(path, questions):
    index, building = timed(open_index, str(path))
    index, opening = timed(open_index, str(path))
    texts = [passage.text for passage in index.passages]
    _, peer = timed(index_by_bm25s, texts)
    print(
        f"{path.stat().st_size / 1e6:.2f} MB, {len(texts):,} passages, {len(questions)} questions"
    )
    print(
        f"  indexing {building:.1f} s ({building / peer:.1f} times bm25s), opening {opening:.1f} s"
    )

    def best(scores):
        return [texts[place] for place in np.argsort(-scores, kind="stable")[: DEPTHS[-1]]]

    def search(query):
        return [passage.text for passage in index.search(query, DEPTHS[-1])]

    show_recall("BM25 alone", lambda query: best(index.lexical_scores(query)), questions)
    if index.is_small:
        vectors = index.vectors(np.arange(len(texts)))
        show_recall("dense alone", lambda query: best(vectors @ embed([query])[0]), questions)
    show_recall("butfor", search, questions)
    if not index.is_small:
        show_recall("butfor, run again", search, questions)
        _, seconds = timed(embed, sample := texts[:: len(texts) // 100])
        print(f"  encoding every passage would take {seconds * len(texts) / len(sample):,.0f} s")


def index_by_bm25s(texts):
    terms = bm25s.tokenize(texts, stemmer=stemmer("english").stemWords, show_progress=False)
    bm25s.BM25().index(terms, show_progress=False)


def padded(explanations, filler):
    size = sum(map(len, explanations))
    yield from explanations
    for passage in read_passages(find_files(filler)):
        if (size := size + len(passage.text) + 2) > LARGE:
            return
        yield passage.text


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--filler", type=Path)
    parser.add_argument("--questions", type=int)
    options = parser.parse_args()
    rows = load(str(public_data("ecare/dev_full.jsonl"))).questions
    texts = list(dict.fromkeys(map(explanation, rows)))
    with TemporaryDirectory() as folder:
        os.environ["BUTFOR_CACHE"] = folder
        path = Path(folder, "base.txt")
        path.write_text("\n\n".join(padded(texts, options.filler) if options.filler else texts))
        measure(path, rows[1::2][: options.questions])
    print(
        f"  {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:,.0f} MB of memory at most"
    )


if __name__ == "__main__":
    main()
