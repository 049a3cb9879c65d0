"""The lines that give a reply its structure, with the drift that models put in them."""

import re

OPENER = re.compile(r"(?i)([ \t]*+)(<{3,}+|-{5,}+) *+(?:SEARCH|ORIGINAL)[ \t>:]*+")
CLOSER = re.compile(r"(?i)[ \t]*+(?:>{4,}+|>{3}(?= *+(?-i:REPLACE))|\+{5,}+) *+(?:REPLACE|UPDATED)[ \t<>`]*+")
DIVIDER = re.compile(r"([ \t]*+)(={3,}+)[ \t]*+")
STRAY = re.compile(r"[ \t>*`]{0,9}<{5}|[ \t]*+>{5,}+ *+\w|[ \t]*+<{3,}+ *+SEARCH|</?(?:SEARCH|REPLACE)>")
FENCE = re.compile(r"([ \t]*+)(`{3,}+|~{3,}+)([^`]*+)")

LOOKUP_SOURCE = r"""^[ \t>*-]*(?P<tick>`)?LOOKUP:?[ ]+(?P<name>\w+)
    (?: \s*\n(?P<fence>`{3,})\w*\n(?P<script>[\s\S]*?)\n(?P=fence) | (?P<argument>.*) )"""
LOOKUP = re.compile(LOOKUP_SOURCE, re.VERBOSE | re.MULTILINE)


def lines_of(reply: str) -> list[str]:
    """Not `splitlines`, which also breaks at form feeds and U+2028."""
    return [line.rstrip("\r") for line in reply.removeprefix("\ufeff").split("\n")]


def without_margin(lines: list[str], margin: str) -> list[str]:
    """Undoes the indentation of a Markdown list item, if every line has it."""
    if all(line.startswith(margin) or not line.strip() for line in lines):
        return [line[len(margin) :] for line in lines]
    return lines


def could_close(fence: re.Match[str], opener: re.Match[str]) -> bool:
    return fence[2].startswith(opener[2]) and len(fence[1]) <= len(opener[1])


def find_block_spans(reply: str) -> dict[int, int]:
    """Map the start offset of each complete SEARCH/REPLACE block, nested ones included, to its end."""
    spans = {}
    open_starts = []
    start = 0
    for line in reply.split("\n"):
        if OPENER.fullmatch(line.rstrip("\r")):
            open_starts.append(start)
        elif open_starts and (closer := CLOSER.match(line)):
            # Another marker may follow on the same line, as in ">>>>>>> REPLACE</think>".
            spans[open_starts.pop()] = start + len(closer[0].rstrip("<"))
        start += len(line) + 1
    return spans
