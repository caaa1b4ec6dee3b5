"""`--ray`, which `generate` and `eval` share."""

from __future__ import annotations

from argparse import ArgumentParser
from contextlib import AbstractContextManager, nullcontext
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from butfor.integrations.ray_cluster import Cluster
    from butfor.llm.backend import Llm


def add_ray_flag(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--ray",
        metavar="ADDRESS",
        help="work on the Ray cluster at HOST:PORT; the output is the same",
    )


def joined(address: str | None, jobs: int | None = None) -> AbstractContextManager[Cluster | None]:
    if address is None:
        return nullcontext()

    from butfor.integrations.ray_cluster import connect

    return connect(address, jobs)


def hosted_on(cluster: Cluster | None, llm: Llm) -> Llm:
    if cluster is None:
        return llm

    from butfor.integrations.ray_llm import hosted

    return hosted(llm, cluster)
