"""An MCP server, which gives an assistant exact causal arithmetic."""

from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from functools import partial
from inspect import cleandoc
from typing import Annotated, Any

from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations
from pydantic import Field

from butfor.errors import ButforError
from butfor.integrations import mcp_tools
from butfor.model.notation.guide import guide, query_guide, statement_guide
from butfor.version import __version__
from butfor.workflows.worker import Worker, WorkerError, load_reader

_INSTRUCTIONS = """\
butfor does probability and causal arithmetic exactly: conditional probabilities, interventions, \
counterfactuals, effects, confounding and actual causes. Use it in place of working such numbers \
out yourself. Write what is known as notation, call `solve`, and report the result with its \
`status` and `assumptions`. A range is a real answer: do not invent numbers to close it."""

_SEE_SOLVE = "in the notation that the `solve` tool describes."


def make_server(seconds: float) -> MCPServer[None]:
    """`seconds` limits the work of each call."""
    worker = Worker(seconds)

    @asynccontextmanager
    async def lifespan(_: MCPServer[None]) -> AsyncIterator[None]:
        try:
            yield
        finally:
            worker.stop()

    async def run(
        job: Callable[[], dict[str, Any]], prepare: Callable[[], object] = tuple
    ) -> dict[str, Any]:
        try:
            return await worker.run(job, prepare)
        except (ButforError, WorkerError) as error:
            raise ToolError(str(error)) from None  # The SDK hides the text of any other error.

    # Some clients cut a tool's description short, so the guide goes with the arguments.
    async def solve(
        model: Annotated[str, Field(description=statement_guide())],
        query: Annotated[str, Field(description=query_guide())],
    ) -> dict[str, Any]:
        """Answer a causal or probability query exactly, from a model that you write as notation.

        For example, the model
            ill -> treated -> recovers
            ill -> recovers
            P(ill) = 0.3
            P(treated | ill) = 0.9
            P(treated | not ill) = 0.1
            P(recovers | ill, treated) = 0.5
            P(recovers | not ill, treated) = 0.95
        with the query P(recovers | do(treated)) gives 0.815. The two arguments describe the rest
        of the notation. Write every edge, and only the numbers that you were given.

        Read `summary` first. `status` is one of:
        - exact: `value`, or for a yes-or-no query `verdict`, is the answer.
        - bounded: the statements fix only the range `low` to `high`. `missing` is the number that
          would narrow it most: add it if you were given it. `guess` rests on `assumptions`. A
          `verdict` holds over the whole range, and is null if the range does not decide it.
        - estimated: `value` was sampled, and `low` to `high` is a 95% interval.
        - contradictory: the statements in `clash` cannot all hold. Look for a slip of yours; if
          there is none, tell the user.
        - undefined: the query's condition is impossible.
        `warnings` point to likely slips, such as a forgotten edge. `steps` is the derivation.
        An error lists each faulty line: mend them and call again with the whole model.
        """
        return await run(partial(mcp_tools.solve, model, query))

    async def check(
        model: Annotated[str, Field(description=f"A model, {_SEE_SOLVE}")],
        query: Annotated[str, Field(description=f"Optional. A query, {_SEE_SOLVE}")] = "",
    ) -> dict[str, Any]:
        """Check notation without answering a query, and see what it was taken to mean.

        `errors` gives the line, column and cause of each fault. Where there is none, compare
        `variables` (a misspelt name makes a new one) and their `causes` with what you meant.
        `unstated` lists rows of probability tables that no line gives directly, `clash` lists
        statements that cannot all hold, and `warnings` point to likely slips.
        """
        return await run(partial(mcp_tools.check, model, query))

    async def ask(
        story: Annotated[str, Field(description="The facts and one question, in plain English.")],
    ) -> dict[str, Any]:
        """Answer the causal question in a short English story, using butfor's own small reader.

        The reader suits plain sentences with one or two facts each. You read better than it does,
        so prefer `solve`, and use this for a second opinion or when the user asks for it.
        The fields are those of `solve`, and `reading`: the model and query as notation, each
        statement's sentence, and the sentences set aside. Compare them with the story. If they
        are wrong, or `status` is unread, correct `reading.model` and pass it to `solve`.
        """
        return await run(partial(mcp_tools.ask, story), load_reader)

    server = MCPServer(
        "butfor",
        instructions=_INSTRUCTIONS,
        version=__version__,
        log_level="WARNING",
        lifespan=lifespan,
    )
    harmless = ToolAnnotations(read_only_hint=True, idempotent_hint=True, open_world_hint=False)
    for tool in (solve, check, ask):
        server.add_tool(tool, description=cleandoc(tool.__doc__ or ""), annotations=harmless)
    server.resource(
        "butfor://notation",
        name="notation",
        description="How to write models and queries",
        mime_type="text/plain",
    )(lambda: guide())
    return server
