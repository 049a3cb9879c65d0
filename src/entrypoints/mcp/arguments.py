"""Arguments come from a model, which a stranger's text can steer, so they reach less than a user's do."""

import os
from pathlib import Path

from autopr_core.errors.mcp import FolderAsRepository, NoFolder, NotAnIssueHere
from autopr_core.live_pr.record import digest
from autopr_core.text import printable, shorten
from autopr_shell.failure import Failed
from autopr_shell.files import cache_dir, repository_file, write_text
from autopr_shell.git import Git
from autopr_shell.subjects import issue_name


def directory_of(folder: str | None) -> Path:
    """The top of a work tree, which the user checked out.

    A bare repository could be a stranger's: one in our cache, or one that is committed inside a project.
    """
    if not folder:
        return Path.cwd()
    path = Path(os.path.expanduser(folder))  # noqa: PTH111 (pathlib raises for an unknown user)
    if path.is_absolute() and os.path.isdir(path):  # noqa: PTH112 (and for a name that is too long)
        for top in (path.resolve(), *path.resolve().parents):
            if (top / ".git").exists():
                return top
    raise Failed(NoFolder(shorten(folder, 200)))


def checked_repository(repository: str, directory: Path) -> str:
    """A folder must come through `directory_of`."""
    if os.path.isdir(directory / repository):  # noqa: PTH112
        raise Failed(FolderAsRepository(shorten(repository, 200)))
    return repository


def checked_issue(issue: str, directory: Path) -> str:
    """As the flows take it. Only a file that git tracks may be read."""
    if issue_name(issue):
        return issue
    if "\n" in (text := printable(issue).strip()):
        saved = cache_dir().absolute() / "issues" / f"{digest(text)}.txt"
        write_text(saved, text)
        return str(saved)
    git = Git.open(directory)
    tracked = {git.directory / name for name in git.run("ls-files", "-z").split("\0") if name}
    named = Path(os.path.normpath(git.directory / issue))
    if named in tracked and (file := repository_file(git.directory, issue)) in tracked:  # it may be a link
        return str(file)
    raise Failed(NotAnIssueHere(shorten(issue, 200)))  # the same whether or not such a file exists
