"""Where this copy of autopr came from, as the installer recorded it (PEP 610)."""

import json
from importlib.metadata import distribution
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit
from urllib.request import url2pathname

from autopr_core.errors.actions import UnknownAction, UnpushedAction
from autopr_core.github.repository import GITHUB_COM, parse_remote
from autopr_shell.failure import Failed
from autopr_shell.git import Git


def source_clone() -> Path | None:
    url = urlsplit(_origin().get("url", ""))
    folder = Path(url2pathname(url.path))
    return folder if url.scheme == "file" and (folder / "action.yml").is_file() else None


def installed_action() -> str:
    """OWNER/REPO@SHA. Fails when that cannot be known: a guessed owner would run a stranger's code."""
    origin = _origin()
    url, sha = origin.get("url", ""), origin.get("vcs_info", {}).get("commit_id")
    elsewhere = "it was installed from a URL that is not on github.com"
    if git := Git(clone) if (clone := source_clone()) and (clone / ".git").exists() else None:
        url, sha = git.remotes().urls.get("origin", ""), sha or git.commit("HEAD")
        fault = "whose origin is not on github.com" if url else "which has no remote named origin"
        elsewhere = f"it was installed from {clone}, {fault}"
    if not sha:
        raise Failed(UnknownAction("it was installed from files that name no commit, such as a wheel", "SHA"))
    if not (repository := parse_remote(url)) or repository.server_url != GITHUB_COM:
        raise Failed(UnknownAction(elsewhere, sha))
    action = f"{repository.name}@{sha}"
    if git and not git.run("for-each-ref", "--contains", sha, "refs/remotes/origin"):
        raise Failed(UnpushedAction(str(clone), action))
    return action


def _origin() -> dict[str, Any]:
    return dict(json.loads(distribution("autopr").read_text("direct_url.json") or "{}"))
