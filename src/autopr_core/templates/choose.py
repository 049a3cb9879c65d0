"""Finds the template among a repository's files, in the places where GitHub looks."""

import re
from collections.abc import Iterable

from autopr_core.commits.subject import ChangeType
from autopr_core.templates.vocabulary import names_breaking, type_named

FOLDERS = (".github", "", "docs")  # in GitHub's order
_TEMPLATE = re.compile(
    r"(?:(?P<folder>\.github|docs)/)?pull[_-]request[_-]template(?:/(?P<name>[^/.]+))?(?:\.(?:md|markdown|txt))?",
    re.IGNORECASE,
)
_GENERAL = re.compile(r"default|general|standard|other|(pull.request|pr)?.?(template)?", re.IGNORECASE)


def is_template(path: str) -> bool:
    return bool(_TEMPLATE.fullmatch(path))


def choose_template(paths: Iterable[str], change_type: ChangeType | None, *, breaking: bool) -> str | None:
    """A default file wins. From a folder of templates, the one whose name fits the change."""
    found = [match for path in sorted(paths) if (match := _TEMPLATE.fullmatch(path))]
    found.sort(key=lambda match: FOLDERS.index((match["folder"] or "").lower()))
    named = {match[0]: match["name"] for match in found if match["name"]}
    unspecific = [p for p, name in named.items() if not (type_named(name) or "release" in name.lower())]
    choices = [
        *(match[0] for match in found if not match["name"]),
        *(path for path, name in named.items() if breaking and names_breaking(name)),
        *(path for path, name in named.items() if change_type and type_named(name) is change_type),
        *(path for path, name in named.items() if _GENERAL.fullmatch(name)),
        *(unspecific if len(named) == 1 else []),
    ]
    return next(iter(choices), None)
