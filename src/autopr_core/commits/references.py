"""References to issues, and the keywords that make GitHub close them."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

KEYWORD = r"(?<![a-z0-9])(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?)"
_NAME = r"[\w.-]{1,100}/[\w.-]{1,100}"
_URL = rf"https?://[\w.:-]{{1,100}}/{_NAME}/(?:issues|pull)/[0-9]{{1,9}}"
REFERENCE = rf"(?:(?:{_NAME})?\#0{{0,99}}[0-9]{{1,9}}|GH-[0-9]{{1,9}}|{_URL})(?![a-z0-9])"
# Emphasis and one line break do not stop GitHub, and a link counts by its text or by its target.
_GAP = r"(?u:[^\S\n]|[:*_])*+(?:\n(?u:[^\S\n]|>)*+)?"
_TARGET = rf"(?:[\[<]?{REFERENCE}|\[[^\]\n]{{0,200}}\]\({_URL})"

_FLAGS = re.IGNORECASE | re.ASCII
_REFERENCE = re.compile(rf"(?<![\w&/.-]){REFERENCE}", _FLAGS)
CLOSING = re.compile(rf"{KEYWORD}{_GAP}(?P<target>{_TARGET})", _FLAGS)
_DENIED = re.compile(
    r"""(?: (?:\b(?:not|never|cannot|no\s+longer)|n['’]t) \s+ (?:(?:\w+ly|yet|quite|to)(?<!only)\s+)?
          | \b(?:partial(?:ly)?|partly|the) \s+ )$""",
    re.IGNORECASE | re.VERBOSE,
)


@dataclass(frozen=True)
class Reference:
    repository: str  # empty for the pull request's own
    number: int
    written: str = field(default="", compare=False)

    def __str__(self) -> str:
        return self.written or f"{self.repository}#{self.number}"


def references(text: str) -> list[Reference]:
    return unique(map(_parse, _REFERENCE.findall(text)))


def closings(text: str) -> list[Reference]:
    """Whatever GitHub might close on reading `text`."""
    return unique(found for match in CLOSING.finditer(text) for found in references(match["target"]))


def intended_closings(text: str) -> list[Reference]:
    """Without "does not fix #12", "partly fixes #12" and "the fix #12"."""
    meant = (
        m for m in CLOSING.finditer(text) if not _DENIED.search(text[max(m.start() - 30, 0) : m.start()])
    )
    return unique(found for match in meant for found in references(match["target"]))


def defuse_closings(text: str, allowed: Iterable[Reference]) -> str:
    """Writes "fixes issue #12", which still links to the issue, but does not close it."""
    keep = frozenset(allowed)  # free if it is one already

    def defuse(match: re.Match[str]) -> str:
        if keep.issuperset(references(match["target"])):
            return match[0]
        keyword = match[0].removesuffix(match["target"])
        return f"{keyword}{'' if keyword[-1].isspace() else ' '}issue {match['target']}"

    return CLOSING.sub(defuse, text)


def unique(found: Iterable[Reference]) -> list[Reference]:
    return list(dict.fromkeys(found))


def _parse(written: str) -> Reference:
    if written.upper().startswith("GH-") and written[3:].isdecimal():
        return Reference("", int(written[3:]))
    if "://" in written:
        *_, owner, name, _, number = written.split("/")
        return Reference(f"{owner}/{name}".lower(), int(number), written)
    repository, _, number = written.partition("#")
    return Reference(repository.lower(), int(number), written)
