"""Joins a Ray cluster, and spreads work over it. Only this process reads or writes a file."""

from __future__ import annotations

import logging
import os
import pickle
import re
import signal
import socket
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from importlib.util import find_spec
from typing import Any
from unittest.mock import patch

from butfor.errors import ButforError, InputError
from butfor.generator.spreading import Given, Made
from butfor.llm.driver import Unfinished
from butfor.version import __version__

MOST_DEATHS = 10
"""Of workers in a row, over one piece of work."""

_SECONDS_TO_ANSWER = 5
_ADDRESS = re.compile(r"(?:\[(?P<six>[0-9a-fA-F:]+)\]|(?P<host>[\w.-]+)):(?P<port>[0-9]{1,5})")
_GRPC_GREETING = b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n"
_SETTINGS_FRAME = b"\x04"
_BEFORE_IMPORT = {
    # Or Ray swaps 127.0.0.1 for the address that faces the internet, found by way of 8.8.8.8.
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
    # Or `uv run` has the working folder uploaded, with whatever keys lie in it.
    "RAY_ENABLE_UV_RUN_RUNTIME_ENV": "0",
    # Or a thread that outlives the connection starts a cluster of its own.
    "RAY_ENABLE_AUTO_CONNECT": "0",
    "RAY_NUM_REDIS_GET_RETRIES": "2",
}


class Cluster:
    def __init__(self, most_tasks: int | None = None) -> None:
        import ray

        self.ray: Any = ray
        self._most_tasks = most_tasks

    def count(self, resource: str) -> int:
        return int(self.ray.cluster_resources().get(resource, 0))

    @property
    def jobs(self) -> int:
        return self._most_tasks or max(1, self.count("CPU"))

    def spread(
        self, function: Callable[[Given], Made], inputs: Iterable[Given], /
    ) -> Generator[Made, None, None]:
        """A task for each input. Ray runs one again if its worker or its result is lost."""
        task = self.ray.remote(max_retries=MOST_DEATHS)(_apply)
        parcel, waiting, window = self.ray.put(self.pack(function)), deque[Any](), 0
        try:
            for number, given in enumerate(inputs):
                if number % 100 == 0:  # Tasks that wait make a cluster grow, where it can.
                    window = self._most_tasks or 2 * self.jobs + 1
                waiting.append(task.remote(__version__, parcel, given))
                while len(waiting) >= window:
                    yield unwrapped(self.ray.get(waiting.popleft()))
            while waiting:
                yield unwrapped(self.ray.get(waiting.popleft()))
        except self.ray.exceptions.RayError as error:
            raise explained(error) from None

    def pack(self, value: object) -> bytes:
        """Ray's pickler also takes a function that no module holds."""
        return bytes(self.ray.cloudpickle.dumps(value))


@contextmanager
def connect(address: str, most_tasks: int | None = None) -> Iterator[Cluster]:
    if not find_spec("ray"):
        raise InputError("--ray needs the ray extra: pip install 'butfor[ray]'")
    _check_address(address)
    for name, value in _BEFORE_IMPORT.items():
        os.environ.setdefault(name, value)
    cluster = Cluster(most_tasks)
    _check_node(address)
    on_termination = signal.getsignal(signal.SIGTERM)
    try:
        # Ray would record the command line, in which a base URL may hold a key.
        with patch("ray._private.utils.get_entrypoint_name", lambda: "butfor"):
            cluster.ray.init(address, log_to_driver=False, logging_level=logging.CRITICAL)
    except (ConnectionError, RuntimeError, cluster.ray.exceptions.RayError) as error:
        cluster.ray.shutdown()
        raise InputError(f"cannot join Ray at {address}: {_gist(error)}") from None
    signal.signal(signal.SIGTERM, on_termination)
    try:
        yield cluster
    finally:
        cluster.ray.shutdown()


def unpack(version: str, parcel: bytes) -> Any:
    if version != __version__:
        raise InputError(f"it has butfor {__version__}, and the command {version}")
    return pickle.loads(parcel)


def placed(error: ButforError) -> InputError:
    """A worker's error, to be handed back as a value: Ray logs those that are raised."""
    return InputError(f"on the node {socket.gethostname()}: {error}")


def unwrapped(result: Made | Exception) -> Made:
    if isinstance(result, Exception):
        raise result
    return result


def explained(error: BaseException) -> Exception:
    if missing := re.search(r"No module named '([\w.]+)'", str(error)):
        return InputError(f"a node lacks {missing[1]}; install butfor {__version__} on every node")
    return Unfinished(f"Ray could not do the work: {_gist(getattr(error, 'cause', error))}")


_unpack_once = lru_cache(maxsize=1)(unpack)


def _apply(version: str, parcel: bytes, given: object) -> object:
    try:
        return _unpack_once(version, parcel)(given)
    except ButforError as error:
        return placed(error)


def _check_address(address: str) -> None:
    """Ray would try for minutes."""
    if not (parts := _ADDRESS.fullmatch(address)) or not 0 < int(parts["port"]) < 2**16:
        raise InputError("--ray takes the HOST:PORT that `ray start` prints, as in 10.0.0.1:6379")
    place = parts["six"] or parts["host"], int(parts["port"])
    try:
        with socket.create_connection(place, _SECONDS_TO_ANSWER) as connection:
            if os.environ.get("RAY_USE_TLS", "0").lower() in ("1", "true"):
                return
            connection.sendall(_GRPC_GREETING)
            answer = connection.recv(9)
    except (OSError, UnicodeError) as error:
        reason = str(getattr(error, "strerror", None) or error).lower()
        raise InputError(f"no Ray cluster answers at {address}: {reason}") from None
    if answer[3:4] != _SETTINGS_FRAME:
        raise InputError(f"what answers at {address} is not Ray's head, whose port is usually 6379")


def _check_node(address: str) -> None:
    import psutil  # type: ignore[import-untyped, unused-ignore]  # Ray brings it.

    if not any("raylet" in (each.info["name"] or "") for each in psutil.process_iter(["name"])):
        raise InputError(
            "this machine is not one of the cluster's nodes; "
            f"`ray start --address {address} --num-cpus 0` joins it, and lends no CPU"
        )


def _gist(error: BaseException) -> str:
    return " ".join(str(error).split())[:300] or type(error).__name__
