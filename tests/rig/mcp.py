"""The MCP SDK's real client, for code that is not async."""

from contextlib import contextmanager

from anyio.from_thread import start_blocking_portal


class Session:
    def __init__(self, portal, client):
        self.portal, self.client, self.progress = portal, client, []

    async def call(self, tool, arguments):
        async def note(step, _, message):
            self.progress.append((step, message))

        return await self.client.call_tool(tool, arguments, progress_callback=note)

    def __call__(self, tool, **arguments):
        """The client itself holds the result to the tool's output schema."""
        result = self.portal.call(self.call, tool, arguments)
        assert not result.is_error, result.content
        return result.structured_content

    def error(self, tool, **arguments):
        result = self.portal.call(self.call, tool, arguments)
        assert result.is_error
        return result.content[0].text


@contextmanager
def connected(server, **options):
    from mcp import Client

    with start_blocking_portal() as portal:
        connection = portal.wrap_async_context_manager(Client(server, **options))
        with connection as client:
            yield Session(portal, client)
