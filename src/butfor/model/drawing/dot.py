"""A graph in Graphviz's language."""

from butfor.model.model import Model


def write_dot(model: Model) -> str:
    graph = model.graph
    lines = ["node [shape=box, style=rounded, fontname=Helvetica]"]
    for name in graph.nodes:
        lines.append(_id(name) + ' [style="rounded,dashed"]' * (name in model.latent))
    lines += (f"{_id(cause)} -> {_id(effect)}" for cause, effect in graph.edges)
    lines += (
        f"{_id(left)} -> {_id(right)} [dir=both, style=dashed, constraint=false]"
        for left, right in graph.confounded
    )
    return "digraph {\n" + "".join(f"  {line};\n" for line in lines) + "}\n"


def _id(name: str) -> str:
    return '"' + name.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n") + '"'
