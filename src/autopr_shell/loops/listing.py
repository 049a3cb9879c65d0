"""The issues of a batch: those in a file, or those with a label."""

import os
from pathlib import Path
from urllib.parse import urlencode

from autopr_core.errors.issues import AmbiguousListEntry
from autopr_core.github.issues import is_pull_request_reply
from autopr_core.loops.lists import contains_issue_number, names_in
from autopr_core.text import shorten
from autopr_shell.failure import Failed
from autopr_shell.files import read_text
from autopr_shell.git import Git
from autopr_shell.github.api import GitHub, route_of
from autopr_shell.subjects import issue_key, issue_name

Issues = dict[str, str]  # each name as it was first written, with its key


def listed(file: Path, directory: Path) -> Issues:
    """A file that the list names is looked for beside the list first."""
    first: dict[str, str] = {}
    for name in dict.fromkeys(names_in(read_text(directory / file))):
        if not name.isdecimal() and os.path.isfile(directory / file.parent / name):  # noqa: PTH113
            name = str(file.parent / name)
        elif _is_ambiguous(name, directory):
            raise Failed(AmbiguousListEntry(str(file), shorten(name, 200)))
        first.setdefault(issue_key(name, directory), name)
    return {name: key for key, name in first.items()}


def _is_ambiguous(name: str, directory: Path) -> bool:
    if issue_name(name) or os.path.isfile(directory / name):  # noqa: PTH113 (pathlib raises if too long)
        return False
    return contains_issue_number(name)


def labelled(label: str, directory: Path) -> Issues:
    github = GitHub(route_of(Git.open(directory)).target)
    # Oldest first, so that an issue which is opened meanwhile does not shift the pages.
    query = urlencode({"labels": label, "state": "open", "sort": "created", "direction": "asc"})
    numbers = github.listing(
        f"/issues?{query}", lambda each: not is_pull_request_reply(each) and int(each["number"])
    )
    return {f"#{number}": issue_key(str(number), directory) for number in numbers if number}
