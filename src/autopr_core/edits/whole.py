"""The fallback: a reply that holds one file's whole new text in one fence."""

from collections.abc import Sequence

from returns.result import Failure, Result, Success

from autopr_core.edits import gutters
from autopr_core.edits.document import Document, as_shown, is_blank, without_bom
from autopr_core.edits.foreign import refuse_foreign_syntax
from autopr_core.edits.laziness import refuse_laziness
from autopr_core.edits.paths import is_prose, label_on
from autopr_core.edits.redaction import UNKNOWN_PLACEHOLDER, adds_placeholder, mask_lines, restore_secrets
from autopr_core.edits.steps import Refusal
from autopr_core.errors import Problem
from autopr_core.errors.edits import EditRefused
from autopr_core.model import markers
from autopr_core.model.reasoning import strip_reasoning

_LONG_FILE = 30  # lines
_ONE_FENCE = (
    "The file is cut off, or not in one fence. Send all of it in a single fence, "
    "made of more backticks than any fence inside it."
)


def whole_file(
    path: str, old: str | None, reply: str, known_secrets: Sequence[str] = ()
) -> Result[str, Problem]:
    try:
        document = Document.of(old or "")
        masked = mask_lines([as_shown(line) for line in document.lines], known_secrets)
        shown = [line.text for line in masked]
        nests = is_prose(path) or any(map(markers.FENCE.fullmatch, shown))
        new = _fenced(_get_answer_lines(reply), nests)
        if new and new[:1] != shown[:1] and _is_only_the_path(new[0], path):
            del new[0]
        _vet(shown, new, is_prose(path))
        refuse_foreign_syntax(path, shown, new)
        old_lines, new_lines = restore_secrets(masked, shown, new, known_secrets)
        text = document.spliced(0, old_lines, new_lines).text()
        if adds_placeholder(old or "", text):
            raise Refusal(UNKNOWN_PLACEHOLDER)
    except Refusal as refusal:
        return Failure(EditRefused(path, str(refusal)))
    if text == old:
        return Failure(EditRefused(path, "The file is the same as before. Send it with the change made."))
    return Success(text)


def _is_only_the_path(line: str, path: str) -> bool:
    """A comment that names the file is harmless, and may be meant."""
    return (label := label_on(line)) is not None and label.path == path and line[0] not in "#/<-"


def _get_answer_lines(reply: str) -> list[str]:
    stripped = strip_reasoning(reply, fences_hold_files=True)
    return [] if stripped.is_unterminated else markers.lines_of(stripped.certain_text)


def _fenced(lines: list[str], nests: bool) -> list[str]:
    """`nests` says whether the file may hold fences of its own."""
    fences = [(at, fence) for at, line in enumerate(lines) if (fence := markers.FENCE.fullmatch(line))]
    if not fences:
        raise Refusal(_ONE_FENCE)
    (start, opener), *later = fences
    margin, ticks, _ = opener.groups()
    rivals = [(at, bool(fence[3].strip())) for at, fence in later if markers.could_close(fence, opener)]
    if not rivals:
        raise Refusal(_ONE_FENCE)
    *inner, (stop, last_has_language) = rivals
    paired = len(inner) % 2 == 0 and not any(has_language for _, has_language in inner[1::2])
    # A bare ``` may also open an inner fence: then what seems to be prose after the file is part of it.
    bare_opener = any(not has_language for _, has_language in inner[::2])
    trailing = nests and len(ticks) == 3 and not is_blank(lines[stop + 1 :])
    if last_has_language or not paired or (inner and not nests) or bare_opener or trailing:
        raise Refusal(_ONE_FENCE)
    return without_bom(markers.without_margin(lines[start + 1 : stop], margin))


def _vet(old: list[str], new: list[str], prose: bool) -> None:
    if any("\r" in line for line in old):  # the model was shown a line break there
        raise Refusal("This file has carriage returns inside its lines. Change it with blocks instead.")
    if any(map(_is_edit_syntax, new)) and not any(map(_is_edit_syntax, old)):
        raise Refusal("Send the file's whole new text, not a block or a diff.")
    gutters.refuse_numbers(old, new, start=0)
    refuse_laziness(old, new, prose)
    emptied = is_blank(new) and not is_blank(old)
    if emptied or (len(old) >= _LONG_FILE and len(new) < len(old) / 3):
        raise Refusal(f"Only {len(new)} of {len(old)} lines are left. Send the whole file, not a part.")


def _is_edit_syntax(line: str) -> bool:
    return bool(markers.OPENER.fullmatch(line)) or line.startswith(("@@ ", "+++ b/"))
