"""Builds trees, patches and commits beside a repository, leaving its index and work tree alone."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from autopr_core.errors.git import GitFailed
from autopr_core.errors.proposal import BadProposal
from autopr_core.solving.policy import PATCH_FILE, Touched, parse_touched
from autopr_shell.failure import Failed
from autopr_shell.git import Git
from autopr_shell.scratch import scratch_folder

_LARGEST_ALLOCATION = "100m"  # a binary hunk of a few kilobytes can unpack to gigabytes


@contextmanager
def staging(git: Git, *, keep_objects: bool = False) -> Iterator[Git]:
    """What is pushed must be kept, because git then points a remote-tracking ref at it."""
    objects = git.path("objects")
    with scratch_folder() as folder:
        Path(folder, "objects", "info").mkdir(parents=True)
        Path(folder, "objects", "info", "alternates").write_bytes(bytes(objects))
        env = [("GIT_INDEX_FILE", f"{folder}/index")]
        env += [] if keep_objects else [("GIT_OBJECT_DIRECTORY", f"{folder}/objects")]
        quiet = [("core.hooksPath", os.devnull), ("core.splitIndex", "false")]
        yield replace(git.configured(*quiet, ("core.sparseCheckout", "false")), env=tuple(env))


def patch_between(git: Git, base: str, tree: str) -> bytes:
    return git.run_bytes("diff-tree", "-r", "-M", "--binary", "--no-ext-diff", "--no-textconv", base, tree)


def touched(git: Git, old: str, new: str) -> list[Touched]:
    return parse_touched(
        git.run("diff-tree", "-r", "-z", "--raw", "--no-renames", "--ignore-submodules=none", old, new)
    )


def apply_patch(git: Git, base: str, patch: bytes) -> str:
    """The tree that results."""
    git.run("read-tree", base)
    careful = git.configured(("core.protectHFS", "true"), ("core.protectNTFS", "true"))
    careful = replace(careful, env=(*git.env, ("GIT_ALLOC_LIMIT", _LARGEST_ALLOCATION)))
    try:
        careful.run_bytes("apply", "--cached", "--whitespace=nowarn", "--no-ignore-whitespace", stdin=patch)
    except Failed as failed:
        if isinstance(failed.problem, GitFailed):
            raise Failed(BadProposal(PATCH_FILE, f"it does not apply ({failed.problem.output})")) from failed
        raise
    return git.run("write-tree").strip()
