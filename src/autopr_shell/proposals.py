"""Reads a proposal and its backups from a directory."""

import json
import os
import stat
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from hashlib import sha256
from pathlib import Path

from autopr_core.errors.proposal import BadProposal, NoProposal, StrayFile
from autopr_core.live_pr.refresh import Text
from autopr_core.proposal import (
    BACKUP_DIRECTORY,
    BODY_FILE,
    FACTS_FILE,
    LARGEST_FILES,
    TITLE_FILE,
    Facts,
    Proposal,
    first_stray,
    parse_facts,
    with_text,
)
from autopr_core.solving.policy import PATCH_FILE
from autopr_core.text import unix_lines
from autopr_core.user_edits import is_generated_text
from autopr_shell.failure import Failed, require
from autopr_shell.files import cache_dir, read_text

CONTENT_FILES = (TITLE_FILE, BODY_FILE, PATCH_FILE)


def default_folder(root: Path, name: str) -> Path:
    """`name` tells one issue's proposal from another's, and from the branch's."""
    return cache_dir() / "proposals" / f"{root.name}-{sha256(bytes(root)).hexdigest()[:12]}" / name


def get_backup_path(directory: Path, number: int) -> Path:
    return directory / BACKUP_DIRECTORY / str(number)


def list_backup_numbers(directory: Path) -> list[int]:
    """Return the numbers of the backups in `directory`, the newest first."""
    names = [path.name for path in (directory / BACKUP_DIRECTORY).glob("*")]
    return sorted((int(name) for name in names if name.isdecimal()), reverse=True)


def read_facts(directory: Path) -> Facts | None:
    """Return the content of proposal.json, or None if it is missing or invalid."""
    with suppress(Failed):
        return parse_facts(read_text(_plain_file(directory, FACTS_FILE))).value_or(None)
    return None


def read_content_files(directory: Path) -> dict[str, bytes]:
    """Return the title, body and patch files that exist, by name. Links are not followed."""
    files = {}
    for name in CONTENT_FILES:
        with suppress(OSError):
            if stat.S_ISREG((directory / name).lstat().st_mode):
                files[name] = (directory / name).read_bytes()
    return files


def read_stored_proposal(directory: Path) -> Proposal | None:
    """Return the files as they are, unvalidated, with the facts of the last run that proposed them."""
    facts = read_facts(directory)
    if facts and facts.backup:
        facts = read_facts(get_backup_path(directory, facts.backup))
    if not facts or facts.outcome != "proposed":
        return None
    files = read_content_files(directory)
    text = _decode_text(files)
    return Proposal(facts, text.title, text.body, files.get(PATCH_FILE, b""))


def is_reproducible(directory: Path) -> bool:
    """Return whether `directory` has no patch and no edited text. It avoids the import of pydantic."""
    files = read_content_files(directory)
    if not files:
        return True
    if PATCH_FILE in files:
        return False
    with suppress(Failed, ValueError, LookupError, TypeError):
        generated = json.loads(read_text(directory / FACTS_FILE))["generated"]
        return is_generated_text(_decode_text(files), str(generated))
    return False


def _decode_text(files: Mapping[str, bytes]) -> Text:
    title = files.get(TITLE_FILE, b"").decode("utf-8-sig", errors="replace")
    body = files.get(BODY_FILE, b"").decode("utf-8-sig", errors="replace")
    return Text(title.strip(), unix_lines(body))


def load_proposal(folder: Path) -> Proposal:
    """As hostile data."""
    if not os.path.lexists(folder / FACTS_FILE):
        raise Failed(NoProposal(str(folder)))
    facts = require(parse_facts(read_text(_plain_file(folder, FACTS_FILE))))
    if facts.outcome != "proposed":
        return Proposal(facts)
    if stray := first_stray(path.name for path in folder.iterdir()):
        raise Failed(StrayFile(stray))
    proposal = require(
        with_text(facts, *(read_text(_plain_file(folder, name)) for name in (TITLE_FILE, BODY_FILE)))
    )
    if facts.issue:
        if not (patch := _plain_file(folder, PATCH_FILE).read_bytes()):
            raise Failed(BadProposal(PATCH_FILE, "it is empty"))
        return replace(proposal, patch=patch)
    if os.path.lexists(folder / PATCH_FILE):
        raise Failed(StrayFile(PATCH_FILE))
    return proposal


def _plain_file(folder: Path, name: str) -> Path:
    """A link could put a file of this machine's, such as a key, into the pull request."""
    if not os.path.lexists(path := folder / name):
        raise Failed(BadProposal(name, "it is missing"))
    if not stat.S_ISREG((found := path.lstat()).st_mode) or found.st_nlink > 1:
        raise Failed(BadProposal(name, "it is a link, or not a plain file"))
    if found.st_size > LARGEST_FILES[name]:
        raise Failed(BadProposal(name, f"it is over {LARGEST_FILES[name]:,} bytes"))
    return path
