"""Temporary folders that do not outlast a killed run: each is locked in use, and the next run sweeps."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

_PREFIX = "autopr-scratch-"


@contextmanager
def scratch_folder(parent: Path | None = None) -> Iterator[Path]:
    parent = (parent or Path(tempfile.gettempdir())).resolve()
    sweep(parent)
    with ExitStack() as held:
        while not _lock(folder := Path(tempfile.mkdtemp(prefix=_PREFIX, dir=parent)), held):
            pass  # another run's sweep was faster
        try:
            yield folder
        finally:
            try:
                _remove(folder)
            except KeyboardInterrupt:  # a second Ctrl-C
                _remove(folder)
                raise


def sweep(parent: Path) -> None:
    for folder in parent.glob(f"{_PREFIX}*"):
        with suppress(OSError), ExitStack() as held:
            if folder.lstat().st_uid == os.getuid() and _lock(folder, held):
                _remove(folder)


def _lock(folder: Path, held: ExitStack) -> bool:
    """The kernel lets go when the process ends, however it ends."""
    import fcntl  # Windows lacks it, and can still describe a branch

    try:
        handle = os.open(folder, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
        held.callback(os.close, handle)
        fcntl.flock(handle, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except (BlockingIOError, FileNotFoundError):
        return False
    return folder.exists()


def _remove(folder: Path) -> None:
    from autopr_shell.sandbox.copying import remove

    remove(folder)
