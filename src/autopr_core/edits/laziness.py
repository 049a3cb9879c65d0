"""Spots a placeholder such as "rest unchanged", which would be written in place of real code."""

import re
from collections import Counter
from collections.abc import Sequence

from autopr_core.edits.steps import Refusal

_MAX_REMARK = 200
_DOTS = re.compile(r"\.\.\.|…")
_COMMENT = re.compile(r"""(?:^|[\s{])(?:#|//|/\*|<!--|--|;|\(\*|\{[#-]|<%#|\"\"\")|^(?:[%'"!*(\[<]|REM )""")
_CODE = (
    r"(?:code|file|class|function|method|implementation|logic|content|import|test|line|body|module|config"
    r"|setting|rule|style|field|case|route|section|component|template|script|propert|handler|step|markup)\w*"
)
_PLACEHOLDER = re.compile(
    rf"(?:(?:keep|the|all|your) )*(?:(?:rest|remainder) of (?:\w+ ){{0,2}}{_CODE}"
    rf"|(?:existing|remaining|previous|original|other|unchanged) (?:\w+ )?{_CODE}"
    r"|(?:rest |everything else )?(?:unchanged|omitted|snip|(?:same )?as (?:before|above)|no changes?))"
    r"(?: (?:goes|go|here|remains?|stays?|is|are|the|same|unchanged|omitted"
    r"|as|before|above|below|for|brevity))*"
)
_HINT = re.compile(
    r"\b(?:unchanged|unmodified|existing|remaining|omitted|elided|truncated|brevity|rest of|and so on"
    r"|as (?:before|above|is)|the same|no changes?|unverändert|inchangé|sin cambios|без изменений)"
    r"|不变|省略|変更なし"
)


def refuse_laziness(old: Sequence[str], new: Sequence[str], prose: bool) -> None:
    before, after = (Counter(filter(None, map(str.strip, side))) for side in (old, new))
    added, dropped = after - before, (before - after).total()
    shrinks = dropped >= added.total()
    for line in added:
        if len(line) <= _MAX_REMARK and _stands_for_code(line, dropped, shrinks, prose):
            raise Refusal(
                f"The line {line!r} would be written as it is, in place of what it stands for. "
                "Write out every line that is to stay. If it is a real comment, reword it."
            )


def _stands_for_code(line: str, dropped: int, shrinks: bool, prose: bool) -> bool:
    comment = _COMMENT.search(line)
    remark = line[comment.end() if comment else 0 :].lower()
    words = " ".join(re.findall(r"\w+", remark))
    quoted = line[0] in "\"'" and not line.startswith(("' ", '" ', '"""'))
    leads_with_dots = bool(re.match(r"\W*(?:\.\.\.|…)(?![\w(\[{])", remark)) and not quoted
    if not words:  # Python and YAML have a real `...`
        return leads_with_dots and dropped > (0 if comment else 1)
    heading = prose and line.startswith(("#", "*"))
    if (not comment or quoted or heading) and not leads_with_dots:
        return bool(_PLACEHOLDER.fullmatch(words)) and " " in line and shrinks and dropped > 1
    if _PLACEHOLDER.fullmatch(words):
        return bool(dropped or _DOTS.search(remark) or "rest of" in words)
    if _HINT.search(words):
        return leads_with_dots or shrinks or bool(dropped and _DOTS.search(remark))
    return bool(_DOTS.search(remark)) and (dropped > 0 if leads_with_dots else shrinks and dropped > 1)
