"""`openai:` against `transformers serve`. It takes a minute, so it needs BUTFOR_REAL_SERVER=1."""

import os
import socket
import subprocess
import sys
import time
from pathlib import Path

import pytest

from butfor.llm.backend import open_llm
from butfor.llm.driver import Driver
from butfor.llm.messages import Ending, Request, user
from butfor.llm.settings import LlmSettings

NAME = "HuggingFaceTB/SmolLM2-135M-Instruct"

pytestmark = pytest.mark.skipif(
    not os.environ.get("BUTFOR_REAL_SERVER"), reason="set BUTFOR_REAL_SERVER=1"
)


@pytest.fixture
def url():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    flags = f"serve --host 127.0.0.1 --port {port} --device cpu --dtype float32".split()
    server = subprocess.Popen([Path(sys.executable).with_name("transformers"), *flags])
    try:
        while server.poll() is None and not listening(port):
            time.sleep(0.5)
        assert server.poll() is None, "the server did not start"
        yield f"http://127.0.0.1:{port}/v1"
    finally:
        server.kill()
        server.wait()


def listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def test_a_real_server_answers_and_cuts_off(url):
    def talk():
        short = yield Request([user("What is the capital of France?")], max_tokens=40)
        return short, (yield Request([user("Tell a long story.")], max_tokens=4))

    short, long = Driver(open_llm(LlmSettings(f"openai:{NAME}", base_url=url))).one(talk())
    assert short.ending is Ending.COMPLETE and "Paris" in short.text
    assert short.prompt_tokens > short.completion_tokens > 0
    assert long.ending is Ending.CUT_OFF
