"""Runs a task in a process of its own. A thread could not be stopped in the middle of a request or a test."""

import json
import sys
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from itertools import count
from typing import TypeVar, get_type_hints

import anyio
from anyio.abc import Process
from anyio.streams.buffered import BufferedByteReceiveStream
from mcp.server.mcpserver import Context
from mcp.server.mcpserver.exceptions import ToolError
from pydantic import TypeAdapter

T = TypeVar("T")

_HEARTBEAT = 15.0  # clients give up on a call that is silent for about a minute
_GRACE = 30.0  # for a stopped worker to clear its sandbox away
_LONGEST_LINE = 1 << 27


async def call(
    ctx: Context, task: Callable[..., T], folder: str | None, *arguments: object, is_prelude: bool = False
) -> T:
    # Progress must rise through a request, so a prelude's stays below the first step of the task after it.
    steps, doing = (step / (step + 1) if is_prelude else step for step in count(1)), "Working"
    async with _worker() as process:
        assert process.stdin and process.stdout
        await process.stdin.send(json.dumps([task.__name__, folder, arguments]).encode() + b"\n")
        lines = BufferedByteReceiveStream(process.stdout)
        while True:
            event = {"progress": doing}
            with anyio.move_on_after(_HEARTBEAT):
                try:
                    event = json.loads(await lines.receive_until(b"\n", _LONGEST_LINE))
                except anyio.IncompleteRead:
                    event = {"error": "The work ended without a result; the server's log may say why."}
            if "progress" not in event:
                break
            doing = event["progress"]
            await ctx.report_progress(next(steps), message=doing)
        await process.wait()
    if "error" in event:
        raise ToolError(event["error"])
    return TypeAdapter[T](get_type_hints(task)["return"]).validate_python(event["result"])


@asynccontextmanager
async def _worker() -> AsyncIterator[Process]:
    # -P: the folder that we were started in must not supply modules.
    # A session of its own: a client that kills our whole group would leave the sandbox's copy behind.
    process = await anyio.open_process(
        [sys.executable, "-P", "-m", "entrypoints.mcp.worker"], stderr=None, start_new_session=True
    )
    try:
        yield process
    finally:
        with anyio.move_on_after(_GRACE, shield=True):
            await process.aclose()  # closes its stdin, which stops it
