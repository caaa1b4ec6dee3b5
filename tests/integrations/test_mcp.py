import json
import os
import re
import sys
from pathlib import Path
from textwrap import dedent

import pytest

from butfor.integrations import mcp_tools
from butfor.model.notation import parse_model, parse_query
from butfor.model.notation.guide import examples, guide, query_guide, statement_guide

STORY = (Path(__file__).parents[2] / "examples" / "orchard.txt").read_text(encoding="utf-8")


def test_a_session_with_the_sdks_client_over_stdio():
    mcp, anyio = pytest.importorskip("mcp"), pytest.importorskip("anyio")
    server = mcp.StdioServerParameters(
        command=sys.executable, args=["-m", "butfor", "mcp"], env=dict(os.environ)
    )

    async def session():
        async with mcp.Client(mcp.stdio_client(server)) as client:
            tools = {tool.name: tool for tool in (await client.list_tools()).tools}
            assert set(tools) == {"solve", "check", "ask"}
            assert all(tool.annotations.read_only_hint for tool in tools.values())
            assert all(len(tool.description) < 2000 for tool in tools.values())
            arguments = tools["solve"].input_schema["properties"]
            assert arguments["model"]["description"] == statement_guide()
            assert (await client.read_resource("butfor://notation")).contents[0].text == guide()

            example = r"the model\n(.*)with the query (.*) gives ([\d.]+)\."
            model, query, value = re.search(example, tools["solve"].description, re.S).groups()
            result = await client.call_tool("solve", {"model": dedent(model), "query": query})
            answer = result.structured_content
            assert answer["value"] == pytest.approx(0.3 * 0.5 + 0.7 * 0.95) == float(value)
            assert "seeing" in answer["summary"]
            assert json.loads(result.content[0].text) == answer

            result = await client.call_tool("solve", {"model": model, "query": "P(recover)"})
            assert result.is_error
            assert "did you mean 'recovers'" in result.content[0].text

            result = await client.call_tool("check", {"model": model})
            assert result.structured_content["valid"]

            reading = (await client.call_tool("ask", {"story": STORY})).structured_content[
                "reading"
            ]
            again = {"model": reading["model"], "query": reading["query"]}
            result = await client.call_tool("solve", again)
            assert result.structured_content["value"] == pytest.approx(0.815)
            assert (await client.call_tool("ask", {"story": ""})).is_error

    anyio.run(session)


def test_every_example_of_the_guide_is_valid():
    model = parse_model("\n".join(examples(statement_guide())))
    assert not model.warnings
    assert len({parse_query(line, model) for line in examples(query_guide())}) > 15


def test_one_call_finds_every_faulty_line():
    result = mcp_tools.check("a -> b\nP(a) = 30\na, c -> b\nP(b | a) = 1 - 0.2", "")
    assert not result["valid"]
    assert sorted(re.search(r"line (\d)", error)[1] for error in result["errors"]) == list("234")
    assert any(error.endswith("\n    P(a) = 30") for error in result["errors"])


def test_a_code_fence_is_no_fault():
    assert mcp_tools.solve("```causal\r\nP(a) = 0.25\r\n```", "`P(not a)`")["value"] == 0.75


def test_check_shows_what_was_understood_and_what_is_lacking():
    result = mcp_tools.check(
        """sky in {sun, rain, snow}
        sky -> late
        P(sky=sun) = 0.5
        P(not late | sky=sun) = 0.9
        P(late | sky=rain) = 0.4
        P(late | strike) = 0.8""",
        "ate( sky=rain vs sun , late )",
    )
    assert result["query"] == "ate(sky=rain vs sun, late)"
    assert result["variables"]["late"]["causes"] == ["sky"]
    assert set(result["unstated"]) == {"P(sky=rain)", "P(late | sky=snow)", "P(strike)"}
    assert "strike -> late" in result["warnings"][0]


def test_check_finds_a_clash():
    result = mcp_tools.check("a -> b\nP(a) = 0.2\nP(a, b) = 0.5", "")
    assert result["valid"]
    assert set(result["clash"]) == {"P(a) = 0.2", "P(a, b) = 0.5"}
