"""Turns a model's reply into new file texts: all or nothing, and never by guessing."""

from autopr_core.edits.apply import apply_reply
from autopr_core.edits.paths import safe_path
from autopr_core.edits.reply import (
    has_commands,
    has_edits,
    names_every_file,
    paths_in,
    renames_in,
    without_edits,
)
from autopr_core.edits.whole import whole_file

__all__ = [
    "apply_reply",
    "has_commands",
    "has_edits",
    "names_every_file",
    "paths_in",
    "renames_in",
    "safe_path",
    "whole_file",
    "without_edits",
]
