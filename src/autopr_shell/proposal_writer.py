"""Writes a proposal to its directory. A patch or an edit that this would destroy is backed up first."""

import json
from collections.abc import Mapping
from dataclasses import asdict, replace
from pathlib import Path

from autopr_core.errors import Problem
from autopr_core.errors.system import UnwritableFile
from autopr_core.proposal import BACKUP_DIRECTORY, BODY_FILE, FACTS_FILE, TITLE_FILE, Facts, Proposal
from autopr_core.solving.policy import PATCH_FILE
from autopr_core.user_edits import needs_backup
from autopr_shell.failure import Failed, explain
from autopr_shell.files import write_bytes
from autopr_shell.interrupts import defer_interrupts
from autopr_shell.progress import Progress, Report
from autopr_shell.proposals import (
    CONTENT_FILES,
    get_backup_path,
    is_reproducible,
    list_backup_numbers,
    read_content_files,
    read_facts,
    read_stored_proposal,
)


def save_proposal(
    directory: Path, proposal: Proposal, report: Report, *, are_edits_merged: bool = False
) -> None:
    """Replace the proposal in `directory`. With `are_edits_merged`, `proposal` has the stored text edits.

    A failed run replaces only proposal.json, so the earlier text and patch also stay in place.
    """
    with defer_interrupts():
        if proposal.facts.is_failure:
            backup = _save_failed_facts(directory, proposal.facts)
        else:
            backup = _back_up_before_replacing(directory, proposal, are_edits_merged)
            _remove_files(directory, FACTS_FILE, *CONTENT_FILES)
            _write_files(directory, _serialize_proposal(proposal))
    if backup:
        report(Progress("save", f"The earlier proposal is kept in {backup}.", warning=True))


def save_failure(directory: Path, problem: Problem, report: Report) -> None:
    facts = Facts(format_version=1, outcome="failed", reason=explain(problem))
    save_proposal(directory, Proposal(facts), report)


def save_as_backup(directory: Path, proposal: Proposal) -> Path:
    """Store `proposal` among the backups of `directory`, and return its path."""
    return get_backup_path(directory, _write_backup(directory, _serialize_proposal(proposal)))


def _back_up_before_replacing(directory: Path, new: Proposal, are_edits_merged: bool) -> Path | None:
    if is_reproducible(directory):
        return None
    stored = read_stored_proposal(directory)  # without proposal.json, any of the files may be a user's
    if stored and not needs_backup(stored, new, are_edits_merged=are_edits_merged):
        return None
    files = _read_files(directory, stored.facts if stored else None)
    return get_backup_path(directory, _write_backup(directory, files))


def _save_failed_facts(directory: Path, facts: Facts) -> Path | None:
    stored = read_stored_proposal(directory)
    if stored is None:
        _write_files(directory, {FACTS_FILE: _serialize_facts(facts)})
        return None
    number = _write_backup(directory, _read_files(directory, stored.facts))
    _write_files(directory, {FACTS_FILE: _serialize_facts(replace(facts, backup=number))})
    return get_backup_path(directory, number)


def _write_backup(directory: Path, files: Mapping[str, bytes]) -> int:
    """Return the number of a backup with `files`. An identical one is not written twice."""
    if (directory / BACKUP_DIRECTORY).is_symlink():
        raise Failed(UnwritableFile(str(directory / BACKUP_DIRECTORY), "it is a symbolic link"))
    numbers = list_backup_numbers(directory)
    for number in numbers:
        path = get_backup_path(directory, number)
        if _read_files(path, read_facts(path)) == files:
            return number
    number = max(numbers, default=0) + 1
    _write_files(get_backup_path(directory, number), files)
    return number


def _read_files(directory: Path, facts: Facts | None) -> dict[str, bytes]:
    """Return the content files in `directory`, with `facts` as proposal.json."""
    files = read_content_files(directory)
    if facts:
        files[FACTS_FILE] = _serialize_facts(facts)
    return files


def _serialize_proposal(proposal: Proposal) -> dict[str, bytes]:
    files = {}
    if proposal.facts.outcome == "proposed":
        files[TITLE_FILE] = f"{proposal.title}\n".encode()
        files[BODY_FILE] = proposal.body.encode()
    if proposal.patch:
        files[PATCH_FILE] = proposal.patch
    files[FACTS_FILE] = _serialize_facts(proposal.facts)
    return files


def _serialize_facts(facts: Facts) -> bytes:
    return (json.dumps(asdict(facts), indent=2) + "\n").encode()


def _write_files(directory: Path, files: Mapping[str, bytes]) -> None:
    """Write `files` in order. proposal.json is the last, so a directory that has it is complete."""
    for name, content in files.items():
        write_bytes(directory / name, content)


def _remove_files(directory: Path, *names: str) -> None:
    try:
        for name in names:
            (directory / name).unlink(missing_ok=True)
    except OSError as error:
        raise Failed(UnwritableFile(str(directory), str(error.strerror))) from error
