"""Judges a patch by what it does to the tree, never by what it says of itself."""

import re
from dataclasses import dataclass

from autopr_core.errors.proposal import BadProposal
from autopr_core.errors.solving import ProtectedPath
from autopr_core.solving.policy import (
    ABSENT,
    MAX_PATCH_BYTES,
    PATCH_FILE,
    Touched,
    adds_secret,
    first_protected,
    objection_to,
)
from autopr_shell.checkout import protected_paths_at
from autopr_shell.credentials import known_secrets
from autopr_shell.failure import Failed
from autopr_shell.git import Git
from autopr_shell.publishing.placement import Order
from autopr_shell.staging import apply_patch, touched


@dataclass(frozen=True)
class Patched:
    parent: str
    tree: str
    files: list[Touched]


def judge(order: Order, git: Git, parent: str, base_tip: str, policy_commit: str) -> Patched:
    """`git` is a staging area. The policy at `policy_commit` holds whatever the work tree says."""
    tree = apply_patch(git, parent, order.proposal.patch)
    files = touched(git, parent, tree)
    renamed_paths = _renamed_since(git, parent, base_tip, {file.path for file in files})
    # Each list is matched separately, so that a `!` in one cannot exempt a path from the other.
    for patterns in (order.settings.protected_paths, protected_paths_at(git, policy_commit)):
        if objection := objection_to(files, patterns):
            raise Failed(objection)
        if path := first_protected(renamed_paths, patterns):
            raise Failed(ProtectedPath(path))
    if adds_secret(*_changed_lines(git, parent, tree), known_secrets()):
        raise Failed(BadProposal(PATCH_FILE, "it adds a secret, or what has the shape of one"))
    return Patched(parent, tree, files)


def _renamed_since(git: Git, parent: str, base_tip: str, paths: set[str]) -> list[str]:
    """What the base now calls those of `paths` that it has moved. A merge would change them there."""
    if parent == base_tip or not (fork := git.ask("merge-base", parent, base_tip)):
        return []
    if not paths & {file.path for file in touched(git, fork, base_tip) if file.mode == ABSENT}:
        return []
    renames = git.run(
        "diff-tree", "-r", "-z", "-M", "-l0", "--name-status", "--diff-filter=R", fork, base_tip
    )
    return [new for old, new in re.findall(r"R\d+\0([^\0]*)\0([^\0]*)\0", renames) if old in paths]


def _changed_lines(git: Git, parent: str, tree: str) -> tuple[list[str], list[str]]:
    """Removed and added. A copy, or a compressed binary hunk, can add far more than the patch's size."""
    options = ("-r", "-M", "-U0", "--text", "--irreversible-delete", "--no-ext-diff", "--no-textconv")
    with git.stream("diff-tree", *options, parent, tree) as output:
        if len(diff := output.read(MAX_PATCH_BYTES + 1)) > MAX_PATCH_BYTES:
            raise Failed(BadProposal(PATCH_FILE, f"it unpacks to more than {MAX_PATCH_BYTES:,} bytes"))
    lines = diff.decode(errors="replace").split("\n")
    removed, added = ([line[1:] for line in lines if line.startswith(sign)] for sign in "-+")
    return removed, added
