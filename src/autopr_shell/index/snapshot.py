"""One commit, indexed."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from autopr_core.errors.git import UnknownRevision
from autopr_core.errors.locate import NoCommits
from autopr_core.locate.documents import Change, Document
from autopr_shell.failure import Failed
from autopr_shell.git import Git
from autopr_shell.index.changes import read_changes
from autopr_shell.index.store import Store
from autopr_shell.index.tree import read_documents
from autopr_shell.progress import Report


@dataclass(frozen=True)
class Snapshot:
    git: Git
    store: Store
    commit: str
    documents: list[Document]
    changes: list[Change]


def open_snapshot(git: Git, revision: str, report: Report) -> Snapshot:
    # A partial clone would download each object that it lacks, one at a time.
    git = git.configured(*((f"protocol{name}.allow", "never") for name in ("", ".file", ".https", ".ssh")))
    if not (commit := git.commit(revision)):
        raise Failed(NoCommits() if revision == "HEAD" else UnknownRevision(revision))
    store = Store.of(git, report)
    with ThreadPoolExecutor() as pool:  # history is mostly git's work, and files are mostly Python's
        changes = pool.submit(read_changes, git, commit, store)
        return Snapshot(git, store, commit, read_documents(git, commit, store), changes.result())
