"""Performs tool requests with the official MCP client, on behalf of a Rust test.

The one argument is a JSON object: the client's `mode`, and either the server's `command` or its
`url` and `token`. Each line of stdin is a JSON-RPC `tools/list` or `tools/call` request, and gets
one line of stdout: what the client made of the server's reply.
"""

import json
import os
import sys
from contextlib import AsyncExitStack
from typing import Any

import anyio
import anyio.to_thread
import httpx2
from mcp import Client, MCPError, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client
from pydantic import BaseModel

Json = dict[str, Any]


async def connect(stack: AsyncExitStack, settings: Json) -> Client:
    """Opens a client that lasts as long as `stack`."""
    if "command" in settings:
        program, *args = settings["command"]
        server = StdioServerParameters(command=program, args=args, env=dict(os.environ))
        return await stack.enter_async_context(Client(server, mode=settings["mode"]))
    headers = {"Authorization": f"Bearer {settings['token']}"}
    http = httpx2.AsyncClient(headers=headers, timeout=60, trust_env=False)
    await stack.enter_async_context(http)
    transport = streamable_http_client(settings["url"], http_client=http)
    return await stack.enter_async_context(Client(transport, mode=settings["mode"]))


async def perform(client: Client, method: str, params: Json) -> BaseModel:
    """Makes one request through the client's own methods."""
    match method:
        case "tools/list":
            return await client.list_tools()
        case "tools/call":
            return await client.call_tool(params["name"], params["arguments"])
        case _:
            raise ValueError(f"the bridge cannot perform {method}")


async def answer(client: Client, request: Json) -> None:
    """Performs `request` and prints its reply."""
    reply: Json = {"id": request["id"]}
    try:
        result = await perform(client, request["method"], request["params"])
        reply["result"] = result.model_dump(mode="json", by_alias=True, exclude_none=True)
    except MCPError as failure:
        reply["error"] = failure.error.model_dump(mode="json")
    print(json.dumps(reply), flush=True)


async def main() -> None:
    """Serves requests side by side until stdin ends."""
    async with AsyncExitStack() as stack:
        client = await connect(stack, json.loads(sys.argv[1]))
        async with anyio.create_task_group() as tasks:
            while line := await anyio.to_thread.run_sync(
                sys.stdin.buffer.readline, abandon_on_cancel=True
            ):
                tasks.start_soon(answer, client, json.loads(line))


if __name__ == "__main__":
    anyio.run(main)
