"""Makes a commit's hard-wrapped text read well on GitHub, where every line break shows."""

import re
import unicodedata
from itertools import pairwise

from autopr_core.markdown.safety import BLOCKS

_NARROWEST_WRAP = 55  # columns: a line that had room for the next word was broken on purpose
_OWN_LINE = re.compile(
    r"\s{2}|\t|[A-Z][\w-]*: |\[[^\]]+\]:? |[•‣–$|]\s|\(?\w{1,2}[.)] |(?:at|File) \S*[(\"/]"
)
_ENDS_LINE = re.compile(r"(?:  |[\\:{}。：]|\);)$")


def tidy(text: str) -> str:
    """Joins wrapped lines, and turns headings into bold so that they cannot rival the template's."""
    lines = text.split("\n")
    for opener, inline in reversed(list(pairwise(BLOCKS.parse(text)))):
        if inline.type != "inline" or not opener.map:
            continue
        start, end = opener.map
        if opener.type == "heading_open" and opener.level == 0:
            words = " ".join(inline.content.replace("**", "").split())
            lines[start:end] = ["", f"**{words}**" if words else "", ""]
        elif opener.type == "paragraph_open":
            lines[start:end] = _unwrap(lines[start:end], inline.content.split("\n"), nested=opener.level > 0)
    return re.sub(r"(?<!\n)\n{3,}+(?=\*\*)|(?<=\*\*)\n{3,}", "\n\n", "\n".join(lines)).strip("\n")


def _unwrap(source: list[str], bare: list[str], *, nested: bool) -> list[str]:
    """`bare` is `source` without list markers and quote marks."""
    if len(source) != len(bare):
        return source
    joined = source[:1]
    for (above, line), text in zip(pairwise(source), bare[1:], strict=True):
        text = text.strip() if nested else text
        if _continues(above, text):
            joined[-1] = joined[-1].rstrip() + ("" if _is_wide(above[-1]) and _is_wide(text[0]) else " ")
            joined[-1] += text.strip()
        else:
            joined.append(line)
    return joined


def _continues(above: str, line: str) -> bool:
    if not line.strip() or _OWN_LINE.match(line) or _ENDS_LINE.search(above):
        return False
    was_full = len(above) + len(line.split()[0]) >= _NARROWEST_WRAP
    mid_sentence = " " in above.strip() and (
        above.endswith(",") or (line[0].isalpha() and not line[0].isupper())
    )
    return was_full or mid_sentence or _is_wide(above[-1])


def _is_wide(character: str) -> bool:
    """Chinese and Japanese put no space between words. Korean does."""
    return unicodedata.east_asian_width(character) in "WF" and "HANGUL" not in unicodedata.name(character, "")
