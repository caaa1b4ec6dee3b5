"""Turns BIG-Bench Hard's stored outputs for one task into a table for `butfor audit`.

Usage: python examples/bbh_table.py DIRECT.json COT.json > bbh.csv
"""

import csv
import json
import re
import sys
from pathlib import Path

ANSWER = re.compile(r"(?:^|the answer is )(yes|no)\.?$", re.IGNORECASE)

table = csv.writer(sys.stdout, lineterminator="\n")
table.writerow(["item", "method", "asks", "words", "said", "gold", "correct"])
for method, path in zip(("direct", "cot"), sys.argv[1:], strict=True):
    for item, row in enumerate(json.loads(Path(path).read_bytes())["outputs"]):
        question = row["input"].rpartition("Q:")[2]
        asks = "intention" if "intentionally" in question else "cause"
        found = ANSWER.search(reply := row["prediction"].strip())
        said, gold = found[1].lower() if found else "", row["target"].lower()
        words = len(reply.split())
        table.writerow([item, method, asks, words, said, gold, int(said == gold)])
