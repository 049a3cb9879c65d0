"""Reads a branch from git objects alone, with a fixed number of git processes."""

import re
from collections.abc import Sequence
from dataclasses import replace

from autopr_core.changes.branch import Branch, Refs, Revision
from autopr_core.changes.diff import split_patch
from autopr_core.changes.files import (
    ATTRIBUTES,
    HEADER_PATTERN,
    MAX_BYTES_READ,
    FileChange,
    affordable,
    apply_markings,
    parse_changes,
    with_sizes,
)
from autopr_core.commits.history import Commit
from autopr_core.errors.git import BranchTooLarge, MessagesTooLarge, UnknownRevision, UnrelatedHistories
from autopr_core.secrets import redact
from autopr_shell.credentials import known_secrets
from autopr_shell.failure import Failed
from autopr_shell.git import Git

MAX_COMMITS = 20_000
MAX_LOG_BYTES = 10_000_000
_MOST_COMMITS_WEIGHED = 100  # diffing each commit only helps to choose the title, and is slow for many
_MOST_FILES_OPENED = 200
_HABIT_SAMPLE = 30
_DIFF_TREE = ("diff-tree", "-r", "-M", "--no-ext-diff", "--no-textconv", "--ignore-submodules=none")
_LIST = (*_DIFF_TREE, "-z", "--raw", "--numstat")


def read_refs(git: Git, remotes: Sequence[str]) -> Refs:
    listing = git.run(
        "for-each-ref", "--format=%(refname) %(objectname) %(symref)", "refs/heads", "refs/remotes"
    )
    rows = [line.split(" ") for line in listing.split("\n") if line]
    return Refs(
        {ref: sha for ref, sha, _ in rows}, {ref: link for ref, _, link in rows if link}, tuple(remotes)
    )


def resolve(git: Git, refs: Refs, name: str, *, prefer_remote: bool = False) -> Revision:
    if name in ("HEAD", "@"):
        name = git.ask("symbolic-ref", "--quiet", "HEAD") or "HEAD^0"
    if found := refs.find(name, prefer_remote=prefer_remote):
        return found
    if sha := git.commit(name):
        return Revision(sha)
    raise Failed(UnknownRevision(name))


def is_shallow(git: Git) -> bool:
    return git.ask("rev-parse", "--is-shallow-repository") == "true"


def read_branch(git: Git, base: Revision, head: Revision) -> Branch:
    if not (merge_base := git.ask("merge-base", base.sha, head.sha)):
        raise Failed(UnrelatedHistories(str(base), str(head)))
    commits = read_commits(git, base.sha, head.sha)
    files = read_files(git, merge_base, head.sha)
    if 1 < len(commits) <= _MOST_COMMITS_WEIGHED and sum(file.size for file in files) <= MAX_BYTES_READ:
        own = parse_changes(
            _bounded(git).run(*_LIST, "--stdin", stdin="".join(f"{c.sha}\n" for c in commits))
        )
        commits = [replace(commit, files=tuple(own.get(commit.sha, ()))) for commit in commits]
    return Branch(base, head, merge_base, tuple(commits), files)


def read_commits(git: Git, base: str, head: str) -> list[Commit]:
    if len(commits := _log(git, "%B", MAX_COMMITS + 1, "--topo-order", head, f"^{base}")) > MAX_COMMITS:
        raise Failed(BranchTooLarge(MAX_COMMITS))
    return commits[::-1]


def recent_subjects(git: Git, base: Revision) -> list[str]:
    """By date, since to sort them any other way git would walk the whole history."""
    return [commit.text.rstrip() for commit in _log(git, "%<(1000,trunc)%s", _HABIT_SAMPLE, base.sha)]


def read_files(git: Git, old: str, new: str) -> tuple[FileChange, ...]:
    if not (files := parse_changes(_bounded(git).run(*_LIST, old, new))[""]):
        return ()
    blobs = "".join(f"{blob}\n" for file in files for blob in file.blobs)
    files = with_sizes(files, git.run("cat-file", "--batch-check", "--buffer", stdin=blobs))
    attributes = git.run(
        "check-attr", "-z", "--stdin", *ATTRIBUTES, stdin="".join(f"{f.path}\0" for f in files)
    )
    largest = affordable(sorted(files, key=lambda file: -file.churn)[:_MOST_FILES_OPENED])
    grep = ("grep", "-z", "-n", "-o", "-I", "-E", "--no-color", "--no-column", "--no-recurse-submodules")
    paths = [_literal(file.path) for file in largest]
    headers = git.ask(*grep, "-e", HEADER_PATTERN, new, "--", *paths) if paths else ""
    return apply_markings(files, attributes, f"{headers}\n")


def read_patches(git: Git, old: str, new: str, files: Sequence[FileChange], most: int) -> dict[str, str]:
    """The hunks of each of `files`, in their order, to somewhat more than `most` characters each."""
    if not files:
        return {}
    span = (
        old,
        new,
        "--",
        *(_literal(path) for file in files for path in (file.path, file.old_path) if path),
    )
    names = _bounded(git).run(*_DIFF_TREE, "-z", "--name-only", *span).split("\0")[:-1]
    hunks = split_patch(_bounded(git).run_bytes(*_DIFF_TREE, "--patch", *span), most)
    found = dict(zip(names, hunks, strict=True))
    return {file.path: found[file.path] for file in files if found.get(file.path)}


def _log(git: Git, field: str, limit: int, *selection: str) -> list[Commit]:
    options = ("--no-merges", "--encoding=UTF-8", f"--max-count={limit}")
    with git.stream("rev-list", *options, f"--format=%x00{field}%x00", *selection, "--") as stream:
        if len(output := stream.read(MAX_LOG_BYTES + 1)) > MAX_LOG_BYTES:
            raise Failed(MessagesTooLarge(MAX_LOG_BYTES // 1_000_000))
    log = redact(output.decode(errors="surrogateescape"), known_secrets())
    return [Commit(sha, text) for sha, text in re.findall(r"commit (\w+)\n\0([^\0]*)\0", log)]


def _literal(path: str) -> str:
    return f":(literal){path}"


def _bounded(git: Git) -> Git:
    """git counts a larger file as binary, and so does not load it. Comparing takes it 40 bytes a line."""
    return git.configured(("core.bigFileThreshold", "8m"))
