"""Bare clones in the cache, for repositories other than the one that a command runs in."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from autopr_core.errors.git import GitFailed
from autopr_core.errors.issues import CloneFailed
from autopr_core.errors.system import UnwritableFile
from autopr_core.github.repository import Repository, Route, parse_remote
from autopr_shell.failure import Failed
from autopr_shell.files import cache_dir
from autopr_shell.git import Git
from autopr_shell.github.remote import Remote
from autopr_shell.permissions import make_private_directory, restrict_to_owner
from autopr_shell.progress import Progress, Report
from autopr_shell.scratch import scratch_folder

CLONE_TIMEOUT = 1_800.0


def cached_clone(repository: Repository, report: Report) -> Git:
    """Up to date if the server can be reached. Its HEAD is the default branch."""
    site = re.sub(r"[^\w.]+", "-", repository.server_url.partition("://")[2])
    folder = (cache_dir() / "clones" / site / f"{repository.name.lower()}.git").absolute()
    if not folder.exists():
        report(Progress("clone", f"Cloning {repository.url}"))
        _clone(repository, folder)
        return Git(folder)
    try:
        _transport(repository, folder).run(
            "fetch", "--quiet", "--prune", "origin", "+refs/heads/*:refs/heads/*"
        )
    except Failed as failed:
        cause = failed.problem.headline
        report(Progress("clone", f"Using the copy in {folder}, which may be old. {cause}", warning=True))
    return Git(folder)


def fetch_commits(git: Git, commits: Sequence[str]) -> None:
    """Those that no branch leads to any more. A clone that is not ours is left as it is."""
    is_ours = git.directory.is_relative_to((cache_dir() / "clones").absolute())
    if repository := is_ours and parse_remote(git.remotes().urls.get("origin", "")):
        for commit in (commit for commit in commits if not git.commit(commit)):
            with suppress(Failed):  # whoever asks for the commit will say that it is missing
                _transport(repository, git.directory).run(
                    "fetch", "--quiet", "origin", f"{commit}:refs/kept/{commit}"
                )


def _clone(repository: Repository, folder: Path) -> None:
    """Under another name first, so that a folder which exists is whole."""
    try:
        make_private_directory(folder.parent)
        with scratch_folder(folder.parent) as scratch:
            git = _transport(repository, scratch)
            git.run("clone", "--quiet", "--bare", "--origin=origin", "--", f"{repository.url}.git", "clone")
            restrict_to_owner(scratch / "clone")
            (scratch / "clone").rename(folder)
    except OSError as error:
        if not folder.exists():  # else another run was first
            raise Failed(UnwritableFile(str(folder), str(error.strerror))) from error
    except Failed as failed:
        if isinstance(failed.problem, GitFailed):
            raise Failed(CloneFailed(repository.url, failed.problem.output)) from failed
        raise


def _transport(repository: Repository, folder: Path) -> Git:
    remote = Remote.target(Git(folder), Route(repository, repository, "origin", "origin"))
    return replace(remote.git, timeout=CLONE_TIMEOUT)
