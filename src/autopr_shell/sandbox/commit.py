"""Builds the sandbox's git directory: objects reachable from the base, and no settings, hooks or remotes."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from autopr_shell.git import Git

RECENT_COMMIT_COUNT = 20
_PACK_TIMEOUT = 600.0
# Large blobs and packs are streamed, which bounds the memory.
_PACK_SETTINGS = (
    ("core.hooksPath", "/dev/null"),
    ("core.bigFileThreshold", "16m"),
    ("core.packedGitLimit", "128m"),
    ("core.packedGitWindowSize", "16m"),
)


def write_git_folder(git: Git, commit: str, git_directory: Path) -> None:
    """Create `git_directory` with all ancestors of `commit`, their tags, and the recent ones' files."""
    git_directory.mkdir()
    object_format = git.run("rev-parse", "--show-object-format").strip()
    formats = Git(git_directory, (("core.hooksPath", "/dev/null"), ("init.defaultRefFormat", "files")))
    formats.run("init", "--bare", "--template=", f"--object-format={object_format}", str(git_directory))
    (git_directory / "HEAD").write_text(f"{commit}\n")
    # Builds take their version from `git describe`.
    tags = git.run_bytes(
        "for-each-ref", f"--merged={commit}", "--format=%(objectname) %(refname)", "refs/tags"
    )
    (git_directory / "packed-refs").write_bytes(tags)
    shallow_file = git.path("shallow")
    if shallow_file.exists():
        shutil.copy(shallow_file, git_directory)
    with _borrow_objects(git, git_directory) as private:
        commits = private.run_bytes("rev-list", "HEAD")
        recent_objects = _list_objects(private, f"--max-count={RECENT_COMMIT_COUNT}")
        tag_objects = b"".join(line.split()[0] + b"\n" for line in tags.splitlines())
        _write_pack(private, commits + tag_objects + recent_objects)
        private.run("read-tree", commit)
        private.run("config", "core.bare", "false")


def add_file_history(git: Git, git_directory: Path) -> None:
    """Add the files of all ancestors to `git_directory`, for `git blame`. A large history takes seconds."""
    with _borrow_objects(git, git_directory) as private:
        _write_pack(private, _list_objects(private))


@contextmanager
def _borrow_objects(git: Git, git_directory: Path) -> Iterator[Git]:
    """Yield a client for `git_directory` that can read the objects of `git` until the context exits."""
    alternates = git_directory / "objects/info/alternates"
    alternates.write_bytes(bytes(git.path("objects")))
    try:
        yield Git(git_directory, _PACK_SETTINGS, _PACK_TIMEOUT, (("GIT_DIR", str(git_directory)),))
    finally:
        alternates.unlink()


def _list_objects(private: Git, *limits: str) -> bytes:
    """List the objects that are reachable from HEAD. A partial clone lacks some of them."""
    return private.run_bytes(
        "rev-list", "--objects", "--no-object-names", "--missing=allow-any", *limits, "HEAD"
    )


def _write_pack(private: Git, object_ids: bytes) -> None:
    prefix = str(private.directory / "objects/pack/pack")
    private.run_bytes("pack-objects", "--quiet", "--window=0", "--compression=1", prefix, stdin=object_ids)
