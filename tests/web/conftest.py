import re
import subprocess
import sys
from contextlib import contextmanager

import pytest


@contextmanager
def serving(*options):
    pytest.importorskip("fastapi")
    command = [sys.executable, "-m", "butfor", "serve", "--port", "0", *options]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield re.search(r"http://\S+", server.stdout.readline())[0]
        finally:
            server.terminate()


@pytest.fixture(scope="session")
def address():
    with serving() as address:
        yield address


@pytest.fixture
def impatient_address():
    with serving("--time-limit", "0.0001") as address:
        yield address
