"""Starts the server, and stops its runs with it."""

import os
import re
import socket
import sys
from pathlib import Path
from secrets import token_urlsafe

import uvicorn

from autopr_core.errors.serving import PortUnavailable
from autopr_core.errors.system import BadSetting
from autopr_core.runs.access import Keys
from autopr_shell.failure import Failed
from autopr_shell.files import cache_dir
from autopr_shell.runs.pool import Pool
from autopr_shell.runs.store import Store
from entrypoints.console import show
from entrypoints.server.app import build_app
from entrypoints.server.guard import guarded

LOOPBACK = "127.0.0.1"


def serve(directory: Path, port: int, workers: int, queue: int) -> None:
    given = _given_token()
    store = Store(cache_dir().absolute() / "runs")
    with _listen(port) as listener, Pool(store, directory, workers, queue) as pool:
        link = token_urlsafe(32)
        keys = Keys(listener.getsockname()[1], token=given or link, link=link, cookie=token_urlsafe(32))
        app = guarded(build_app(pool, is_stopping=lambda: server.should_exit), keys)
        # No access log, which would hold the link's key.
        config = uvicorn.Config(
            app, log_level="warning", access_log=False, lifespan="off", ws="none", proxy_headers=False
        )
        server: uvicorn.Server = uvicorn.Server(config)
        show(f"Dashboard: http://{LOOPBACK}:{keys.port}/?token={keys.link}")
        show("API token: the one in AUTOPR_SERVE_TOKEN" if given else f"API token: {keys.token}")
        show("Ctrl-C stops the server and its runs.", sys.stderr)
        server.run([listener])


def _given_token() -> str:
    token = os.environ.get("AUTOPR_SERVE_TOKEN", "").strip()
    if not re.fullmatch(r"[!-~]*", token):
        raise Failed(BadSetting("AUTOPR_SERVE_TOKEN", "it must be ASCII with no spaces, to fit in a header."))
    return token


def _listen(port: int) -> socket.socket:
    try:
        listener = socket.create_server((LOOPBACK, port))
    except OSError as error:
        raise Failed(PortUnavailable(port, os.strerror(error.errno or 0))) from error
    # asyncio does this only for sockets of its own making. Without it, each reply waits 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
