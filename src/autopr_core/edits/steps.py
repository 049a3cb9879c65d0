"""What a reply can ask for. Paths are as the model wrote them, not yet checked."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Block:
    """`body` is not yet split in two, because only the file can tell which of `dividers` is the real one."""

    path: str
    may_create: bool
    body: tuple[str, ...]
    dividers: tuple[int, ...]


@dataclass(frozen=True)
class Delete:
    path: str


@dataclass(frozen=True)
class Rename:
    path: str
    new_path: str


@dataclass(frozen=True)
class Listing:
    """A file's text without markers: a quotation if the file has these `lines`, else an edit."""

    path: str
    lines: tuple[str, ...]


@dataclass(frozen=True)
class Malformed:
    path: str
    fault: str
    may_hide_files: bool = False  # it may change files that no step names


Step = Block | Delete | Rename | Listing | Malformed


class Refusal(Exception):
    """Abandons a step with words for the model. It leaves this package only as an `EditRefused`."""
