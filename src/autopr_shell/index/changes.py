"""The commits that led to a commit. Nothing later than it is read."""

from collections.abc import Mapping, Sequence

from autopr_core.locate.documents import Change, summarise_change
from autopr_shell.failure import Failed
from autopr_shell.git import Git
from autopr_shell.index.store import Store
from autopr_shell.progress import Progress

MAX_COMMITS = 6_000


def read_changes(git: Git, commit: str, store: Store) -> list[Change]:
    """Newest first. History only sharpens a ranking, so a clone that lacks it gives what it has."""
    # One parent: neither a merge, nor the edge of a shallow clone, which seems to add every file.
    options = ("--min-parents=1", "--max-parents=1", f"--max-count={MAX_COMMITS}")
    try:
        commits = git.run("rev-list", *options, commit, "--").split()
        rows = store.get("history", commits, lambda missing: _summarise(git, missing))
    except Failed as failed:
        cause = failed.problem.headline
        store.report(Progress("locate", f"Ranking without history. {cause}", warning=True))
        return []
    return [Change._make(row) for row in rows.values()]


def _summarise(git: Git, commits: Sequence[str]) -> Mapping[str, object]:
    options = ("-r", "-z", "--name-only", "--no-renames", "--always", "--encoding=UTF-8")
    output = git.run(
        "diff-tree", "--stdin", *options, "--format=%x00%H %B", stdin="".join(f"{c}\n" for c in commits)
    )
    rows = {}
    for record in output.strip("\0").split("\0\0"):
        header, _, paths = record.partition("\0\n")
        commit, _, message = header.partition(" ")
        rows[commit] = tuple(summarise_change(message, paths.split("\0") if paths else []))
    return rows
