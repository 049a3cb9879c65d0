"""A branch as git shows it, and which branch it should be compared with."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

from autopr_core.changes.files import FileChange
from autopr_core.commits.history import Commit

_CUSTOMARY_DEFAULTS = {"main", "master", "trunk"}


@dataclass(frozen=True)
class Revision:
    sha: str
    branch: str | None = None

    def __str__(self) -> str:
        return self.branch or self.sha[:7]


@dataclass(frozen=True)
class Branch:
    base: Revision
    head: Revision
    merge_base: str
    commits: tuple[Commit, ...]  # oldest first, without merges
    files: tuple[FileChange, ...]
    issue: str = ""  # the text of the issue that it resolves, where that is known


@dataclass(frozen=True)
class Refs:
    """Full names only, since a tag with a branch's name wins any short look-up."""

    shas: Mapping[str, str]
    links: Mapping[str, str]  # symbolic refs
    remotes: tuple[str, ...]  # the one that pull requests go to comes first

    def find(self, name: str, *, prefer_remote: bool) -> Revision | None:
        """A base prefers the remote's copy, because that is what GitHub will compare with."""
        prefixes = [f"refs/remotes/{remote}/" for remote in self.remotes]
        prefixes.insert(len(prefixes) if prefer_remote else 0, "refs/heads/")
        names = [*(prefix + name for prefix in prefixes), f"refs/remotes/{name}", name]
        ref = next((self.links.get(ref, ref) for ref in names if ref in self.shas), None)
        if ref is None:
            return None
        prefix = next((prefix for prefix in prefixes if ref.startswith(prefix)), None)
        return Revision(self.shas[ref], prefix and ref.removeprefix(prefix))

    def default_branch(self, head: str | None) -> str | None:
        """The remote's HEAD; in a clone that never recorded it, the only branch that it could be."""
        for remote in self.remotes:
            if link := self.links.get(f"refs/remotes/{remote}/HEAD"):
                return link.removeprefix(f"refs/remotes/{remote}/")
        for prefix in [*(f"refs/remotes/{remote}/" for remote in self.remotes), "refs/heads/"]:
            names = {ref.removeprefix(prefix) for ref in self.shas if ref.startswith(prefix)}
            others = {name for name in names - {head} if not name.startswith("ai/")}
            if found := _only(names & _CUSTOMARY_DEFAULTS) or _only(others):
                return found
        return None


def _only(names: Collection[str]) -> str | None:
    return next(iter(names)) if len(names) == 1 else None
