"""Finds the folders of this machine that a project's tools need."""

import os
import re
import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path

from autopr_core.errors.sandbox import BadMount
from autopr_core.testing import visibility
from autopr_core.testing.visibility import contains, installation, is_too_wide, outermost
from autopr_shell.failure import Failed


def toolchain(project: Path, command: str) -> list[str]:
    """`command` is the user's own test command, which may name its program by a full path."""
    home = str(Path.home())
    folders = [*visibility.SYSTEM, *map(str, Path("/etc").glob("java*"))]
    folders += [f"{home}/{name}" for name in visibility.HOME_TOOLS + visibility.HOME_CACHES]
    folders += [os.environ.get(name, "") for name in visibility.TOOL_VARIABLES]
    for programs in _program_folders(project, command):
        if programs.is_absolute() and os.access(programs, os.X_OK) and os.access(programs.parent, os.R_OK):
            beside = [entry.name for entry in programs.parent.iterdir()]
            folders.append(installation(str(programs), beside, home, str(project)))
    return outermost(
        folder
        for folder in folders
        if folder.startswith("/")
        and os.access(folder, os.R_OK)
        and not (contains(str(project), folder) or (contains(folder, str(project)) and folder != "/usr"))
        and not is_too_wide(os.path.realpath(folder), home)
    )


def checked_mounts(mounts: Sequence[str]) -> list[str]:
    folders = [Path(mount).expanduser() for mount in mounts]
    for folder in folders:
        if not (folder.is_absolute() and folder.exists()):
            raise Failed(BadMount(str(folder), "it is not the full path of something that exists"))
        if contains(str(folder.resolve()), str(Path.home().resolve())):
            raise Failed(BadMount(str(folder), "it holds the whole home folder"))
    return [os.path.normpath(folder) for folder in folders]


def lend_caches(private_home: Path, names: Sequence[str]) -> None:
    """By links, because a mount point in a writable folder could be swapped for a link between runs."""
    for name in names:
        if os.access(Path.home() / name, os.R_OK):
            (private_home / name).parent.mkdir(parents=True, exist_ok=True)
            (private_home / name).symlink_to(Path.home() / name)


def _program_folders(project: Path, command: str) -> Iterator[Path]:
    yield from (Path(os.path.normpath(entry)) for entry in os.get_exec_path())
    named = [Path(word) for word in re.findall(r"(?<![^\s'\"])/[^\s'\";&|]+", command) if shutil.which(word)]
    yield from (program.parent for program in named)
    programs = named + [Path(found) for name in visibility.PROGRAMS if (found := shutil.which(name))]
    environments = [project / name for name in visibility.VIRTUAL_ENVIRONMENTS]
    environments += [program.resolve().parent.parent for program in programs]  # pipx and `uv tool`
    # An environment's link decides what is mounted, so it counts only if it leads to a Python.
    pythons = [path / "bin/python" for path in environments if os.access(path / "bin/python", os.X_OK)]
    for program in programs + [
        path for path in pythons if path.resolve().name.startswith(("python", "pypy"))
    ]:
        yield program.resolve().parent
        if program.is_symlink() and (step := program.readlink()).is_absolute():
            yield step.parent.resolve() if ".." in step.parts else step.parent
