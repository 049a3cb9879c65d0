"""What the index keeps of a file and of a past commit, and which files it leaves out."""

import re
from typing import NamedTuple

from autopr_core.changes.files import HEADER_PATTERN
from autopr_core.changes.kinds import Kind, kind_of
from autopr_core.locate.outline import defined_names
from autopr_core.locate.words import short_vocabulary, vocabulary, words_of
from autopr_core.secrets import holds_secrets

MAX_FILE_BYTES = 1_500_000
_MAX_MEAN_LINE = 1_000  # beyond it a file is minified, or data
_MAX_FILES_IN_CHANGE = 30  # a sweep over more says nothing about any of them
_MESSAGE_CHARS = 600
_TEST_BYTES = 8_000

_BINARY = re.compile(
    r"\.(png|jpe?g|gif|ico|webp|pdf|mo|gz|zip|jar|woff2?|[ot]tf|eot|mp[34]|np[yz]|so|dll|exe)$"
)
_DATA = re.compile(r"\.(pot?|svg|csv|tsv|ipynb|eps|dat|geojson|xliff)$")
_EXAMPLE = re.compile(r"(^|/)(examples?|samples?|demos?|tutorials?|galler(y|ies)|bench(es|marks?)?)/", re.I)
_NAMED_AS_TEST = re.compile(r"(^|[._-])((unit)?tests?|spec)[._-]|[a-z](Tests?|Spec)\.|^Test[A-Z]")
_HEADER = re.compile(HEADER_PATTERN.encode())
_TEST_NAME = re.compile(rb"[Tt]est\w+")
_EXTENSION = re.compile(r"\.(?<=[^/]\.)\w+$")
_BRANCH = re.compile(r"\n[ \t]*+(?:if|elif|else|for|while|match|switch|case)\b")


class Document(NamedTuple):
    """Plain values only, so that it is cached as it is. The `words` fields come from `words_of`."""

    path: str
    blob: str
    role: str  # source, example, config, docs, test, fixture or data
    path_words: str
    lines: int = 0
    words: str = ""
    defined: str = ""  # names, with spaces between
    defined_words: str = ""
    branches: int = 0


class Change(NamedTuple):
    words: str
    paths: tuple[str, ...]


def role_of(path: str) -> str | None:
    """None for a file that is left out. A `data` file is known by its path alone, and never read."""
    if _BINARY.search(path) or holds_secrets(path) or (kind := kind_of(path)) is Kind.GENERATED:
        return None
    if _DATA.search(path):
        return "data"
    if kind is Kind.TEST:
        return "test" if _NAMED_AS_TEST.search(path.rpartition("/")[2]) else "fixture"
    if kind is Kind.SOURCE:
        return "example" if _EXAMPLE.search(path) else "source"
    return "docs" if kind is Kind.DOCS else "config"


def summarise(path: str, blob: str, role: str, data: bytes) -> Document | None:
    """None for a file that turns out to be binary or generated."""
    path_words = short_vocabulary(_EXTENSION.sub("", path))
    if not data:
        return Document(path, blob, role, path_words)
    lines = data.count(b"\n") + (not data.endswith(b"\n"))
    header = b"\n".join(data[:1_000].split(b"\n", 5)[:5])
    if b"\0" in data[:8_000] or len(data) > lines * _MAX_MEAN_LINE + 10_000 or _HEADER.search(header):
        return None
    words = vocabulary(_gist_of_tests(data) if role in ("test", "fixture") else data)
    if role not in ("source", "example"):
        return Document(path, blob, role, path_words, lines, words)
    code = decoded(data)
    defined, branches = defined_names(code), len(_BRANCH.findall(code))
    return Document(
        path, blob, role, path_words, lines, words, " ".join(defined), words_of(defined), branches
    )


def _gist_of_tests(data: bytes) -> bytes:
    """Tests are most of a repository's text, and a long file's later tests say little beyond their names."""
    return b" ".join([data[:_TEST_BYTES], *_TEST_NAME.findall(data, _TEST_BYTES)])


def summarise_change(message: str, paths: list[str]) -> Change:
    words = short_vocabulary(message[:_MESSAGE_CHARS])
    return Change(words, tuple(paths) if len(paths) <= _MAX_FILES_IN_CHANGE else ())


def decoded(data: bytes) -> str:
    return data.decode("utf-8-sig", errors="replace")


def subject_of(path: str) -> str:
    """What a file is called in speech: `auth` for `auth.py`, and for `auth/__init__.py` too."""
    *folders, name = path.split("/")
    name = name.lstrip(".").partition(".")[0]
    return folders[-1] if folders and name in ("__init__", "index", "mod", "tests") else name
