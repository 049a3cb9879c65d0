"""Applies the steps of a reply in order, to copies, so that one refusal undoes them all."""

from collections.abc import Mapping, Sequence

from returns.result import Failure, Result, Success

from autopr_core.edits.block import Draft, searches_nothing
from autopr_core.edits.paths import safe_path
from autopr_core.edits.redaction import UNKNOWN_PLACEHOLDER, adds_placeholder
from autopr_core.edits.reply import OTHER_FORMAT, is_quotation, renames_in, steps_in
from autopr_core.edits.steps import Block, Delete, Listing, Malformed, Refusal, Rename, Step
from autopr_core.errors import Problem
from autopr_core.errors.edits import EditRefused

_MAX_STEPS = 200  # each one reads its whole file

_Tree = dict[str, str | Draft]  # a file stays plain text until a block edits it


def apply_reply(
    files: Mapping[str, str], reply: str, known_secrets: Sequence[str] = ()
) -> Result[Mapping[str, str | None], Problem]:
    """The new text of each changed path, or None for a deleted one.

    `known_secrets` were redacted from what the model saw of `files`, as well as what `redact` finds.
    """
    steps = steps_in(reply)
    if len(steps) > _MAX_STEPS and not any(isinstance(step, Malformed) for step in steps[:_MAX_STEPS]):
        return Failure(EditRefused("", f"Send at most {_MAX_STEPS} edits in one reply."))
    steps = [step for step in steps[:_MAX_STEPS] if not is_quotation(step, files)]
    if not steps:
        return Failure(EditRefused("", "The reply holds no edit. Send SEARCH/REPLACE blocks."))
    tree: _Tree = dict(files)
    for number, step in enumerate(steps, 1):
        try:
            _take(step, tree, known_secrets)
        except Refusal as refusal:
            where = f"Edit {number} of {len(steps)}" + (f", {step.path!r}" if step.path else "")
            return Failure(EditRefused(safe_path(step.path) or step.path, f"{where}: {refusal}"))
    texts = {path: file if isinstance(file, str) else file.document.text() for path, file in tree.items()}
    for step in steps:
        if isinstance(step, Listing) and not is_quotation(step, texts):
            fault = f"The fence for {step.path!r} has no markers. {OTHER_FORMAT}"
            return Failure(EditRefused(safe_path(step.path) or step.path, fault))
    changes = {path: texts.get(path) for path in {**files, **texts} if texts.get(path) != files.get(path)}
    if not changes:
        return Failure(EditRefused("", "The edits change nothing. Make REPLACE differ from SEARCH."))
    origins = renames_in(reply)
    for path, text in changes.items():
        old_text = files.get(origins.get(path, path), "")
        if text and adds_placeholder(old_text, text):
            return Failure(EditRefused(path, UNKNOWN_PLACEHOLDER))
    return Success(changes)


def _take(step: Step, tree: _Tree, known_secrets: Sequence[str]) -> None:
    match step:
        case Malformed(fault=fault):
            raise Refusal(fault)
        case Delete(path):
            del tree[_existing(path, tree)]
        case Rename(old, new):
            moved = tree.pop(_existing(old, tree))
            tree[_vacant(new, tree)] = moved
        case Block():
            _draft_for(step, tree, known_secrets).apply(step)


def _draft_for(block: Block, tree: _Tree, known_secrets: Sequence[str]) -> Draft:
    if _safe(block.path) not in tree and searches_nothing(block):
        if not block.may_create:
            raise Refusal("To create a file, put its path alone, in backticks, on the line above the block.")
        tree[_vacant(block.path, tree)] = ""
    path = _existing(block.path, tree)
    file = tree[path]
    tree[path] = draft = Draft(file, known_secrets) if isinstance(file, str) else file
    return draft


def _safe(written: str) -> str:
    if path := safe_path(written):
        return path
    raise Refusal(f"{written!r} may not be written. Give a path relative to the repository, outside .git.")


def _existing(written: str, tree: _Tree) -> str:
    if (path := _safe(written)) in tree:
        return path
    raise Refusal("There is no such file. Give its full path, or create it with an empty SEARCH.")


def _vacant(written: str, tree: _Tree) -> str:
    path = _safe(written)
    for other in tree:
        if f"{path}/".startswith(f"{other}/") or other.startswith(f"{path}/"):
            raise Refusal(f"{other!r} is in the way of {path!r}. Choose another name, or DELETE it first.")
    return path
