"""Makes text of unknown origin fit to show."""

import re

# Terminal escapes, other control characters, and the marks that reorder what a reader sees.
_UNPRINTABLE = re.compile(
    r"\x1b\[[0-9;]*[A-Za-z]|[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ufeff]"
)
_UNDECODED = re.compile(r"[\ud800-\udfff]")

CUT = "\n[… left out …]\n"


def unix_lines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def printable(text: str) -> str:
    return _UNDECODED.sub("\ufffd", _UNPRINTABLE.sub("", unix_lines(text)))


def one_line(text: str) -> str:
    return " ".join(printable(text).split())


def shorten(text: str, limit: int) -> str:
    """At most `limit` characters, cut at a word where one is near."""
    if len(text) <= limit:
        return text
    kept = text[: max(limit - 1, 0)]
    words = kept.rpartition(" ")[0]
    return (words if len(words) > limit * 0.8 else kept).rstrip(" ,;:") + "…"


def clip(text: str, limit: int) -> str:
    """Keeps both ends: a log fails at its start or sums up at its end."""
    if len(text) <= limit:
        return text
    half = max(limit - len(CUT), 0) // 2
    return text[:half] + CUT + text[len(text) - half :]


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def without_workflow_commands(text: str) -> str:
    """An Actions runner obeys `::name::` at the start of a log line, and `##[name]` anywhere."""
    return re.sub(r"(?m)^([^\S\n]*):(?=:)", r"\1: ", text).replace("##[", "## [")
