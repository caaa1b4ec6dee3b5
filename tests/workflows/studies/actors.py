"""Scripted llms that know each item, and go wrong in ways that a test chooses."""

import json
import re
from pathlib import Path

from butfor.model.notation import parse_model


def column(table, head, **where):
    """A column of a study's table, by condition."""
    rows = [row for row in table if where.items() <= row.items()]
    return {row["Condition"]: row[head] for row in rows}


def results():
    return [json.loads(line) for line in Path("run/results.jsonl").read_text().splitlines()]


def save(name, rows):
    lines = (json.dumps(row) if isinstance(row, dict) else row.to_json() for row in rows)
    Path(name).write_text("".join(f"{line}\n" for line in lines))


def item_of(request, items):
    """Noise may leave the story as it is and change only the question, or the other way."""
    told = [each for each in items if each.text.split("\n\n")[0] in request.text]
    asked = [each for each in told if each.text.split("\n\n")[1] in request.text]
    return max(asked or told, key=lambda each: len(each.text))


def right(item):
    gold = item.answer
    if gold.status == "contradictory":
        return "Answer: contradictory"
    return f"Answer: {gold.low:.4f}" + (f" to {gold.high:.4f}" if gold.value is None else "")


WRONG = "Answer: 7777"


def true_edges(item):
    return list(parse_model(item.model).graph.edges)


def shown_edges(request):
    block = re.search(r"\[Causal Graph\]\n(.*?)\n\n", request.text, re.DOTALL)
    return re.findall(r"(\w+) -> (\w+)", block[1]) if block else None


def actor(items, answer, edges=lambda item, step: true_edges(item)):
    """It extracts `edges(item, step)`, and answers as `answer(item, request)`."""

    def script(request):
        item = item_of(request, items)
        links = edges(item, request.step)
        match request.step:
            case "variables":
                names = dict.fromkeys((*parse_model(item.model).variables, *sum(links, ())))
                return json.dumps({"variables": [{"name": name} for name in names]})
            case "pairs":
                pairs = [{"pair": link, "direction": "->", "confidence": 0.9} for link in links]
                return json.dumps({"pairs": pairs})
            case "check":
                return json.dumps({"edges": [{"cause": a, "effect": b} for a, b in links]})
            case "links":
                return " ".join(f"{a} causes {b}." for a, b in links)
            case "paraphrase":
                return "Question: Put otherwise, what is it?"
        return answer(item, request)

    return script
