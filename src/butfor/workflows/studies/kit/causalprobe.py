"""The accuracies that Chi et al. (NeurIPS 2024) publish."""

from butfor.report.study import published
from butfor.report.tables import Cell, Table

WHOSE = "GPT-3.5's on the whole sets, from Chi et al. (2024)."

_LLMS = ("LLaMA 2 7B", "LLaMA 3 8B", "GPT-3.5", "Claude 3 Opus")
_FIGURES = {
    "COPA": {"direct": (75.2, 93.7, 94.8, 99.1), "g2": (81.3, 94.8, 95.3, 99.0)},
    "e-CARE": {"direct": (68.4, 77.8, 81.4, 86.1), "g2": (70.1, 77.9, 82.1, 84.9)},
    "CausalProbe-E": {"direct": (61.6, 71.5, 73.2, 75.8), "g2": (64.2, 71.8, 74.6, 75.8)},
    "CausalProbe-H": {"direct": (56.5, 65.2, 67.1, 69.2), "g2": (58.2, 65.8, 69.3, 69.6)},
}


def figures(label: str) -> dict[str, float]:
    """GPT-3.5's on a set, by method."""
    return {method: row[_LLMS.index("GPT-3.5")] for method, row in _FIGURES.get(label, {}).items()}


def table() -> Table:
    rows: list[list[Cell]] = [
        [label, method, *map(published, row)]
        for label, methods in _FIGURES.items()
        for method, row in methods.items()
    ]
    heads = ["Set", "Method", *(f"Paper's, {llm}" for llm in _LLMS)]
    return Table("The paper's accuracies, %", heads, rows, ["From Chi et al. (2024)."], labels=2)
