"""CPU time of the built-in reader beside a small llm: `python -m benchmarks.reader_speed`.

The llm gets the story and a one-line request, as if a server had already taken in the instructions,
and may write only 100 tokens. Both favour it. Loading weights is not timed.
"""

import argparse
import statistics
import sys
import time

import butfor
from benchmarks.story_sets import SETS
from butfor.llm.backend import Llm, open_llm
from butfor.llm.messages import Reply, Request, user
from butfor.read import embedding, tagger

PEER = "HuggingFaceTB/SmolLM2-1.7B-Instruct"
REQUEST = "Write each link as A -> B and each number as P(A | B) = x, and then the query."
TARGET = 200
STORIES = 20
STORIES_FOR_THE_PEER = 2
SIZES = (3, 6, 12, 18)
STORIES_OF_A_SIZE = 4


def forget_stories() -> None:
    """Empty the reader's bounded caches, which hold text. Unbounded ones hold its weights."""
    tagger._encoded.clear()
    embedding._kept.clear()
    for name, module in list(sys.modules.items()):
        for value in vars(module).values() if name.startswith("butfor.read") else ():
            if hasattr(value, "cache_info") and value.cache_info().maxsize:
                value.cache_clear()


def time_built_in(text: str) -> tuple[float, bool]:
    """Seconds to read and solve, and whether it was read."""
    forget_stories()
    start = time.process_time()
    answer = butfor.ask(text)
    return time.process_time() - start, answer.status != "unread"


def time_call(llm: Llm, request: Request) -> tuple[float, Reply]:
    start = time.process_time()
    [reply] = llm.complete([request])
    return time.process_time() - start, reply


def compare(texts: list[str], peer: str) -> None:
    ours = statistics.mean(time_built_in(text)[0] for text in texts)
    llm = open_llm(f"hf:{peer}")
    llm.open()
    requests = [Request((user(f"{text}\n\n{REQUEST}"),), max_tokens=100) for text in texts]
    calls = [time_call(llm, request) for request in requests]
    theirs = statistics.mean(seconds for seconds, _ in calls)
    tokens = ", ".join(f"{r.prompt_tokens:,} in and {r.completion_tokens} out" for _, r in calls)
    print(f"On the first {len(texts)}: built in {ours:.3f} s a story (target: {TARGET} times less)")
    print(f"  {peer}: {theirs:.1f} s, {theirs / ours:.0f} times as long; tokens {tokens}")


def by_length() -> None:
    print("| Variables | Words | Read | CPU s a story | ms a word |\n|---|---|---|---|---|")
    plain = {"types": "binary", "forms": "number", "tasks": "observational"}
    for size in SIZES:
        texts = [item.text for item in butfor.generate(STORIES_OF_A_SIZE, nodes=str(size), **plain)]
        times, read = zip(*map(time_built_in, texts), strict=True)
        words = statistics.mean(len(text.split()) for text in texts)
        seconds = statistics.mean(times)
        cells = f"{words:.0f} | {sum(read)} of {len(texts)} | {seconds:.2f}"
        print(f"| {size} | {cells} | {1000 * seconds / words:.2f} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peer", default=PEER, metavar="NAME", help=f"default: {PEER}")
    options = parser.parse_args()
    warm_up, *texts = [story.text for story in SETS["scrambled"]()][: STORIES + 1]
    butfor.ask(warm_up)
    times = [time_built_in(text)[0] for text in texts]
    mean, median = statistics.mean(times), statistics.median(times)
    print(f"Built in, {len(texts)} plain stories: mean {mean:.3f} s, median {median:.3f} s")
    by_length()
    compare(texts[:STORIES_FOR_THE_PEER], options.peer)


if __name__ == "__main__":
    main()
