"""Reads the pull request template: the one named, the repository's own, or its owner's default."""

import base64
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from autopr_core.describe.description import Description
from autopr_core.errors.system import UnreadableFile
from autopr_core.github.repository import Route
from autopr_core.templates.choose import FOLDERS, choose_template, is_template
from autopr_shell.failure import Failed
from autopr_shell.files import read_text, repository_file
from autopr_shell.github.api import GitHub, unless_refused
from autopr_shell.settings import Settings


def named_template(root: Path, settings: Settings) -> str | None:
    if not settings.template:
        return None
    if "template" not in settings.from_file:
        return read_text(Path(settings.template))
    if not (path := repository_file(root, settings.template)):
        raise Failed(UnreadableFile(settings.template, "there is no such file"))
    return read_text(path)


def find_template(root: Path, description: Description, route: Route | None) -> str | None:
    """The owner's default is on GitHub alone, so it is used only where there is a `route` to it."""
    for offered in _sources(root, route):
        if name := choose_template(offered, description.type, breaking=description.breaking):
            return offered[name]()
    return None


def possible_templates(root: Path, settings: Settings, route: Route) -> list[str]:
    """Every one that a proposal may have been written in."""
    if named := named_template(root, settings):
        return [named]
    texts = []
    for offered in _sources(root, route):
        texts += [read() for read in offered.values()]
        if choose_template(offered, None, breaking=False):  # then no change gets as far as the owner's
            break
    return texts


def _sources(root: Path, route: Route | None) -> Iterator[Mapping[str, Callable[[], str]]]:
    # Globbed by hand, since every part of the path may be in any letter case.
    folders = [root, *(path for path in root.iterdir() if path.name.lower() in FOLDERS and path.is_dir())]
    entries = [entry for folder in folders for entry in folder.glob("[pP][uU][lL][lL]*")]
    paths = [path for entry in entries for path in (entry.iterdir() if entry.is_dir() else [entry])]
    names = [path.relative_to(root).as_posix() for path in paths if path.is_file()]
    yield {name: partial(_own_file, root, name) for name in names if is_template(name)}
    if route:
        yield _owners_defaults(GitHub(replace(route.target, name=f"{route.target.owner}/.github")))


def _own_file(root: Path, name: str) -> str:
    return read_text(path) if (path := repository_file(root, name)) else ""


def _owners_defaults(defaults: GitHub) -> dict[str, Callable[[], str]]:
    def blobs(data: Any) -> dict[str, str]:
        return {entry["path"]: entry["sha"] for entry in data["tree"] if entry["type"] == "blob"}

    def text(data: Any) -> str:
        return base64.b64decode(data["content"]).decode(errors="replace")

    with unless_refused():  # most owners have no such repository
        found = defaults.request("GET", "/git/trees/HEAD?recursive=1", read=blobs)
        templates = filter(is_template, found)
        return {
            name: partial(defaults.request, "GET", f"/git/blobs/{found[name]}", None, text)
            for name in templates
        }
    return {}
