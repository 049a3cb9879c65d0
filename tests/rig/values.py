"""Core values for tests that need no repository."""

from autopr_core.changes.branch import Branch, Revision
from autopr_core.changes.files import FileChange
from autopr_core.commits.history import Commit
from autopr_core.describe.body import write_body
from autopr_core.describe.description import describe


def branch_of(*messages, files=("app.py",), name="ai/work"):
    commits = [
        m if isinstance(m, Commit) else Commit(f"{n:07x}" + "0" * 33, m) for n, m in enumerate(messages, 1)
    ]
    changes = tuple(FileChange(path, added=1) for path in files)
    return Branch(Revision("b" * 40, "main"), Revision("c" * 40, name), "b" * 40, tuple(commits), changes)


def body_of(*messages, template=None, answer=None, **branch):
    return write_body(describe(branch_of(*messages, **branch), answer), template).unwrap()
