import os
import time
from functools import partial

import pytest

from butfor.errors import LimitError, NotationError
from butfor.model.formats import parse_file

anyio = pytest.importorskip("anyio")
from butfor.workflows.worker import Worker, WorkerError  # noqa: E402

ENDLESS = partial(time.sleep, 3600)


def test_the_worker_outlives_errors_and_is_replaced_after_a_stop():
    async def scenario(worker):
        first = await worker.run(os.getpid)
        with pytest.raises(NotationError, match=r"a\.causal, line 1, column 5"):
            await worker.run(partial(parse_file, "a ->", "a.causal"))
        with pytest.raises(WorkerError, match="ValueError"):
            await worker.run(partial(int, "x"))
        with anyio.move_on_after(0.01):  # Its late result must not pass for the next job's.
            await worker.run(partial(time.sleep, 0.2))
        assert isinstance(await worker.run(os.getpid), int)

        with anyio.move_on_after(0.05):
            await worker.run(ENDLESS)
        assert await worker.run(os.getpid) != first

        worker.seconds = 0.05
        with pytest.raises(LimitError, match=r"0\.05 seconds"):
            await worker.run(ENDLESS)
        worker.seconds = 60
        with pytest.raises(WorkerError, match="ended"):
            await worker.run(partial(os._exit, 1))
        assert await worker.run(partial(int, "7")) == 7

    worker = Worker(60)
    try:
        anyio.run(scenario, worker)
    finally:
        worker.stop()
