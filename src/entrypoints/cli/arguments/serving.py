"""The commands that start a server."""

from entrypoints.cli.arguments.shared import Commands, add_env_file, whole_number


def add_to(commands: Commands) -> None:
    serve = commands.add("serve", "start the dashboard and the HTTP API", "", "--port 9000", has_result=False)
    for flag, number, default, meaning in [
        ("--port", whole_number(0, 65_535), 8765, "0 takes any free one"),
        ("--workers", whole_number(1, 64), 2, "runs that work at once"),
        ("--queue", whole_number(0, 1_000), 20, "runs that may wait"),
    ]:
        serve.add_argument(
            flag, type=number, default=default, metavar="N", help=f"{meaning} (default: {default})"
        )
    mcp = commands.add("mcp", "serve an MCP client over stdio", "", has_result=False)
    for server in (serve, mcp):
        add_env_file(server)
