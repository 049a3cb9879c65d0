"""Reads and writes text files, turning the system's errors into our own."""

import os
from pathlib import Path

from platformdirs import user_cache_path

from autopr_core.errors.system import UnreadableFile, UnwritableFile
from autopr_core.secrets import holds_secrets
from autopr_shell.failure import Failed
from autopr_shell.permissions import PRIVATE_FILE_MODE, make_private_directory, restrict_cache

MAX_TEXT_BYTES = 1_000_000


def cache_dir() -> Path:
    """Return the cache directory, after removing other users' access to its contents."""
    directory = Path(os.environ.get("AUTOPR_CACHE_DIR") or user_cache_path("autopr")).expanduser()
    restrict_cache(directory)
    return directory


def repository_file(root: Path, name: str) -> Path | None:
    """A file that a repository names or links to, which must not lead to the user's private files."""
    path = (root / name).resolve()
    if not path.is_file():
        return None
    if not path.is_relative_to(root) or ".git" in path.relative_to(root).parts or holds_secrets(path.name):
        raise Failed(UnreadableFile(name, "it leads out of the repository's own files"))
    return path


def read_text(path: Path, limit: int = MAX_TEXT_BYTES) -> str:
    """UTF-8, without a BOM and with plain line ends."""
    try:
        if path.stat().st_size > limit:
            raise Failed(UnreadableFile(str(path), f"it is larger than {limit:,} bytes"))
        return path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise Failed(UnreadableFile(str(path), str(error.strerror))) from error
    except UnicodeDecodeError as error:
        raise Failed(UnreadableFile(str(path), "it is not UTF-8")) from error


def write_text(path: Path, text: str, *, is_private: bool = True) -> None:
    write_bytes(path, text.encode(), is_private=is_private)


def write_bytes(path: Path, content: bytes, *, is_private: bool = True) -> None:
    """Write `path` atomically. Without `is_private`, the umask decides its mode and that of new parents."""
    partial = path.with_name(f".{path.name}.{os.urandom(4).hex()}")
    try:
        if is_private:
            make_private_directory(path.parent)
            partial.touch(PRIVATE_FILE_MODE)
        else:
            path.parent.mkdir(parents=True, exist_ok=True)
        partial.write_bytes(content)
        partial.replace(path)
    except OSError as error:
        raise Failed(UnwritableFile(str(path), str(error.strerror))) from error
