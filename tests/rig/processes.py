"""Waits for, lists and weighs the processes that a test started."""

import time
from contextlib import suppress
from pathlib import Path


def until(check, timeout=60):
    deadline = time.monotonic() + timeout
    while not (result := check()):
        assert time.monotonic() < deadline, "it did not happen in time"
        time.sleep(0.02)
    return result


def descendants(pid):
    try:
        children = [
            int(n) for file in Path(f"/proc/{pid}/task").glob("*/children") for n in file.read_text().split()
        ]
    except OSError:  # it has just ended
        return []
    return [found for child in children for found in (child, *descendants(child))]


def command_of(pid):
    """Empty once the process has ended."""
    try:
        return Path(f"/proc/{pid}/cmdline").read_text().replace("\0", " ")
    except OSError:
        return ""


def peak_megabytes(pid, is_running):
    """The largest sum, over a process and all that run below it, of the most that each has held."""
    peak = 0
    while is_running():
        peak = max(peak, held_megabytes(pid))
        time.sleep(0.02)
    return peak


def held_megabytes(pid, parents_command=None):
    with suppress(OSError, IndexError):  # it has ended meanwhile
        folder = Path(f"/proc/{pid}")
        if (command := (folder / "cmdline").read_bytes()) != parents_command:  # else it shares that memory
            own = int((folder / "status").read_text().split("VmHWM:")[1].split()[0])
            children = " ".join(path.read_text() for path in folder.glob("task/*/children")).split()
            return own * 1024 / 1e6 + sum(held_megabytes(child, command) for child in children)
    return 0
