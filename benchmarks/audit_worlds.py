"""Simulated result tables with a planted effect, whose rows hang together in clusters.

Clusters differ in size, in their level, and in how much the treatment does for them.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from butfor.audit.analysis import audit_results
from butfor.audit.findings import Audit, Claim
from butfor.audit.sources import Results
from butfor.model.notation import parse_model


class Draws:
    def __init__(self, seed: int, clusters: int) -> None:
        self._chance = np.random.default_rng(seed)
        self._clusters = clusters
        self.cluster = np.repeat(np.arange(clusters), self._chance.integers(8, 33, clusters))

    def normal(self) -> np.ndarray:
        return self._chance.normal(size=len(self.cluster))

    def shared(self) -> np.ndarray:
        """Between -1 and 1, and the same throughout a cluster."""
        return self._chance.uniform(-1, 1, self._clusters)[self.cluster]

    def coin(self, chance: float | np.ndarray) -> np.ndarray:
        return (self._chance.random(len(self.cluster)) < chance).astype(int)

    def table(self, **columns: np.ndarray) -> pd.DataFrame:
        return pd.DataFrame({"cluster": self.cluster, **columns})


@dataclass(frozen=True)
class World:
    draw: Callable[[Draws], pd.DataFrame]
    claim: Claim
    truth: dict[str, float]

    def table(self, seed: int, clusters: int = 50) -> pd.DataFrame:
        return self.draw(Draws(seed, clusters))


def audit_frame(frame: pd.DataFrame, claim: Claim) -> Audit:
    return audit_results(Results(pd.concat([frame], keys=["table"]), tuple(frame)), claim)


def _strata(draws: Draws) -> pd.DataFrame:
    level = draws.coin(0.5) + draws.coin(0.4)
    t = draws.coin(0.25 + 0.25 * level + 0.1 * draws.shared())
    gain = 0.1 + 0.12 * draws.shared()
    y = draws.coin(0.6 - 0.2 * level + 0.15 * draws.shared() + gain * t)
    return draws.table(z=np.array(["easy", "medium", "hard"])[level], t=t, y=y)


def _measurements(draws: Draws) -> pd.DataFrame:
    z, w = draws.normal(), draws.coin(0.5)
    t = draws.coin(1 / (1 + np.exp(0.3 - 0.7 * z - 0.6 * w)))
    y = (1 + 0.6 * draws.shared() + 0.3 * z) * t + z + w + draws.shared() + draws.normal()
    return draws.table(z=z, w=w, t=t, y=y)


def _whole_clusters(draws: Draws) -> pd.DataFrame:
    z = draws.shared()
    t = (0.5 * z + draws.shared() > 0).astype(int)
    return draws.table(z=z, t=t, y=0.5 * t + z + draws.shared() + draws.normal())


def _strata_of_clusters(draws: Draws) -> pd.DataFrame:
    z = (draws.shared() > 0).astype(int)
    t = (draws.shared() > 0.3 - 0.6 * z).astype(int)
    return draws.table(z=z, t=t, y=draws.coin(0.3 + 0.1 * t + 0.25 * z + 0.25 * draws.shared()))


def _doses(draws: Draws) -> pd.DataFrame:
    z = draws.normal()
    t = z + draws.shared() + draws.normal()
    return draws.table(z=z, t=t, y=0.4 * t + z + draws.shared() + draws.normal())


def _linear_mediator(draws: Draws) -> pd.DataFrame:
    z = draws.normal()
    t = draws.coin(1 / (1 + np.exp(-0.5 * z)))
    m = (0.8 + 0.4 * draws.shared()) * t + 0.5 * z + draws.normal()
    y = (0.3 + 0.5 * draws.shared()) * t + 0.5 * m + z + draws.shared() + draws.normal()
    return draws.table(z=z, t=t, m=m, y=y)


def _interacting_mediator(draws: Draws) -> pd.DataFrame:
    t = draws.coin(0.5 + 0.2 * draws.shared())
    m = draws.coin(0.3 + 0.4 * t + 0.15 * draws.shared())
    own = 0.1 * draws.shared()
    y = draws.coin(0.25 + (0.1 + own) * t + 0.15 * m + 0.2 * t * m + 0.15 * draws.shared())
    return draws.table(t=t, m=m, y=y)


def _hidden_cause(draws: Draws) -> pd.DataFrame:
    """Nearly the worst case, so that the truth lies close to the lower bound."""
    u = draws.coin(0.5 + 0.3 * draws.shared())
    t = draws.coin(0.02 + 0.96 * u)
    return draws.table(t=t, y=draws.coin(0.01 + 0.96 * u + 0.02 * t))


def _instrument(draws: Draws) -> pd.DataFrame:
    z, u = draws.coin(0.5 + 0.3 * draws.shared()), draws.coin(0.5)
    t = draws.coin(0.1 + 0.45 * z + 0.35 * u)
    y = (1 + 0.5 * draws.shared()) * t + 1.5 * u + draws.shared() + draws.normal()
    return draws.table(z=z, t=t, y=y)


_CLAIM = Claim("t", "y", cluster="cluster")
_ADJUSTED = replace(_CLAIM, confounders=("z",))
WORLDS = {
    "confounding, by labels": World(_strata, _ADJUSTED, {"effect": 0.1}),
    "confounding, by measurements": World(
        _measurements, replace(_CLAIM, confounders=("z", "w")), {"effect": 1, "standardised": 1}
    ),
    "confounding, whole clusters treated": World(_whole_clusters, _ADJUSTED, {"effect": 0.5}),
    "confounding, strata of whole clusters": World(_strata_of_clusters, _ADJUSTED, {"effect": 0.1}),
    "confounding, doses": World(_doses, _ADJUSTED, {"effect": 0.4}),
    "mediation, linear": World(
        _linear_mediator,
        replace(_ADJUSTED, mediator="m"),
        {"effect": 0.7, "direct": 0.3, "indirect": 0.4},
    ),
    "mediation, with interaction": World(
        _interacting_mediator,
        replace(_CLAIM, mediator="m"),
        {"effect": 0.3, "direct": 0.1 + 0.2 * 0.3, "indirect": 0.4 * (0.15 + 0.2)},
    ),
    "spurious correlation": World(
        _hidden_cause,
        replace(_CLAIM, graphs={"spurious": parse_model("t -> y\nt <-> y")}),
        {"effect": 0.02},
    ),
    "instrument": World(_instrument, replace(_CLAIM, instrument="z"), {"effect": 1}),
}
