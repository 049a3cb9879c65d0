import signal
from argparse import Namespace
from importlib.util import find_spec

from autopr_core.errors.locate import MissingExtra
from autopr_shell.failure import Failed
from entrypoints.cli.context import caller_of


def run(args: Namespace) -> None:
    if not find_spec("mcp"):
        raise Failed(MissingExtra("mcp"))
    from entrypoints.mcp.tools import server

    caller_of(args).settings(None)  # checks them, and puts --env-file where the workers inherit it
    # Unwinding would wait for the thread that reads stdin. Workers stop by themselves once we are gone.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.SIG_DFL)
    server.run("stdio")
