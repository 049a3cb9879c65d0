"""A writable copy of the project, which commands in the sandbox see at the project's own path."""

import os
import shlex
from collections.abc import Collection, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from pathlib import Path

from autopr_core.errors.sandbox import CopyFailed
from autopr_core.testing.confinement import OUTPUT_LIMIT, TEST_OUTPUT_LIMIT, Job, Mount, variables
from autopr_core.testing.values import Edited, Edits, Ran
from autopr_core.testing.visibility import (
    HOME_CACHES,
    HOME_TOOLS,
    VIRTUAL_ENVIRONMENTS,
    contains,
    is_withheld,
)
from autopr_shell.failure import Failed
from autopr_shell.git import Git
from autopr_shell.objects import EXECUTABLE, SUBMODULE, Entry, contents, entries_of
from autopr_shell.sandbox import commit, copying
from autopr_shell.sandbox.kinds import Container, Host, Sandbox
from autopr_shell.sandbox.populate import CopyRequest, populate_copy
from autopr_shell.sandbox.snapshot import StateSnapshot
from autopr_shell.sandbox.toolchain import checked_mounts, lend_caches, toolchain
from autopr_shell.sandbox.tree import Tree
from autopr_shell.scratch import scratch_folder


@contextmanager
def open_workspace(
    git: Git,
    base: str,
    sandbox: Sandbox,
    mounts: Sequence[str] = (),
    command: str = "",
    copy_patterns: Sequence[str] = (),
) -> Iterator["Workspace"]:
    with ExitStack() as cleanup:
        with _explained():
            scratch = cleanup.enter_context(scratch_folder())
            workspace = Workspace(
                git, base, sandbox, checked_mounts(mounts), scratch, CopyRequest(copy_patterns, command)
            )
        yield workspace
        copying.remove_quickly(scratch / "copy")
        copying.remove_quickly(scratch / "backup")


class Workspace:
    def __init__(
        self, git: Git, base: str, sandbox: Sandbox, mounts: list[str], scratch: Path, request: CopyRequest
    ) -> None:
        self.sandbox = sandbox
        self._git, self._scratch = git, scratch
        self._project = git.directory.resolve()
        self._copy = scratch / "copy" / self._project.name
        self._has_run = False
        self._has_file_history = False
        self._snapshot: StateSnapshot | None = None
        on_host = isinstance(sandbox, Host)
        self.directory = str(self._copy if on_host else self._project)
        self._private = str(scratch) if on_host else "/.autopr"
        self.report_path = f"{self._private}/reports/report"

        base = git.run("rev-parse", "--verify", "--end-of-options", f"{base}^{{commit}}").strip()
        self._base = base
        self.files = _files_of(git, base)
        self._rewound: dict[str, Entry | None] = {}
        self._tree = Tree(git, self.files, self._copy)
        self._mounts = self._layout(mounts, request.command)
        self._fill(base, request)

    def set_up(self, command: str, timeout: float) -> Ran:
        """Runs with the network. What it leaves in the copy and in the home folder stays."""
        self.show({})
        ran = self._run(command, timeout, network=True)
        with _explained():
            self._tree.keep_untracked()
        return ran

    def show(self, edits: Edits) -> None:
        """Make the copy equal to the base plus `edits`, without any writes of `run_tool_call`."""
        with _explained():
            if self._snapshot:
                self._tree.remove_new_paths()
                self._snapshot.restore()
                self._snapshot = None
            self._tree.show({**self._rewound, **edits})

    def run_tool_call(self, command: str, edits: Edits, timeout: float) -> Ran:
        """Run the model's `command` on `edits`. The next `show` discards everything that it writes."""
        with _explained():
            if not self._snapshot:
                self.show({})
                self._lend_caches(network=False)
                copy_path = self._copy.relative_to(self._scratch)
                paths = [f"{copy_path}/{path}" for path in self._tree.list_persistent_paths()]
                paths += ["home", "reports"]
                self._snapshot = StateSnapshot(self._scratch, paths, self._scratch / "backup")
            if "git" in command and not self._has_file_history:
                commit.add_file_history(self._git, self._copy / ".git")
                self._has_file_history = True
            self._tree.show({**self._rewound, **edits})
        return self.run(command, timeout)

    def rewind(self, commit: str) -> Edits:
        """Makes an earlier `commit` the base, with the same set-up. Returns the edits that lead back."""
        old, new = _files_of(self._git, commit), self.files
        differing = [path for path in {**old, **new} if old.get(path) != new.get(path)]
        self._rewound = {path: old.get(path) for path in differing if path not in new or new[path].is_file}
        self.files = {path: entry for path, entry in {**new, **self._rewound}.items() if entry}
        kept = [path for path in self._rewound if path in new]
        written = zip(kept, contents(self._git, [new[path].sha for path in kept]), strict=True)
        edited = {path: Edited(content, new[path].mode == EXECUTABLE) for path, content in written}
        return {path: edited.get(path) for path in self._rewound}

    def run(self, command: str, timeout: float) -> Ran:
        return self._run(command, timeout, network=False)

    def run_reporting(self, command: str, timeout: float, *, in_tree: bool) -> tuple[Ran, list[str]]:
        """Also returns what this run wrote to `report_path` and, if `in_tree`, to JUnit files in the copy."""

        def reports() -> list[Path]:
            return [self._scratch / "reports/report", *(copying.junit_files(self._copy) if in_tree else [])]

        with _explained():
            copying.make_folder(self._scratch / "reports")
            for stale in reports():
                copying.remove(stale)
            ran = self._run(command, timeout, network=False, output_limit=TEST_OUTPUT_LIMIT)
            return ran, [text.decode(errors="replace") for text in map(copying.read, reports()) if text]

    def original(self, path: str) -> bytes:
        """The base's version, which is empty if there is none."""
        return next(contents(self._git, [self.files[path].sha])) if path in self.files else b""

    def read_originals(self, paths: Collection[str]) -> dict[str, bytes]:
        """Return the base's version of those of `paths` that it has."""
        existing = [path for path in paths if path in self.files]
        originals = contents(self._git, [self.files[path].sha for path in existing])
        return dict(zip(existing, originals, strict=True))

    def read_base_file(self, path: str) -> Edited:
        return Edited(self.original(path), self.files[path].mode == EXECUTABLE)

    def find_files_containing(self, words: Collection[str]) -> list[str]:
        """Return the committed text files that contain one of `words`."""
        if not words:
            return []
        patterns = [argument for word in sorted(words) for argument in ("-e", word)]
        options = ("-z", "-l", "-I", "-w", "-F", "--no-color", "--no-recurse-submodules")
        listing = self._git.ask("grep", *options, *patterns, self._base) or ""
        paths = [entry.partition(":")[2] for entry in listing.split("\0")]
        return [path for path in paths if path in self.files]

    def _fill(self, base: str, request: CopyRequest) -> None:
        for folder in (self._copy, self._scratch / "home", self._scratch / "reports"):
            folder.mkdir(parents=True)
        with ThreadPoolExecutor(1) as executor:
            git_directory = executor.submit(commit.write_git_folder, self._git, base, self._copy / ".git")
            if self._git.run("rev-parse", "--is-inside-work-tree").strip() == "true":
                populate_copy(self._git, self.files, self._copy, request)
            self._tree.reset()
            git_directory.result()
        if isinstance(self.sandbox, Host):
            copying.relocate_environments(self._project, self._copy)

    def _layout(self, further: list[str], command: str) -> tuple[Mount, ...]:
        tools = [] if isinstance(self.sandbox, Container) else toolchain(self._project, command)
        return (
            *(Mount(path, path) for path in tools + further if not contains(self.directory, path)),
            Mount(str(self._copy), self.directory, writable=True),
            Mount(str(self._copy / ".git"), f"{self.directory}/.git"),
            Mount(str(self._scratch / "home"), f"{self._private}/home", writable=True),
            Mount(str(self._scratch / "reports"), f"{self._private}/reports", writable=True),
        )

    def _lend_caches(self, *, network: bool) -> None:
        """Before the first command only. A setup fills caches of its own, as the user's are read-only."""
        if not self._has_run and not isinstance(self.sandbox, Container):
            lend_caches(self._scratch / "home", HOME_TOOLS if network else HOME_TOOLS + HOME_CACHES)
        self._has_run = True

    def _run(self, command: str, timeout: float, *, network: bool, output_limit: int = OUTPUT_LIMIT) -> Ran:
        self._lend_caches(network=network)
        host_tools = not isinstance(self.sandbox, Container)
        passed = variables(os.environ, f"{self._private}/home", network=network, host_tools=host_tools)
        if isinstance(self.sandbox, Host):
            passed = {
                name: value.replace(str(self._project), self.directory) for name, value in passed.items()
            }
            # An environment outside the project would import the user's files.
            passed["PYTHONPATH"] = f"{self.directory}/src:{self.directory}"
        folders = (shlex.quote(f"{self.directory}/{name}/bin") for name in reversed(VIRTUAL_ENVIRONMENTS))
        activate = "".join(f"[ -x {folder}/python ] && PATH={folder}:$PATH; " for folder in folders)
        job = Job(
            activate + command.replace("\0", ""), self.directory, self._mounts, passed, network, output_limit
        )
        try:
            return self.sandbox.run(job, timeout)
        except OSError as error:  # such as a command too long for the kernel
            return Ran(126, f"{error.strerror}\n", 0.0, timed_out=False)


def _files_of(git: Git, commit: str) -> dict[str, Entry]:
    entries = entries_of(git, commit).items()
    return {path: entry for path, entry in entries if entry.mode != SUBMODULE and not is_withheld(path)}


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise Failed(CopyFailed(str(error))) from error
