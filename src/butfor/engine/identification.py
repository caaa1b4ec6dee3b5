"""Whether the observed distribution determines a probability, and by what formula.

The events are laid out as blocks of nodes that share noise. Parts common to the top and bottom of a
conditional cancel, which is the step that IDC adds to ID (Shpitser and Pearl, 2006). Each block
that remains goes to IDENTIFY (Tian and Pearl, 2002). This is complete for `do` queries, with or
without conditions. A block that needs one variable in two states at once cannot be observed, which
settles counterfactuals too (Correa, Lee and Bareinboim, 2021).
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Hashable, Iterator

from butfor.engine.estimand import (
    Conditional,
    Estimand,
    Joint,
    Piece,
    Product,
    divided,
    free_variables,
    summed,
)
from butfor.engine.network import Network
from butfor.engine.partition import linked_groups
from butfor.engine.terms import variables_in
from butfor.engine.worlds import Demands, Held, Source, Worlds
from butfor.model.model import Model
from butfor.model.query import Probability
from butfor.model.statements import Binary, Categorical, Confounded, Edge, Latent, Statement


class _Hedge(Exception):
    """Two models can agree on all that is observed, and differ on this block."""


def identify(model: Model, probability: Probability, observed: Collection[str]) -> Estimand | None:
    """A formula in the `observed` variables and the query's own, if the graph alone gives one."""
    if not model.stateless.isdisjoint(variables_in([probability])):
        return None
    worlds = Worlds(Network(_skeleton(model, probability, observed)))
    above = worlds.lay_out(probability.events + probability.given, probability.do)
    below = worlds.lay_out(probability.given, probability.do)
    if below is None:
        return None
    if above is None:
        return Estimand(worlds.network, None, Joint((), {}))
    tops, bottoms = worlds.independent_parts(above), worlds.independent_parts(below)
    try:
        top = _joint(worlds, [part for part in tops if part not in bottoms])
        bottom = _joint(worlds, [part for part in bottoms if part not in tops])
    except _Hedge:
        return None
    common = Counter(filter(None, map(_fixed_term, top.pieces)))
    common &= Counter(filter(None, map(_fixed_term, bottom.pieces)))
    return Estimand(worlds.network, _less(top, common.copy()), _less(bottom, common))


def _fixed_term(piece: Piece) -> Hashable:
    """What identifies a piece that is one probability with nothing summed over; else None."""
    match piece.factors:
        case (Conditional(variable, given),):
            states = tuple((v, piece.sources[v]) for v in (variable, *given))
            return states if all(isinstance(source, Held) for _, source in states) else None
    return None


def _less(joint: Joint, terms: Counter[Hashable]) -> Joint:
    kept = []
    for piece in joint.pieces:
        if terms[term := _fixed_term(piece)]:
            terms[term] -= 1
        else:
            kept.append(piece)
    return Joint(tuple(kept), joint.nodes)


def _skeleton(model: Model, probability: Probability, observed: Collection[str]) -> Model:
    """The graph above the named variables, with those that are not observed made latent."""
    graph, named = model.graph, variables_in([probability])
    conditions = {event.variable for event in probability.given}
    upstream = graph.ancestors(*named)
    statements: list[Statement] = []
    # Where the order is free, conditions go first, so that the formula conditions on them too.
    for name in sorted(graph.order, key=lambda name: name not in conditions):
        if name not in upstream:
            continue
        if (name not in observed and name not in named) or not model.states(name):
            statements.append(Latent(name))
        elif name in model.categories:
            statements.append(Categorical(name, model.categories[name]))
        else:
            statements.append(Binary(name))
        statements += [Edge(parent, name) for parent in graph.parents[name]]
    statements += [Confounded(*pair) for pair in graph.confounded if upstream.issuperset(pair)]
    return Model(tuple(statements))


def _joint(worlds: Worlds, parts: list[Demands]) -> Joint:
    demands = {node: allowed for part in parts for node, allowed in part.items()}
    pieces = tuple(p for block in worlds.blocks(demands) for p in _pieces(worlds, block, demands))
    nodes = {
        node: (worlds.nodes[node].variable, allowed)
        for node, allowed in sorted(demands.items())
        if len(allowed) > 1
    }
    return Joint(pieces, nodes)


def _pieces(worlds: Worlds, block: list[int], demands: Demands) -> Iterator[Piece]:
    network = worlds.network
    sources: dict[int, Source] = {}
    for number in block:
        node = worlds.nodes[number]
        family = (*network.parents[node.variable], node.variable)
        for variable, source in zip(family, (*node.parents, number), strict=True):
            if isinstance(source, int) and len(demands[source]) == 1:
                source = Held(demands[source][0])
            if sources.setdefault(variable, source) != source:
                raise _Hedge
    factors = _c_factor(network, {worlds.nodes[number].variable for number in block})
    # The formula may name a variable whose state makes no difference, as on the napkin graph.
    idle = {variable: Held(network.sizes[variable] - 1) for variable in free_variables(factors)}
    return (Piece((factor,), {**idle, **sources}) for factor in factors)


def _c_factor(network: Network, target: set[int]) -> Product:
    """The distribution of `target` when every other variable is set."""
    variable = min(target)
    if variable not in network.noises:
        return (Conditional(variable, network.parents[variable]),)
    upstream = network.ancestors(target)
    district = _district(network, variable, upstream)
    factors: Product = tuple(
        Conditional(v, blanket(network, v, upstream)) for v in sorted(district)
    )
    while True:
        outside = {parent for v in district for parent in network.parents[v]} - district
        causes = network.ancestors(target, cut=outside) & district
        factors = summed(factors, district - causes)
        if causes == target:
            return factors
        if causes == district:
            raise _Hedge
        district = _district(network, variable, causes)
        if district != causes:
            factors = _split_off(factors, sorted(causes), district)


def _split_off(factors: Product, order: list[int], district: set[int]) -> Product:
    """One district's share of a product: each member's chance, given those before it."""
    top: Product = ()
    bottom: Product = ()
    for place, variable in enumerate(order):
        if variable in district:
            top += summed(factors, order[place + 1 :])
            bottom += summed(factors, order[place:])
    return divided(top, bottom)


def blanket(network: Network, variable: int, among: Collection[int]) -> tuple[int, ...]:
    """The earlier variables that make this one independent of all other earlier ones."""
    district = _district(network, variable, {other for other in among if other <= variable})
    around = district.union(*(network.parents[member] for member in district))
    return tuple(sorted(around - {variable}))


def _district(network: Network, variable: int, among: set[int]) -> set[int]:
    candidates = [other for other in among if other in network.noises or other == variable]
    return next(set(g) for g in linked_groups(candidates, network.ties) if variable in g)
