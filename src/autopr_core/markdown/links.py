"""Breaks the addresses that a model made up, since one can carry whatever the model has read.

It goes by the letters alone, in code too, so that no later cut or repair can bring a link to life.
"""

import re

from autopr_core.text import printable

_ADDRESS = re.compile(r"(?:://|www\.)\S*", re.IGNORECASE)
_AFTER_ADDRESS = ".,;:!?)>'\"`*_"
# A target with none of these stays on the page's own site. One that still has its "://" is known.
_TARGET = re.compile(r"\]\((?=[\s>]{0,100}+(?!https?://)(?:<|[\s>]|\S{0,200}?(?:[:&\\]|//)|\S{200}))")


def without_new_links(text: str, known: str = "") -> str:
    """An address that stands in `known`, letter for letter, says nothing new and is kept."""

    def broken(match: re.Match[str]) -> str:
        if (address := match[0].rstrip(_AFTER_ADDRESS)) in known and not address.endswith("://"):
            return match[0]
        return re.sub(r"(?i)(?<=www)\.|:(?=//)", r"[\g<0>]", match[0])

    return _TARGET.sub("] (", _ADDRESS.sub(broken, printable(text)))
