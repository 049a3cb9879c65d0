"""Builds a `Change` from edits and from what the base says about the edited files."""

import posixpath
import re
from collections.abc import Collection

from autopr_core.testing.change import Change
from autopr_core.testing.roles import FileRole, classify_path, is_code
from autopr_core.testing.values import Edits
from autopr_shell.sandbox.workspace import Workspace

_DATA_SUFFIXES = (".json", ".jsonl", ".yaml", ".yml", ".xml", ".csv", ".tsv", ".txt", ".out")


def read_change(workspace: Workspace, edits: Edits, test_command: str) -> Change:
    originals = workspace.read_originals(edits)
    commands = test_command
    if re.search(r"\b(make|npm|yarn|pnpm)\b", test_command):
        scripts = workspace.read_originals(["Makefile", "package.json"])
        commands += "\n" + b"\n".join(scripts.values()).decode(errors="replace")
    return Change(edits, originals, commands, _find_test_data(workspace, originals))


def _find_test_data(workspace: Workspace, edited_paths: Collection[str]) -> frozenset[str]:
    """Return the edited data files that hold expectations: code changes too, and only tests name them."""
    if not any(is_code(path) and classify_path(path) is FileRole.SOURCE for path in edited_paths):
        return frozenset()
    paths = set()
    for path in edited_paths:
        if path.endswith(_DATA_SUFFIXES):
            users = workspace.find_files_containing([posixpath.basename(path)])
            if {classify_path(user) for user in users if is_code(user)} == {FileRole.TEST}:
                paths.add(path)
    return frozenset(paths)
