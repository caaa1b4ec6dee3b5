"""The Bayesian Interchange Format, in the dialects of bnlearn, pgmpy, pyAgrum and JavaBayes."""

from __future__ import annotations

import re

from butfor.model.events import State
from butfor.model.formats.complete_tables import complete_tables
from butfor.model.formats.network import Network, Table
from butfor.model.formats.scanner import END, STRING, Scanner, Word, error_at, quoted
from butfor.model.model import Model

_WORD = r'(?:[^\s{}()\[\],;|"/]|/(?![/*]))++'
_TOKEN = re.compile(
    rf"(?:\s++|//[^\n]*+|/\*(?>.*?\*/))*+(?:(?P<word>{STRING}|{_WORD})|(?P<mark>/\*.*|\S))",
    re.DOTALL,  # An unclosed comment is one mark, so that scanning stays linear.
)


def parse_bif(text: str) -> Model:
    scanner, network = Scanner(text, _TOKEN), Network(text)
    while scanner.token != END:
        if scanner.accept("network"):
            scanner.words()
            scanner.expect("{")
            while scanner.accept("property"):
                scanner.skip_past(";")
            scanner.expect("}")
        elif scanner.accept("variable"):
            network.declare(scanner.word(), _states(scanner))
        elif scanner.accept("probability"):
            network.add(_table(scanner))
        else:
            raise scanner.unexpected("'network', 'variable' or 'probability'")
    return network.model()


def _states(scanner: Scanner) -> list[Word]:
    states = []
    scanner.expect("{")
    while not scanner.accept("}"):
        if scanner.accept("property"):
            scanner.skip_past(";")
            continue
        for token in ("type", "discrete", "["):
            scanner.expect(token)
        count = scanner.word("the number of states")
        scanner.expect("]")
        scanner.expect("{")
        states = scanner.words()
        scanner.expect("}")
        scanner.accept(";")
        if count.text != str(len(states)):
            problem = f"{count.text} states are announced, but {len(states)} are listed"
            raise error_at(scanner.text, count.offset, problem)
    return states


def _table(scanner: Scanner) -> Table:
    scanner.expect("(")
    variable = scanner.word()
    if not scanner.accept("|"):
        scanner.accept(",")
    table = Table(variable, scanner.words(), state_first=True)
    scanner.expect(")")
    scanner.expect("{")
    while not scanner.accept("}"):
        if scanner.accept("property"):
            scanner.skip_past(";")
            continue
        if table.flat is None and scanner.accept("table"):
            table.flat = scanner.words()
        elif table.default is None and scanner.accept("default"):
            table.default = scanner.words()
        elif scanner.accept("("):
            labels = scanner.words()
            scanner.expect(")")
            table.rows.append((labels, scanner.words()))
        else:
            raise scanner.unexpected("a row of the table or '}'")
        scanner.expect(";")
    return table


def write_bif(model: Model) -> str:
    """A fully tabulated model as BIF. A binary variable gets the states `false` and `true`."""
    tables = complete_tables(model)
    lines = ["network unknown {", "}"]
    for name in model.variables:
        states = model.states(name)
        lines += [
            f"variable {_label(name)} {{",
            f"  type discrete [ {len(states)} ] {{ {_labels(states)} }};",
            "}",
        ]
    for name in model.variables:
        parents = model.graph.parents[name]
        lines.append(f"probability ( {_label(name)}{' | ' * bool(parents)}{_labels(parents)} ) {{")
        for condition, row in tables[name].items():
            head = f"({_labels(condition)})" if parents else "table"
            lines.append(f"  {head} {', '.join(f'{value:.15g}' for value in row)};")
        lines.append("}")
    return "\n".join(lines) + "\n"


def _labels(states: tuple[State, ...]) -> str:
    return ", ".join(map(_label, states))


def _label(state: State) -> str:
    if isinstance(state, bool):
        return str(state).lower()
    return state if re.fullmatch(_WORD, state) else quoted(state)
