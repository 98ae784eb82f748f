"""The official Python MCP client, through `callward connect`."""

import asyncio

import pytest
from mcp import Client, StdioServerParameters


@pytest.mark.parametrize(("mode", "version"), [("legacy", "2025-11-25"), ("auto", "2026-07-28")])
def test_ordinary_work_passes_and_a_secret_is_refused(stack, mode, version):
    async def agent():
        async with Client(StdioServerParameters(**stack.connect), mode=mode) as client:
            assert client.protocol_version == version
            names = {tool.name for tool in (await client.list_tools()).tools}
            assert {"fs__read_text_file", "memory__read_graph", "everything__echo"} <= names

            path = str(stack.project / f"{mode}.md")
            await client.call_tool("fs__write_file", {"path": path, "content": "Malmö"})
            read = await client.call_tool("fs__read_text_file", {"path": path})
            assert read.structured_content == {"content": "Malmö"}

            entity = {"name": mode, "entityType": "era", "observations": ["works"]}
            await client.call_tool("memory__create_entities", {"entities": [entity]})
            assert entity in (await client.call_tool("memory__read_graph")).structured_content["entities"]
            assert (await client.call_tool("everything__echo", {"message": "hi"})).content[
                0
            ].text == "Echo: hi"

            refused = await client.call_tool("fs__read_text_file", {"path": str(stack.project / ".env")})
            assert refused.is_error
            assert refused.meta["callward/error"]["code"] == 2100

    asyncio.run(agent())
