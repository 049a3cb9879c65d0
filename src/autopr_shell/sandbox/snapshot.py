"""Saves the parts of the sandbox that git cannot restore, so that a command's writes can be discarded."""

from collections.abc import Iterable
from pathlib import Path

from autopr_shell.sandbox import copying


class StateSnapshot:
    """A backup of `paths`, which are relative to `root`, in `backup_directory`."""

    def __init__(self, root: Path, paths: Iterable[str], backup_directory: Path) -> None:
        self._root = root
        self._backup_directory = backup_directory
        self._paths = [path for path in paths if copying.status(root / path)]
        copying.copy_paths(self._paths, root, backup_directory)

    def restore(self) -> None:
        """Move the backup into place. A parent that a command replaced with a link becomes a directory."""
        for path in self._paths:
            for parent in reversed(Path(path).parents):
                copying.make_folder(self._root / parent)
            copying.remove(self._root / path)
            (self._backup_directory / path).rename(self._root / path)
        copying.remove(self._backup_directory)
