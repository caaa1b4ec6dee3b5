"""`--ray` on two nodes, of which one is killed midway, as is a worker of the other."""

import os
import socket
import subprocess
import sys
import threading
import time
import zlib
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path

import pytest

from butfor.errors import InputError
from butfor.integrations.ray_cluster import explained, unpack
from tests.command import command, read_rows
from tests.llm.mock_server import MockServer, prompt_of

KEY, PASSWORD = "sk-9f2c41d7e8", "pw-5b1e77a0c3"
PATIENCE = 300
METADATA = """
import ray, sys
ray.init(sys.argv[1], _node_ip_address="127.0.0.1")
print(ray._private.state.jobs(), ray._private.state.actors(), ray.timeline())
"""


@pytest.fixture(autouse=True)
def workplace(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("OPENAI_API_KEY", KEY)


@pytest.fixture(scope="module")
def cluster():
    if not find_spec("ray") or sys.platform != "linux":
        pytest.skip("needs the ray extra, on Linux")
    from tests.integrations.loopback_ray import Cluster

    with Cluster() as cluster:
        yield cluster


@contextmanager
def python(*arguments):
    from tests.integrations.loopback_ray import ENVIRONMENT

    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(
        [sys.executable, *arguments], env=os.environ | ENVIRONMENT, **pipes
    ) as process:
        try:
            yield process
        finally:
            process.kill()


def on(cluster, line):
    return python("-m", "butfor", *line.split(), "--ray", cluster.address)


def until(condition, driver):
    deadline = time.monotonic() + PATIENCE
    while not (found := condition()):
        assert driver.poll() is None, driver.communicate()
        assert time.monotonic() < deadline
        time.sleep(0.03)
    return found


def finished(driver):
    out, err = driver.communicate(timeout=PATIENCE)
    assert driver.returncode == 0, err
    return out, err


def files(folder, *names):
    paths = [Path(folder, name) for name in names] or Path(folder).iterdir()
    return {path.name: path.read_bytes() for path in paths}


def test_generate_gives_the_same_bytes_whatever_is_killed(cluster):
    line = "generate -n 1001 --start 3 --noise all:0.8 --split -o {}/items.jsonl"
    for folder in ("alone", "spread"):
        Path(folder).mkdir()
    alone = command(*line.format("alone").split())
    head, second = cluster.nodes[0], cluster.add_node()
    with on(cluster, line.format("spread")) as driver:
        # While the first is held, the set cannot be finished, and the rest goes to the second.
        [held] = until(lambda: head.workers("_apply"), driver)
        held.suspend()
        until(lambda: second.workers("_apply"), driver)
        second.kill()
        held.kill()
        until(Path("spread/items.jsonl.unfinished/progress.json").exists, driver)
    assert [path.name for path in Path("spread").iterdir()] == ["items.jsonl.unfinished"]

    with on(cluster, line.format("spread")) as driver:
        out, err = finished(driver)
    assert files("spread") == files("alone") and len(files("alone")) == 3
    assert not out and "going on from" in err
    assert err.endswith(alone.err[alone.err.index("1,001 items in") :].replace("alone", "spread"))


def test_eval_gives_the_same_rows_whatever_is_killed_and_ray_keeps_no_key(cluster):
    command("generate", "-n", 8, "--nodes", 3, "--types", "binary", "-o", "items.jsonl")
    go_on = threading.Event()

    def respond(body):
        if len(server.paths) > 8:
            go_on.wait(PATIENCE)
        return f"Answer: {('yes', 'no', '0.5', 'A')[zlib.crc32(prompt_of(body).encode()) % 4]}"

    head, second = cluster.nodes[0], cluster.add_node()
    with MockServer(respond) as server:
        line = f"eval items.jsonl --llm openai:mock --base-url {server.url}?code={PASSWORD} "
        line += "--method direct,cot,builtin --repeats 2 --concurrency 8 --json --out"
        with on(cluster, f"{line} spread") as driver:
            until(lambda: len(server.paths) == 16, driver)  # Eight are held, four a worker.
            workers = head.workers("LlmWorker")
            second.kill()
            for worker in workers:
                worker.kill()
            go_on.set()
            printed = finished(driver)
        asked = len(server.paths)
        assert {headers["Authorization"] for headers in server.headers} == {f"Bearer {KEY}"}
        assert command(*f"{line} alone".split()).status == 0

    names = "results.jsonl", "transcripts.jsonl", "questions.jsonl", "settings.json"
    assert files("spread", *names) == files("alone", *names)
    keys = [
        [row["key"] for row in read_rows(Path(run, "replies.jsonl"))] for run in ("spread", "alone")
    ]
    assert sorted(keys[0]) == sorted(keys[1]) and len(keys[0]) == 32
    assert asked == 32 + 8

    with python("-c", METADATA, cluster.address) as asking:
        metadata, _ = finished(asking)
    assert "LlmWorker" in metadata
    logs = [path.read_bytes() for path in cluster.folder.rglob("*") if path.is_file()]
    kept = b"".join([*logs, *files("spread").values(), metadata.encode(), str(printed).encode()])
    assert logs and KEY.encode() not in kept and PASSWORD.encode() not in kept


@pytest.mark.parametrize("line", ["generate -o items.jsonl", "eval items.jsonl --out run"])
def test_an_address_with_no_cluster_is_refused_before_anything_is_written(line):
    if not find_spec("ray"):
        pytest.skip("needs the ray extra")
    with socket.socket() as closed, MockServer(None) as other:
        closed.bind(("127.0.0.1", 0))
        for address, problem in (
            (f"127.0.0.1:{closed.getsockname()[1]}", "no Ray cluster answers"),
            (f"127.0.0.1:{other.server_port}", "is not Ray's head"),
            ("127.0.0.1", "HOST:PORT"),
            ("127.0.0.1:99999", "HOST:PORT"),
            ("", "HOST:PORT"),
        ):
            refused = command(*line.split(), "--ray", address)
            assert refused.status == 2 and problem in refused.err
    assert not any(Path().iterdir())


def test_a_missing_extra_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "ray", None)
    refused = command("generate", "-o", "items.jsonl", "--ray", "127.0.0.1:1")
    assert refused.status == 2 and "pip install 'butfor[ray]'" in refused.err


def test_a_node_with_another_butfor_or_none_is_refused():
    with pytest.raises(InputError, match=r"and the command 0\.0\.0"):
        unpack("0.0.0", b"")
    assert "on every node" in str(explained(RuntimeError("No module named 'butfor'")))
