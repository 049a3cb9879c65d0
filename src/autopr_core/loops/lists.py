"""A list of issues, as people write one."""

import re

from autopr_core.text import printable

# As in a shell, except that # before a digit starts an issue's number.
_COMMENT = re.compile(r"(?<!\S)#(?!\d).*")
_ZERO_WIDTH = re.compile("[\u200b\u2060]")
_QUALIFIED_REFERENCE = r"(?:(?<![\w-])[\w-]++/[\w.-]++)?#[0-9]++|(?:https?://|github\.com/)[^\s,;]++"
_REFERENCE = re.compile(rf"{_QUALIFIED_REFERENCE}|[0-9]++")
_SEPARATOR = r"[\s,;&]++(?:and\s++)?"
_LIST_MARKER = re.compile(rf"^(?:[-*+]|[0-9]++[.)])\s++(?:\[ \]\s++)?(?={_QUALIFIED_REFERENCE})")
_NUMBERS_ONLY = re.compile(r"[0-9\s,;]+")
_COMMA_SEPARATED = re.compile(rf"(?:{_REFERENCE.pattern})(?:\s*+[,;]\s*+(?:{_REFERENCE.pattern}))*+[,;]?")
_DESCRIBED_REFERENCES = re.compile(
    rf"(?P<references>(?:{_QUALIFIED_REFERENCE})(?:{_SEPARATOR}(?:{_QUALIFIED_REFERENCE}))*+)"
    r"(?P<description>(?:[.,;:)]?\s|[.,;:)]$|[:\u2013\u2014](?!\d)).*)?"
)
# A description that starts with a number, or that contains a reference, may name a further issue.
_POSSIBLE_REFERENCE = re.compile(r"^[\s,;&-]*+(?:(?:and|to)\s++)?\d|#\d|/(?:issues|pulls?)/\d")


def names_in(text: str) -> list[str]:
    """Return the issues and files that `text` lists. A line that is not understood is returned whole."""
    names = []
    for line in _ZERO_WIDTH.sub("", printable(text)).split("\n"):
        entry = _COMMENT.sub("", line).strip()
        if entry:
            names += _parse_references(_LIST_MARKER.sub("", entry)) or [entry]
    return names


def contains_issue_number(entry: str) -> bool:
    """Return whether `entry` contains `#` followed by a digit."""
    return bool(re.search(r"#\d", entry))


def _parse_references(entry: str) -> list[str]:
    """Return the references that `entry` starts with, or none if the rest of it may name more."""
    if _NUMBERS_ONLY.fullmatch(entry) or _COMMA_SEPARATED.fullmatch(entry):
        return _split_references(entry)
    match = _DESCRIBED_REFERENCES.fullmatch(entry)
    if not match or _POSSIBLE_REFERENCE.search(match["description"] or ""):
        return []
    return _split_references(match["references"])


def _split_references(text: str) -> list[str]:
    # The punctuation between a URL and its description is matched as part of the URL.
    return [reference.rstrip(".:)") for reference in _REFERENCE.findall(text)]
