"""Which paths may be written, and which path a line of a reply names."""

import posixpath
import re
import unicodedata
from dataclasses import dataclass

_MAX_PATH, _MAX_NAME, _MAX_LABEL, _MAX_LAYERS = 4096, 255, 400, 6
_FORBIDDEN = re.compile(r"^(?:/|~/|~$|[A-Za-z]:)|://|[\x00-\x1f\x7f\ufffd\ud800-\udc7f\udd00-\udfff]")
_GIT = re.compile(r" *(?:\.git|git~\d+)[. ]*(?::.*)?")  # Windows reads all of these as .git
_PROSE_FILE = re.compile(r"(?i)\.(?:md|mdx|markdown|rst|txt|adoc)$|(?:^|/)(?:readme|changelog|changes|news)$")

_DECORATIONS = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        r"(?:#+|//|--|[-+*>]|\d+[.)]) +(.+)",
        r"(?:<!--|/\*)(.+)(?:-->|\*/)",
        r"<\w+ +(?:path|name)=(\S+)>",
        r"<\w+>(.+)</\w+>",
        r"\**(?:new |file ?)?(?:file|name|path)\**:\** *(.+)",
        r"(?:create|update|edit|modify|in|file):? +(?:(?:a|the|new|file):? +)*(.+)",
        r"(.+?)(?::|:\d++(?:-\d++)?| \([\w ,-]++\))",
        r"\*++(.*[^*])\*++",
        r"__(.+\.[a-z]+)__",
        r"_(.+\.[a-z]+)_",
        r"\[([^]]+)\]\([^()]+\)",
        r"\[([^][]+\.\w+)\]",
    )
]
_QUOTED = re.compile(r"""(`+|["'])([^`"]+)\1""")
_WORD = r"[\w.@+~$%=\[\]()/\\{}:-]"
_NAME = re.compile(rf"{_WORD}+(?: {_WORD}+)*(?<![.:/\\])")
_EXTENSION = re.compile(r"\.[^\W\d][\w-]*$|\w\.\d$")
_CUSTOMARY = re.compile(r"[A-Z]\w*file|LICEN[CS]E|README|CHANGELOG|NOTICE|AUTHORS|CODEOWNERS|VERSION|COPYING")
_PATH_TRACE = re.compile(r"(?<!\.)(?<!\b[EeIi])\.[A-Za-z]\w*+(?!\(|\.\w)|\w\w/\w")  # not `e.g.` or a call
_WINDOWS_SEPARATOR = re.compile(r"\\[A-Za-z0-9]|\w\\__")


@dataclass(frozen=True)
class Label:
    """A path that is not `certain` may be a stray word, so it can name a file but not create one."""

    path: str
    certain: bool


def safe_path(path: str) -> str | None:
    """The path in normal form. None if it leaves the repository or touches `.git`."""
    path = path.replace("\\", "/")
    names = path.split("/")
    if len(path) > _MAX_PATH or any(_is_too_long(name) or _is_git(name) for name in names):
        return None
    normal = posixpath.normpath(path)
    if _FORBIDDEN.search(path) or _FORBIDDEN.search(normal):
        return None
    return normal if all(name.strip(". ") for name in normal.split("/")) else None


def is_prose(path: str) -> bool:
    """In such a file, fences and rows of = are ordinary text."""
    return bool(_PROSE_FILE.search(path))


def label_on(line: str) -> Label | None:
    """The path on a line that holds nothing else but decoration."""
    if len(line) > _MAX_LABEL:
        return None
    text = _undecorated(_unescaped(line.strip()))
    if quoted := _QUOTED.fullmatch(text):
        text = _undecorated(quoted[2]) if quoted[2].startswith("*") else quoted[2].strip()
    if not _NAME.fullmatch(text) or not re.search(r"\w", text):
        return None
    first, *others = text.split(" ")
    if not others:
        certain = bool(quoted) or _looks_like_path(text)
        return Label(text, certain) if certain or text == line.strip() else None
    if not _EXTENSION.search(text) or any(map(_EXTENSION.search, [first, *others[:-1]])):
        return None
    if quoted or "/" in first:
        return Label(text, certain=True)
    # "My App/main.py" is a path, and "See src/main.py" a sentence.
    is_name = "/" not in others[-1] or all(word[0].isupper() for word in (first, *others))
    return Label(text, certain=False) if len(others) < 3 and is_name else None


def mentions_in(sentence: str) -> list[str]:
    words = (word.rstrip(".)").lstrip("(") for word in re.split(r"""[\s`*"',:;=]+""", sentence))
    return [word for word in words if len(word) > 3 and _NAME.fullmatch(word) and _looks_like_path(word)]


def may_name_a_file(line: str) -> bool:
    """Also true of a name that cannot be read for certain, as in `#a.py` or `### gradlew`."""
    if _PATH_TRACE.search(line) or mentions_in(line):
        return True
    word = _undecorated(line.strip()) if len(line) <= _MAX_LABEL else ""
    return bool(re.fullmatch(r"[A-Za-z][\w-]*", word)) and not word.istitle()


def _unescaped(text: str) -> str:
    """Markdown puts a backslash before an underscore, but so does a Windows path."""
    return text if "/" not in text and _WINDOWS_SEPARATOR.search(text) else text.replace("\\_", "_")


def _undecorated(text: str) -> str:
    for _ in range(_MAX_LAYERS):
        if not (wrapped := next(filter(None, (pattern.fullmatch(text) for pattern in _DECORATIONS)), None)):
            break
        text = wrapped[1].strip()
    return text


def _looks_like_path(word: str) -> bool:
    return len(word) <= _MAX_LABEL and bool(
        "/" in word or _EXTENSION.search(word) or _CUSTOMARY.fullmatch(word)
    )


def _is_too_long(name: str) -> bool:
    return len(name.encode(errors="replace")) > _MAX_NAME


def _is_git(name: str) -> bool:
    # macOS ignores zero-width characters in names.
    seen = "".join(char for char in unicodedata.normalize("NFKC", name) if unicodedata.category(char) != "Cf")
    return bool(_GIT.fullmatch(seen.casefold()))
