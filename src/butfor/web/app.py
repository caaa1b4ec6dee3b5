"""The routes of the page."""

import json
import mimetypes
import tomllib
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import anyio
from fastapi import Body, FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.staticfiles import StaticFiles

from butfor.errors import ButforError
from butfor.model.notation.guide import guide
from butfor.web import views
from butfor.web.exploring import Scene, explore
from butfor.web.guard import Guard
from butfor.workflows.worker import Worker, WorkerError, load_reader

_HERE = Path(__file__).parent
_CLIENT_LEFT = 499

Text = Annotated[str, Body(embed=True)]


def examples() -> list[dict[str, str]]:
    return list(tomllib.loads((_HERE / "examples.toml").read_text(encoding="utf-8"))["example"])


def make_app(seconds: float) -> FastAPI:
    """`seconds` limits the work of each request."""
    worker = Worker(seconds)

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        yield
        worker.stop()

    app = FastAPI(openapi_url=None, lifespan=lifespan)
    app.add_middleware(Guard)

    @app.exception_handler(RequestValidationError)
    async def malformed(_: Request, error: RequestValidationError) -> Response:
        fault = error.errors()[0]
        return _json({"message": f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}"}, 400)

    @app.get("/api/help")
    async def help_() -> Response:
        return _json({"examples": examples(), "guide": guide()})

    @app.post("/api/ask")
    async def ask(request: Request, story: Text) -> Response:
        job = partial(views.story_view, story)
        return await _respond(request, partial(worker.run, job, prepare=load_reader))

    @app.post("/api/solve")
    async def solve(request: Request, notation: Text, query: Text) -> Response:
        job = partial(views.notation_view, notation, query)
        return await _respond(request, partial(worker.run, job))

    @app.post("/api/explore")
    async def explore_(request: Request, notation: Text, scene: Scene) -> Response:
        return await _respond(request, partial(worker.run, partial(explore, notation, scene)))

    @app.post("/api/open")
    async def open_(request: Request, name: Text, text: Text) -> Response:
        return await _respond(request, partial(worker.run, partial(views.file_view, name, text)))

    # Windows may have .js registered as plain text, which browsers refuse to run.
    mimetypes.add_type("text/javascript", ".js")
    app.mount("/", StaticFiles(directory=_HERE / "static", html=True))
    return app


async def _respond(request: Request, work: Callable[[], Any]) -> Response:
    """The result of `work`, which is dropped if the browser stops waiting for it."""
    response = Response(status_code=_CLIENT_LEFT)
    async with anyio.create_task_group() as tasks:

        async def watch_for_leaving() -> None:
            while (await request.receive())["type"] != "http.disconnect":
                pass
            tasks.cancel_scope.cancel()

        tasks.start_soon(watch_for_leaving)
        try:
            response = _json(await work())
        except ButforError as error:
            response = _json(views.error_view(error), 422)
        except WorkerError as error:
            response = _json({"message": f"butfor could not finish ({error})"}, 500)
        tasks.cancel_scope.cancel()
    return response


def _json(content: object, status: int = 200) -> Response:
    """In ASCII, as an error may quote half a surrogate pair, which UTF-8 cannot hold."""
    return Response(json.dumps(content, allow_nan=False), status, media_type="application/json")
