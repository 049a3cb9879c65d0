"""Turns code and prose into the words that the index holds, and says which of them mean the same."""

import re
import string
from collections.abc import Iterable

_NAME_BYTES = (string.ascii_letters + string.digits + "_").encode()
_ONLY_NAMES = bytes(byte if byte in _NAME_BYTES else ord(" ") for byte in range(256))
_ONLY_OTHER_SCRIPTS = b" " * 128 + bytes(range(128, 256))
# Chinese and Japanese put no space between words, so there each character counts as one.
_OTHER_WORD = re.compile(r"[\u3040-\u30ff\u4e00-\u9fff]|[^\W\u3040-\u30ff\u4e00-\u9fff]{2,}")
# "Response", "HTTP" or "404". Opening with one character class lets `re` skip ahead to it.
_HUMP = re.compile(r"([A-Z0-9](?:(?<=[A-Z])(?:[a-z]+|[A-Z]*(?![a-z]))|[0-9]*))")

_ENDINGS = """s e es ed ing ings er ers ered ering y ies ied ly able ment ments ion ions
    ate ates ated ating ation ations ator ators ence ent""".split()  # noqa: SIM905
_STEM = re.compile(rf"(.{{3,}}?)(?!(?<=s)s$)(?:{'|'.join(_ENDINGS)})?")


def names_in(data: bytes) -> list[str]:
    """Identifiers and English words, as they are written."""
    return data.translate(_ONLY_NAMES).decode().split()


def parts_of(names: str) -> str:
    """`get_HTTPResponse` gives `get http response`."""
    return " ".join(_HUMP.split(names)).replace("_", " ").lower()


def whole(names: str) -> str:
    """`query_set` and `QuerySet` both give `queryset`."""
    return names.replace("_", "").lower()


def words_of(names: Iterable[str]) -> str:
    """One string, which is far smaller than a list and much quicker to load."""
    joined = " ".join(names)
    return f"{parts_of(joined)} {whole(joined)}"


def other_words(data: bytes) -> list[str]:
    if data.isascii():
        return []
    runs = dict.fromkeys(data.translate(_ONLY_OTHER_SCRIPTS).split())
    return _OTHER_WORD.findall(b" ".join(runs).decode(errors="replace").lower())


def vocabulary(data: bytes) -> str:
    """Each name once, in no order. How many names hold a word ranks as well as how often it occurs."""
    names = set(data.translate(_ONLY_NAMES).split())
    plain = list(filter(bytes.islower, filter(bytes.isalpha, names)))  # most names; these need no splitting
    names.difference_update(plain)
    return " ".join([b" ".join(plain).decode(), words_of([b" ".join(names).decode()]), *other_words(data)])


def short_vocabulary(text: str) -> str:
    """For a path or a message, where looking for repeats costs more than it saves."""
    data = encoded(text)
    return " ".join([words_of(names_in(data)), *other_words(data)])


def encoded(text: str) -> bytes:
    return text.encode(errors="replace")


def stem(word: str) -> str:
    return match[1] if (match := _STEM.fullmatch(word)) else word


def forms_of(root: str) -> list[str]:
    """Every word with this stem. Looking these up saves stemming a whole repository."""
    return [form for ending in ["", *_ENDINGS] if stem(form := root + ending) == root]
