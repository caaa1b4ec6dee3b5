"""Score the built-in reader from the text alone: `python -m benchmarks.reading [SET...]`.

`--disagreements FILE` lists each item that was not right, with our answer and a likely cause.
"""

import argparse
import csv
import io
import time
from collections import Counter, defaultdict

from rich.progress import track

import butfor
from benchmarks.story_sets import SETS, Story
from butfor.files import write_file

# CLadder answers "no" to both "larger?" and "smaller?" when the true effect is below this.
CLADDER_BAND = 0.005


def explain(story: Story, answer: butfor.Answer) -> str:
    """Why a label and our answer differ, as far as the published value of the query can tell."""
    if answer.status != "exact":
        return "assumed value differs" if answer.status == "bounded" else str(answer.status)
    if story.published_value is None:
        return "exact answer differs"
    if abs(story.published_value) < CLADDER_BAND:
        return "label is no for any effect under 0.005"
    return "exact answer differs"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="*", metavar="SET", help=", ".join(SETS))
    parser.add_argument("--disagreements", metavar="FILE")
    options = parser.parse_args()
    if unknown := set(options.sets) - set(SETS):
        parser.error(f"no set is called {unknown.pop()}")

    listing = io.StringIO()
    writer = csv.writer(listing, lineterminator="\n")
    writer.writerow(("set", "item", "part", "kind", "guess", "value", "why"))
    table = ["| Set | Part | Items | Right | Wrong | Unread | CPU s an item |", "|---" * 7 + "|"]
    for name in options.sets or SETS:
        counts, seconds = defaultdict(Counter), Counter()
        for story in track(list(SETS[name]()), name, transient=True):
            start = time.process_time()
            answer = butfor.ask(story.text)
            seconds[story.part] += time.process_time() - start
            outcome = story.outcome(answer)
            counts[story.part][outcome] += 1
            if outcome != "right" and isinstance(story.gold, str):
                value = "" if answer.value is None else f"{answer.value:.4f}"
                item = (name, story.id, story.part, story.kind)
                writer.writerow((*item, answer.guess, value, explain(story, answer)))
        if len(counts) > 1:
            counts["all"], seconds["all"] = sum(counts.values(), Counter()), seconds.total()
        for part, count in sorted(counts.items()):
            total = count.total()
            shares = " | ".join(
                f"{count[each] / total:.1%}" for each in ("right", "wrong", "unread")
            )
            table.append(
                f"| {name} | {part} | {total:,} | {shares} | {seconds[part] / total:.2f} |"
            )
    print("\n".join(table))
    if options.disagreements:
        write_file(options.disagreements, listing.getvalue())


if __name__ == "__main__":
    main()
