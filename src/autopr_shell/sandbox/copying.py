"""Copies directories, and reads and removes what is in the copy without following links."""

import os
import shutil
import stat
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import product
from pathlib import Path

from autopr_core.errors.sandbox import CopyFailed
from autopr_core.testing.visibility import VIRTUAL_ENVIRONMENTS
from autopr_core.text import one_line, shorten
from autopr_shell.failure import Failed
from autopr_shell.sandbox.process import run_bounded

_TIMEOUT = 600.0
_LARGEST_READ = 64 << 20
_NAMING_THE_PROJECT = [
    "bin/*",
    *(f"lib/*/site-packages/*{end}" for end in (".pth", "editable*.py", ".egg-link")),
]


def copy_paths(paths: Iterable[str], source_root: Path, target_root: Path) -> None:
    """Copy the relative `paths`, recursively and with their metadata, from `source_root` to `target_root`."""
    sources_by_target = defaultdict(list)
    for path in paths:
        sources_by_target[(target_root / path).parent].append(source_root / path)
    for target_directory, sources in sources_by_target.items():
        target_directory.mkdir(parents=True, exist_ok=True)
        _copy_entries(sources, target_directory)


def _copy_entries(sources: Sequence[Path], target_directory: Path) -> None:
    flags = ["--reflink=auto", "--no-preserve=ownership"] if sys.platform == "linux" else []
    ran = run_bounded(["cp", "-a", *flags, *map(str, sources), str(target_directory)], _variables(), _TIMEOUT)
    # What the user cannot read, such as a container's volume, their tests cannot need.
    faults = [line for line in ran.output.splitlines() if not line.endswith("Permission denied")]
    if ran.timed_out or (ran.exit_code and faults):
        raise Failed(CopyFailed(shorten(one_line(" ".join(faults)), 300) or "cp timed out."))


def relocate_environments(source: Path, copy: Path) -> None:
    """Where the copy cannot stand at the original path, its Python environment must stop naming that path."""
    for name, pattern in product(VIRTUAL_ENVIRONMENTS, _NAMING_THE_PROJECT):
        for path in copy.glob(f"{name}/{pattern}"):
            content = read(path)
            if content and bytes(source) in content and b"\0" not in content:
                path.write_bytes(content.replace(bytes(source), bytes(copy)))


def is_direct(path: Path) -> bool:
    """Whether no link leads to it. The copy's own path has none."""
    return os.path.realpath(path.parent) == str(path.parent)


def status(path: Path | str) -> os.stat_result | None:
    try:
        return os.lstat(path)
    except OSError:
        return None


def is_folder(path: Path) -> bool:
    return bool((found := status(path)) and stat.S_ISDIR(found.st_mode))


def read(path: Path) -> bytes | None:
    return read_plain(path, found) if (found := status(path)) and is_direct(path) else None


def read_plain(path: Path | str, found: os.stat_result) -> bytes | None:
    """For a path that no link leads to."""
    if stat.S_ISREG(found.st_mode) and found.st_size <= _LARGEST_READ:
        with suppress(OSError), open(path, "rb", buffering=0) as file:  # noqa: PTH123
            return file.read()
    return None


def make_folder(path: Path | str) -> None:
    if not _unlock(path):
        remove(path := Path(path))
        path.mkdir()


def remove(path: Path) -> None:
    if not is_folder(path):
        path.unlink(missing_ok=True)
        return
    try:
        shutil.rmtree(path)
    except (OSError, RecursionError):  # read-only, like Go's module cache, or nested too deep
        run_bounded(["chmod", "-R", "u+rwx", str(path)], _variables(), _TIMEOUT)
        remove_quickly(path)


def remove_quickly(folder: Path) -> None:
    """What it can, and without holding up other threads. Like chmod, rm follows no link inside."""
    run_bounded(["rm", "-rf", str(folder)], _variables(), _TIMEOUT)


def junit_files(copy: Path) -> list[Path]:
    """Maven and Gradle cannot be told where to write theirs."""
    return sorted(
        Path(folder, name)
        for folder, _, files in walk_unlocking(copy)
        if not {"surefire-reports", "test-results"}.isdisjoint(folder.split("/")[-2:])
        for name in files
        if name.startswith("TEST-") and name.endswith(".xml")
    )


def _variables() -> dict[str, str]:
    """No locale, so that messages are in English."""
    return {"PATH": os.environ.get("PATH", os.defpath)}


def walk_unlocking(top: Path) -> Iterator[tuple[str, list[str], list[str]]]:
    """Unlocks each folder on its way."""
    _unlock(top)
    for folder, folders, files in os.walk(top):
        for name in folders:
            _unlock(f"{folder}/{name}")
        yield folder, folders, files


def _unlock(path: Path | str) -> bool:
    """False if it is no folder."""
    if not ((found := status(path)) and stat.S_ISDIR(found.st_mode)):
        return False
    if found.st_mode & stat.S_IRWXU != stat.S_IRWXU:
        Path(path).chmod(found.st_mode | stat.S_IRWXU)
    return True
