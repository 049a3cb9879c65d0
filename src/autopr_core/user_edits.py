"""Detects a user's edits to a stored proposal, and decides what a newer proposal must preserve."""

import json
from dataclasses import asdict

from returns.result import Result

from autopr_core.errors import Problem
from autopr_core.live_pr.blocks import content_hash, fingerprints, split
from autopr_core.live_pr.record import COMMENT, Record, Written, stamp, without_look_alikes
from autopr_core.live_pr.refresh import Text, Version, fingerprint, refresh
from autopr_core.live_pr.ticks import ticks_of
from autopr_core.proposal import Proposal, get_proposal_id, with_text
from autopr_core.stored import from_json


def serialize_blocks(body: str) -> str:
    """Return the value of `Facts.blocks` for a generated `body`."""
    blocks = []
    for key, lines in split(without_look_alikes(body)).items():
        blocks.append(Written(key, len(lines), content_hash(lines), tuple(ticks_of(lines))))
    return json.dumps(asdict(Record(v=1, blocks=tuple(blocks))), separators=(",", ":"))


def is_generated_text(text: Text, generated: str) -> bool:
    """Return whether `text` is exactly what the fingerprints in `generated` describe."""
    return fingerprint(text) == generated.split()


def is_title_edited(proposal: Proposal) -> bool:
    """A blank title is no edit: deleting or emptying a file discards its edits."""
    if not proposal.title.strip():
        return False
    return fingerprints(proposal.title) != proposal.facts.generated.split()[:1]


def is_body_edited(proposal: Proposal) -> bool:
    if not proposal.body.strip():
        return False
    generated = proposal.facts.generated.split()
    actual = generated[:1] + fingerprints(without_look_alikes(proposal.body))
    return list(dict.fromkeys(actual)) != generated


def is_text_edited(proposal: Proposal) -> bool:
    return is_title_edited(proposal) or is_body_edited(proposal)


def merge_text_edits(edited: Proposal, new: Proposal) -> Result[Proposal, Problem]:
    """Return `new` with the edits in `edited`, by the rules that refresh an open pull request."""
    title = edited.title if is_title_edited(edited) else new.title
    body = _merge_body(edited, new) if is_body_edited(edited) else new.body
    return with_text(new.facts, title, body)


def needs_backup(stored: Proposal, new: Proposal, *, are_edits_merged: bool) -> bool:
    """Return whether replacing `stored` with `new` would lose a patch, its evidence or a user's text."""
    if stored.patch:
        is_same_fix = get_proposal_id(stored.facts) == get_proposal_id(new.facts)
        if not is_same_fix or stored.patch != new.patch or stored.facts.draft != new.facts.draft:
            return True
    return is_text_edited(stored) and not are_edits_merged


def _merge_body(edited: Proposal, new: Proposal) -> str:
    record = from_json(Record, edited.facts.blocks).value_or(None)
    if record is None:  # the generated blocks cannot be told from the edited ones
        return edited.body
    tracked = Text(edited.title, stamp(without_look_alikes(edited.body), record))
    refreshed = refresh(tracked, Version(Text(new.title, new.body), sha=""))
    return COMMENT.sub("", refreshed.body).rstrip() + "\n"
