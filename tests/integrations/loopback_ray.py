"""A Ray cluster on loopback that speaks to no other address. Each node is a process of this file.

`ray start` will not do. Even with the dashboard and usage statistics off, its head starts a process
that asks the clouds' metadata services where it is, and tells Ray's makers that statistics are off.
"""

import os
import shutil
import signal
import subprocess
import sys
import tempfile
import traceback
from contextlib import suppress
from pathlib import Path

import psutil

LOOPBACK = "127.0.0.1"
ENVIRONMENT = {
    # Otherwise Ray swaps 127.0.0.1 for the address by which it would reach a public DNS server.
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_AUTH_MODE": "disabled",
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
}
_SYSTEM = {
    # A closed port is soon taken for a death, but a slow answer on a busy machine is not.
    "health_check_initial_delay_ms": 0,
    "health_check_period_ms": 300,
    "health_check_timeout_ms": 60_000,
    "health_check_failure_threshold": 3,
    "worker_niceness": 0,  # At Ray's 15, a busy machine starves them.
    "memory_monitor_refresh_ms": 0,
    "enable_metrics_collection": False,
    "enable_worker_prestart": False,
}


class Node:
    """It has one CPU, a working folder of its own, and none of the driver's keys."""

    def __init__(self, folder, head=""):
        inherited = {name: os.environ[name] for name in os.environ if "API_KEY" not in name}
        self._process = subprocess.Popen(
            [sys.executable, __file__, folder, head],
            cwd=tempfile.mkdtemp(dir=folder),
            env=inherited | ENVIRONMENT,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            start_new_session=True,
        )
        self.address = self._process.stdout.readline().strip()
        assert self.address.startswith(f"{LOOPBACK}:"), "the node did not start"

    def processes(self):
        if self._process.returncode is not None:
            return []
        parent = psutil.Process(self._process.pid)
        return [parent, *parent.children(recursive=True)]

    def workers(self, title):
        """Ray names a process after the task that it runs, or the actor that it is."""
        found = []
        for process in self.processes():
            with suppress(psutil.Error):
                found += [process] * "".join(process.cmdline()).startswith(f"ray::{title}")
        return found

    def kill(self):
        for process in self.processes():
            with suppress(psutil.Error):
                process.kill()
        self._process.communicate()


class Cluster:
    def __enter__(self):
        # The path of a socket must be short, which pytest's folders are not.
        self.folder = Path(tempfile.mkdtemp(prefix="ray", dir="/tmp"))
        self.nodes = [Node(self.folder)]
        self.address = self.nodes[0].address
        return self

    def add_node(self):
        self.nodes.append(Node(self.folder, self.address))
        return self.nodes[-1]

    def __exit__(self, *_):
        for node in reversed(self.nodes):
            node.kill()
        shutil.rmtree(self.folder, ignore_errors=True)


def _be_a_node(folder, head):
    from ray._private import node, parameter

    assert hasattr(node.Node, "start_api_server"), "find where Ray now starts its usage reporter"
    node.Node.start_api_server = lambda *_, **__: None
    settings = parameter.RayParams(
        node_ip_address=LOOPBACK,
        gcs_address=head or None,
        temp_dir=folder,
        num_cpus=1,
        num_gpus=0,
        resources={"TPU": 0},  # Or Ray may ask Google's metadata service about one.
        object_store_memory=80_000_000,
        include_dashboard=False,
        include_log_monitor=False,
        no_monitor=True,
        _system_config=None if head else _SYSTEM,
    )
    started = node.Node(settings, head=not head, spawn_reaper=False)
    print(started.gcs_address, flush=True)
    sys.stdin.read()  # It ends with the tests, however they end.


if __name__ == "__main__":
    try:
        _be_a_node(*sys.argv[1:])
    except Exception:
        traceback.print_exc()
    finally:  # Whatever Ray had started would outlive a node that failed, and hold its pipe.
        os.killpg(0, signal.SIGKILL)
