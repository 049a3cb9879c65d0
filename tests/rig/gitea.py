"""A real Gitea on loopback: a forge that we did not write."""

import json
import os
import re
import shutil
import signal
import socket
import subprocess
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.request import ProxyHandler, Request, build_opener

_NOBODY = 65534
_SETTINGS = """\
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = {port}
ROOT_URL = http://127.0.0.1:{port}/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = MEMORY
[security]
INSTALL_LOCK = true
PASSWORD_HASH_ALGO = pbkdf2
[oauth2]
ENABLED = false
[indexer]
ISSUE_INDEXER_TYPE = db
[cron.update_checker]
ENABLED = false
[log]
LEVEL = Warn
"""


@dataclass
class Gitea:
    url: str
    token: str

    def env(self):
        return {"GITHUB_SERVER_URL": self.url, "GITHUB_API_URL": f"{self.url}/api/v1", "GH_TOKEN": self.token}

    def api(self, method, path, **body):
        headers = {"Authorization": f"token {self.token}", "Content-Type": "application/json"}
        data = json.dumps(body).encode() if body else None
        request = Request(f"{self.url}/api/v1{path}", data, headers, method=method)
        with build_opener(ProxyHandler({})).open(request, timeout=60) as reply:
            return json.load(reply)


@contextmanager
def running_gitea():
    """It has one user, `o`."""
    with TemporaryDirectory(prefix="gitea-") as folder:  # pytest's own folders are closed to other users
        yield from _serve(Path(folder))


def _serve(folder):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    (folder / "app.ini").write_text(_SETTINGS.format(port=port))
    program = shutil.copy(shutil.which("gitea"), folder)  # where an ordinary user can reach it
    gitea = [program, "--work-path", folder, "--config", folder / "app.ini"]
    env = {"PATH": os.environ["PATH"], "HOME": folder, "USER": "nobody"}
    options = {"env": env, "cwd": folder, "stdin": subprocess.DEVNULL, "text": True}
    if os.getuid() == 0:  # Gitea does not run as root
        options |= {"user": _NOBODY, "group": _NOBODY, "extra_groups": []}
        for path in (folder, folder / "app.ini"):
            os.chown(path, _NOBODY, _NOBODY)
    server = subprocess.Popen([*gitea, "web"], start_new_session=True, **options)
    try:
        forge, deadline = Gitea(f"http://127.0.0.1:{port}", ""), time.monotonic() + 120
        while not _answers(forge):
            assert server.poll() is None and time.monotonic() < deadline, "Gitea did not start"
            time.sleep(0.1)
        user = "--username o --password test-password --email o@example.invalid --must-change-password=false"
        add = ["admin", "user", "create", *user.split(), "--access-token", "--access-token-scopes", "all"]
        forge.token = re.search(r"\b[0-9a-f]{40}\b", subprocess.check_output([*gitea, *add], **options))[0]
        yield forge
    finally:
        with suppress(ProcessLookupError):
            os.killpg(server.pid, signal.SIGKILL)
        server.wait()


def _answers(forge):
    with suppress(OSError):
        return forge.api("GET", "/version")
    return False
