"""Classifies a changed file by the evidence that it needs."""

import posixpath
import re
from enum import Enum, auto

from autopr_core.changes.kinds import Kind, kind_of


class FileRole(Enum):
    SOURCE = auto()  # the tests must execute it
    CONFIG = auto()  # configuration, structured data, type declarations, examples: the syntax must be valid
    TEST = auto()
    DOCS = auto()


class Language(Enum):
    PYTHON = auto()
    JAVASCRIPT = auto()  # includes TypeScript
    GO = auto()
    RUST = auto()
    JAVA = auto()
    C = auto()  # includes C++
    SHELL = auto()
    OTHER = auto()


_SUFFIXES = {
    Language.PYTHON: ".py .pyi",
    Language.JAVASCRIPT: ".js .jsx .mjs .cjs .ts .tsx .mts .cts",
    Language.GO: ".go",
    Language.RUST: ".rs",
    Language.JAVA: ".java",
    Language.C: ".c .h .cc .cpp .cxx .hpp",
    Language.SHELL: ".sh .bash",
    Language.OTHER: ".rb .php .kt .scala .cs .swift .ex .dart .lua .pl .vue .svelte",
}
_LANGUAGES = {suffix: language for language, suffixes in _SUFFIXES.items() for suffix in suffixes.split()}
_LANGUAGES_BY_INTERPRETER = {b"python": Language.PYTHON, b"node": Language.JAVASCRIPT, b"sh": Language.SHELL}
_SNAPSHOT = re.compile(r"(^|/)__snapshots__/|\.(snap|ambr|golden)$")
_TEST_NAME = re.compile(r"^tests?/|(^|/)test_[^/]*$")
_DOCUMENTATION = re.compile(r"(?i)^(docs?/|(mkdocs|\.readthedocs)\.ya?ml$)")
_EXAMPLE = re.compile(r"(?i)^examples?/")
_CHANGELOG_FRAGMENT = re.compile(r"(?i)(^|/)\.?(change(s|set|logs?)|news(fragments)?|release-?notes)(\.d)?/")
_DECLARATION_SUFFIXES = (".pyi", ".d.ts", ".d.mts", ".d.cts", "py.typed")
_DATA_SUFFIXES = (".json", ".jsonc", ".yaml", ".yml", ".xml")


def classify_path(path: str) -> FileRole:
    kind = kind_of(path)
    has_test_name = kind is Kind.GENERATED and _TEST_NAME.search(path)  # such as test_code_gen.py
    if kind is Kind.TEST or has_test_name or _SNAPSHOT.search(path):
        return FileRole.TEST
    if _DOCUMENTATION.search(path):
        return FileRole.DOCS
    if path.endswith(_DECLARATION_SUFFIXES) or (is_code(path) and _EXAMPLE.search(path)):
        return FileRole.CONFIG
    if is_code(path):
        is_build_script = kind is Kind.CONFIG and "/src/" not in f"/{path}"
        return FileRole.CONFIG if is_build_script else FileRole.SOURCE
    if kind is Kind.DOCS or _CHANGELOG_FRAGMENT.search(path):
        return FileRole.DOCS
    if kind is Kind.SOURCE and not path.endswith(_DATA_SUFFIXES) and not _EXAMPLE.search(path):
        return FileRole.SOURCE  # such as a template or a query
    return FileRole.CONFIG


def is_code(path: str) -> bool:
    return posixpath.splitext(path)[1].lower() in _LANGUAGES


def detect_language(path: str, content: bytes) -> Language:
    """Return the language by the suffix of `path`, or else by the shebang line of `content`."""
    if is_code(path):
        return _LANGUAGES[posixpath.splitext(path)[1].lower()]
    interpreter = re.match(rb"#![^\n]{0,100}?[/ ](?:ba(?=sh))?(python|node|sh)[\d.]*\b", content)
    return _LANGUAGES_BY_INTERPRETER[interpreter[1]] if interpreter else Language.OTHER
