"""`generate` for the repository that a caller stands in."""

from pathlib import Path
from secrets import token_hex

from autopr_core.github.events import Event
from autopr_core.proposal import Proposal
from autopr_core.selection import Pointer
from autopr_shell.caller import Caller
from autopr_shell.flows.generate import Request, generate
from autopr_shell.git import Git
from autopr_shell.github.api import route_of
from autopr_shell.github.event import current_event
from autopr_shell.pointers import (
    LATEST,
    build_pointer,
    get_branch_key,
    get_checked_out_branch,
    load_pointer,
    save_pointer,
)
from autopr_shell.proposals import default_folder
from autopr_shell.span import checked_out_span


def describe_branch(
    caller: Caller,
    head: str | None,
    out: Path | None,
    *,
    use_model: bool,
    to_publish: bool = False,
    use_new_directory: bool = False,
) -> tuple[Proposal, Path]:
    """Stays off GitHub unless the proposal is `to_publish` at once.

    With `use_new_directory`, concurrent calls for one branch cannot replace each other's proposal.
    """
    git = Git.open(caller.directory)
    settings, event = caller.settings(git.directory), current_event()
    route = route_of(git, head or git.current_branch()) if to_publish and not settings.dry_run else None
    if head or event.name not in ("push", "pull_request"):  # only those two check out their own branch
        event = Event(default_branch=event.default_branch, branch=None if head else event.branch)
    checked_out = get_checked_out_branch(caller)
    key = get_branch_key(checked_out if head in (None, "HEAD", "@") else str(head))
    if out:
        edit_directories = [out]
    else:
        edit_directories = [_find_last_directory(caller, key)]
        out = default_folder(caller.home, f"{key}-{token_hex(4)}" if use_new_directory else key)
        edit_directories.append(out)
    save_pointer(caller, LATEST, Pointer(str(out.resolve()), checked_out_branch=checked_out))
    request = Request(
        out=out,
        event=event,
        find_span=lambda: checked_out_span(git, settings, event, route, head),
        route=route,
        use_model=use_model,
        reuse_answer=route is not None,
        edit_directories=edit_directories,
    )
    proposal = generate(git, settings, request, caller.report)
    pointer = build_pointer(out, proposal.facts, None, checked_out)
    save_pointer(caller, key, pointer)
    save_pointer(caller, LATEST, pointer)
    return proposal, out


def _find_last_directory(caller: Caller, key: str) -> Path:
    """Return the directory of the branch's last proposal. 0.2.0 used `branch` for every branch."""
    pointer = load_pointer(caller, key)
    return Path(pointer.directory) if pointer else default_folder(caller.home, "branch")
