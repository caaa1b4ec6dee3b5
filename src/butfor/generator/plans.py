"""What each family is to be. Plans are dealt in turn, so that any stretch of a set is balanced."""

from __future__ import annotations

from dataclasses import dataclass

from butfor.generator.chance import stream
from butfor.generator.domain import Domain
from butfor.generator.grounding import nonsense_domain
from butfor.generator.mechanisms import wanted_types
from butfor.generator.options import Recipe

_FORM_WEIGHTS = {"number": 2, "yes-no": 2, "choice": 1}
_LARGE = 10
_SHAPES = {
    "observational": ("chain", "fork", "collider", "converging", "mediation", "confounding"),
    "interventional": (
        *("confounding",) * 4,
        *("fork", "back-door", "back-door", "front-door", "instrument", "mediation"),
    ),
    "counterfactual": ("converging", "confounding", "confounding", "mediation", "back-door"),
    "attributional": ("converging", "converging", "confounding", "back-door"),
}
_LARGE_SHAPES = {
    "observational": ("long-back-door", "back-door"),
    "interventional": ("long-back-door",),
    "counterfactual": ("confounded-mediation", "confounded-mediation", "long-back-door"),
    "attributional": ("back-door",),
}


@dataclass(frozen=True)
class Plan:
    task: str
    form: str
    size: int
    types: frozenset[str]
    domain: Domain
    grounding: str
    verdict: str
    seeing_differs: bool
    """Whether conditioning must give a clearly different answer from intervening."""

    @property
    def shapes(self) -> tuple[str, ...]:
        return (_LARGE_SHAPES if self.size >= _LARGE else _SHAPES)[self.task]


def plan_family(recipe: Recipe, number: int) -> Plan:
    """Families come in pairs that share a plan, except that one is a yes and the other a no."""
    pair, side = divmod(number, 2)
    rng = stream(recipe.seed, "plan", pair)
    tasks = [t for t in recipe.tasks if t != "counterfactual" or recipe.forms != ("choice",)]
    lap, turn = divmod(pair, len(tasks))
    task, size = tasks[turn], recipe.sizes[_spread(lap + turn, len(recipe.sizes))]
    forms = [form for form in recipe.forms if (task, form) != ("counterfactual", "choice")]
    form = rng.choices(forms, [_FORM_WEIGHTS[each] for each in forms])[0]
    grounding = rng.choice(recipe.groundings)
    domains = [domain for domain in recipe.domains if domain.capacity >= size]
    if grounding == "nonsense" or not domains:
        grounding, domains = "nonsense", [nonsense_domain()]
    types = wanted_types(rng, recipe.types)
    # A measure takes a node of its own, which leaves the smallest graphs no room for more.
    if size == 3 and form == "choice":
        types -= {"continuous", "categorical"} if task == "attributional" else {"continuous"}
    elif size == 3 and len(types) > 1:
        types.remove(rng.choice(sorted(types)))
    verdict = ("yes", "no")[side ^ rng.getrandbits(1)]
    differs = task == "interventional" and form != "choice" and rng.random() < 0.9
    return Plan(
        task, form, size, frozenset(types), rng.choice(domains), grounding, verdict, differs
    )


def _spread(turn: int, count: int) -> int:
    """Visits each of `count` places, by strides, so that even a short set has large and small."""
    stride = next(each for each in (11, 13) if count % each)
    return turn * stride % count
