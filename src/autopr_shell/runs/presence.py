"""Tells which servers on one database are alive.

Each locks a byte of one file, at its own number. The system lets go of it however the process ends.
"""

import fcntl
import os
from pathlib import Path
from secrets import randbelow


class Presence:
    def __init__(self, folder: Path) -> None:
        self._file = os.open(folder / "servers.lock", os.O_RDWR | os.O_CREAT, 0o600)
        self.number = randbelow(1 << 62)
        fcntl.lockf(self._file, fcntl.LOCK_EX, 1, self.number)

    def is_alive(self, number: int) -> bool:
        if number == self.number:  # a process is never refused its own lock
            return True
        try:
            fcntl.lockf(self._file, fcntl.LOCK_SH | fcntl.LOCK_NB, 1, number)
        except (BlockingIOError, PermissionError):
            return True
        fcntl.lockf(self._file, fcntl.LOCK_UN, 1, number)
        return False
