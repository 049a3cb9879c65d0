"""Records in the cache which proposal was shown last, and the last one of each issue and branch."""

import json
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path

from autopr_core.live_pr.record import digest
from autopr_core.proposal import Facts, get_proposal_id
from autopr_core.selection import DETACHED_HEAD, Pointer
from autopr_shell.caller import Caller
from autopr_shell.failure import Failed
from autopr_shell.files import read_text, write_text
from autopr_shell.git import Git
from autopr_shell.proposals import default_folder, read_facts

LATEST = "latest"


def get_branch_key(branch: str) -> str:
    """Return the name of the pointer and the default directory for `branch`."""
    return f"branch-{digest(branch)}"


def get_checked_out_branch(caller: Caller) -> str:
    with suppress(Failed):  # outside a repository
        return Git(caller.home).current_branch() or DETACHED_HEAD
    return DETACHED_HEAD


def build_pointer(directory: Path, facts: Facts, issue_key: str | None, checked_out: str | None) -> Pointer:
    reference = facts.head or facts.base
    branch = reference.branch if reference else None
    return Pointer(str(directory.resolve()), get_proposal_id(facts), issue_key, branch, checked_out)


def save_pointer(caller: Caller, name: str, pointer: Pointer) -> None:
    with suppress(Failed):  # with --out, a run does not depend on the cache
        write_text(default_folder(caller.home, f"{name}.json"), json.dumps(asdict(pointer)))


def load_pointer(caller: Caller, name: str) -> Pointer | None:
    path = default_folder(caller.home, f"{name}.json")
    with suppress(Failed, OSError, ValueError, TypeError):  # an unreadable pointer counts as missing
        if path.exists():
            return Pointer(**json.loads(read_text(path)))
        return _load_path_file(caller, name)
    return None


def _load_path_file(caller: Caller, name: str) -> Pointer:
    """Read a pointer in the format of 0.2.0, which holds only the directory."""
    directory = Path(read_text(default_folder(caller.home, f"{name}.path")))
    facts = read_facts(directory)
    if facts is None:
        return Pointer(str(directory))
    issue_key = name if facts.issue else None
    checked_out = None if facts.head else get_checked_out_branch(caller)
    return build_pointer(directory, facts, issue_key, checked_out)
