"""Keeps stored runs inaccessible to other users: they hold source code, issue text and command output."""

import os
import stat
from contextlib import suppress
from pathlib import Path

PRIVATE_FILE_MODE = 0o600
PRIVATE_DIRECTORY_MODE = 0o700
_GROUP_AND_OTHER_BITS = 0o077
_CACHE_ENTRIES = (
    "answers",
    "clones",
    "dispatched",
    "github-writes.json",
    "index",
    "issues",
    "proposals",
    "runs",
)


def make_private_directory(directory: Path) -> None:
    """Create `directory` and its missing parents with mode 700. Existing directories keep their mode."""
    try:
        directory.mkdir(PRIVATE_DIRECTORY_MODE, exist_ok=True)
    except FileNotFoundError:
        if directory.parent == directory:
            raise
        make_private_directory(directory.parent)
        directory.mkdir(PRIVATE_DIRECTORY_MODE, exist_ok=True)


def restrict_to_owner(path: Path) -> None:
    """Remove the group and other permissions of `path`, if it exists and its mode can be changed."""
    with suppress(OSError):
        mode = stat.S_IMODE(path.stat().st_mode)
        if mode & _GROUP_AND_OTHER_BITS:
            path.chmod(mode & ~_GROUP_AND_OTHER_BITS)


def restrict_cache(directory: Path) -> None:
    """Make an existing cache private. A `directory` that also holds other files keeps its own mode."""
    try:
        names = set(os.listdir(directory))  # noqa: PTH208 (only the names are needed)
        is_shared = bool(directory.stat().st_mode & stat.S_ISVTX)
    except OSError:
        return
    for name in names.intersection(_CACHE_ENTRIES):
        restrict_to_owner(directory / name)
    if names.issubset(_CACHE_ENTRIES) and not is_shared:
        restrict_to_owner(directory)
