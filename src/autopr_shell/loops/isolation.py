"""Keeps the answers from a solver: its repository ends at the base commit, and there is no other way in."""

import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from autopr_core.errors.loops import AnswersInReach
from autopr_core.testing.visibility import contains
from autopr_shell.failure import Failed
from autopr_shell.git import Git
from autopr_shell.github.clones import CLONE_TIMEOUT
from autopr_shell.permissions import make_private_directory
from autopr_shell.sandbox.copying import remove
from autopr_shell.sandbox.toolchain import checked_mounts, toolchain
from autopr_shell.settings import Settings


@contextmanager
def ending_at(source: Git, commit: str, folder: Path) -> Iterator[Git]:
    """Yield a repository in `folder` that has no object or tag from after `commit`."""
    remove(folder)  # left by a run that was killed
    make_private_directory(folder)
    try:
        yield _fill(source, commit, folder)
    finally:
        remove(folder)


def _fill(source: Git, commit: str, folder: Path) -> Git:
    object_format = source.run("rev-parse", "--show-object-format").strip()
    git = Git(folder, (("init.defaultRefFormat", "files"),))
    git.run("init", "--bare", "--template=", "--initial-branch=main", f"--object-format={object_format}", ".")
    # Builds take their version from `git describe`.
    tags = source.run("for-each-ref", f"--merged={commit}", "--format=%(objectname) %(refname)", "refs/tags")
    refs = f"{commit} refs/heads/main\n{tags}"
    stores = {
        "GIT_OBJECT_DIRECTORY": str(folder / "objects"),  # or the pack would be put together in the source
        "GIT_ALTERNATE_OBJECT_DIRECTORIES": '"{}"'.format(str(source.path("objects")).replace('"', r"\"")),
    }
    replace(source, env=tuple(stores.items()), timeout=CLONE_TIMEOUT).run(
        *("pack-objects", "--quiet", "--revs", "--window=0", "--delta-base-offset", "--compression=1"),
        str(folder / "objects/pack/pack"),
        stdin="".join(f"{line.partition(' ')[0]}\n" for line in refs.splitlines()),
    )
    (folder / "packed-refs").write_bytes(os.fsencode(refs))
    if (shallow := source.path("shallow")).exists():
        shutil.copy(shallow, folder)
    return git


def check_out_of_reach(answers: Iterable[Path], settings: Settings, project: Path) -> None:
    mounts = toolchain(project, settings.test_command or "") + checked_mounts(settings.sandbox_mounts)
    for path in answers:
        for mount in mounts:
            if contains(os.path.realpath(mount), str(path.resolve())):
                raise Failed(AnswersInReach(str(path), mount))
