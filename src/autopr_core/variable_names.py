"""Detects environment variables that were meant as autopr settings but would be ignored."""

import re
from collections.abc import Collection
from difflib import SequenceMatcher, get_close_matches

PREFIX = "AUTOPR_"
_ACTION_INPUT_PREFIX = "AUTOPR_INPUT_"
# Set by the action and by `autopr act`, or read by the workflows that `autopr init` writes.
_INTERNAL_NAMES = frozenset(
    {"AUTOPR_PHASE", "AUTOPR_PROPOSAL", "AUTOPR_ARTIFACTS", "AUTOPR_APP_CLIENT_ID", "AUTOPR_APP_PRIVATE_KEY"}
)
_PREFIX_SPELLINGS = re.compile(r"auto[_-]?pr[_.-]", re.IGNORECASE)
_MIN_NAME_SIMILARITY = 0.75
_MIN_PREFIX_SIMILARITY = 0.82  # admits one transposition, but not another program's AUTO_
_MIN_ABBREVIATION_LENGTH = 3


def mentions_prefix(text: str) -> bool:
    """Return whether `text` contains `AUTOPR_` in any letter case or with other separators."""
    return bool(_PREFIX_SPELLINGS.search(text))


def is_unknown_variable(name: str, known_names: Collection[str]) -> bool:
    """Return whether `name` has autopr's prefix, in any spelling, although autopr does not read it."""
    return bool(_PREFIX_SPELLINGS.match(name)) and not _is_recognized(name, known_names)


def find_intended_name(name: str, known_names: Collection[str]) -> str | None:
    """Return the member of `known_names` that `name` misspells, or None if `name` is valid or unrelated."""
    if _is_recognized(name, known_names):
        return None
    names_by_suffix = {_normalize_name(known.removeprefix(PREFIX)): known for known in known_names}
    if prefix := _PREFIX_SPELLINGS.match(name):
        suffix = _find_similar_suffix(_normalize_name(name[prefix.end() :]), names_by_suffix)
    else:
        suffix = _find_suffix_after_misspelt_prefix(_normalize_name(name), names_by_suffix)
    if suffix is None:
        return None
    return names_by_suffix[suffix]


def _is_recognized(name: str, known_names: Collection[str]) -> bool:
    return name in known_names or name in _INTERNAL_NAMES or name.startswith(_ACTION_INPUT_PREFIX)


def _normalize_name(name: str) -> str:
    return re.sub("[^A-Z0-9]", "", name.upper())


def _find_similar_suffix(suffix: str, known_suffixes: Collection[str]) -> str | None:
    """Return the known suffix that `suffix` resembles, reorders, extends or abbreviates."""
    if close_matches := get_close_matches(suffix, known_suffixes, n=1, cutoff=_MIN_NAME_SIMILARITY):
        return close_matches[0]
    for known in sorted(known_suffixes, key=len, reverse=True):
        is_reordered = sorted(suffix) == sorted(known)
        is_abbreviated = len(suffix) >= _MIN_ABBREVIATION_LENGTH and known.startswith(suffix)
        if is_reordered or is_abbreviated or suffix.startswith(known):
            return known
    return None


def _find_suffix_after_misspelt_prefix(name: str, known_suffixes: Collection[str]) -> str | None:
    for known in known_suffixes:
        if name.endswith(known):
            matcher = SequenceMatcher(a=name.removesuffix(known), b=_normalize_name(PREFIX))
            if matcher.ratio() >= _MIN_PREFIX_SIMILARITY:
                return known
    return None
