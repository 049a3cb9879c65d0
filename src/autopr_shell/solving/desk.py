"""What the model can see of the repository: the files that we show it, and its own look-ups."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from difflib import get_close_matches

from autopr_core.changes.kinds import Kind, kind_of
from autopr_core.edits.redaction import mask_lines
from autopr_core.errors.edits import EditRefused
from autopr_core.errors.git import GitFailed, GitTimedOut
from autopr_core.model.replies import Lookup
from autopr_core.secrets import holds_secrets
from autopr_core.solving.views import Range, definitions, lines_of, parse_read, view
from autopr_core.text import clip, count, shorten
from autopr_shell.credentials import fit_to_show, known_secrets
from autopr_shell.failure import Failed
from autopr_shell.progress import Progress, Report
from autopr_shell.solving.bench import Bench
from autopr_shell.solving.draft import Draft

MOST_LOOKUPS = 6
_MOST_MATCHES = 40
_USUAL_ROOM = 14_000


def room_for(context_tokens: int | None) -> int:
    """A conversation holds about five times this many characters."""
    return min(_USUAL_ROOM, (context_tokens or _USUAL_ROOM * 2) // 2)


@dataclass
class Desk:
    draft: Draft
    bench: Bench
    room: int  # characters for one round of look-ups
    report: Report
    seen: defaultdict[str, set[int]] = field(default_factory=lambda: defaultdict(set))

    def show(self, path: str, wanted: Iterable[Range], limit: int) -> str:
        """Empty if the file cannot be shown, or has been already."""
        text = self.readable(path)
        if not text:
            return ""
        shown = view(path, text, wanted, limit, self.seen[path], known_secrets())
        self.seen[path] |= shown.lines
        return shown.text

    def readable(self, path: str) -> str:
        try:
            return self.draft.text(path) or ""
        except Failed as failed:
            if isinstance(failed.problem, EditRefused):
                return ""
            raise

    def look_up(self, stage: str, lookups: Sequence[Lookup]) -> list[tuple[Lookup, str]]:
        lookups, results = lookups[:MOST_LOOKUPS], []
        room = self.room
        for done, lookup in enumerate(lookups):
            first_line = fit_to_show(lookup.argument).partition("\n")[0]
            self.report(Progress(stage, f"{lookup.name} {shorten(first_line, 100)}"))
            results.append((lookup, self._answer(lookup, max(room // (len(lookups) - done), self.room // 3))))
            room -= len(results[-1][1])
        return results

    def _answer(self, lookup: Lookup, limit: int) -> str:
        answer = {"read": self._read, "search": self._search, "run": self._run}.get(lookup.name)
        try:
            return answer(lookup.argument, limit) if answer else "The look-ups are read, search and run."
        except Failed as failed:
            if isinstance(failed.problem, EditRefused | GitFailed | GitTimedOut):
                return failed.problem.headline
            raise

    def _read(self, argument: str, limit: int) -> str:
        path, part = parse_read(argument)
        path = path.removeprefix("./").rstrip("/")
        prefix, paths = "" if path == "." else f"{path}/", self.draft.paths()
        if inside := {
            re.sub("/.*", "/", each.removeprefix(prefix)) for each in paths if each.startswith(prefix)
        }:
            return clip("\n".join(sorted(inside)), limit)
        if (text := self.draft.text(path)) is None:
            return " ".join(
                ["There is no such file.", *(f"Is it {near}?" for near in get_close_matches(path, paths, 2))]
            )
        wanted = definitions(text, {part}) if isinstance(part, str) else [part or (1, len(lines_of(text)))]
        self.seen[path] -= {
            number for start, end in wanted for number in range(start, min(end, len(text)) + 1)
        }
        shown = self.show(path, wanted, min(limit, len(text) - 1) if part else limit)
        is_whole = all(min(end, len(lines_of(text))) in self.seen[path] for _, end in wanted)
        return (
            (shown if is_whole else f"{shown}\n[cut here; read on by line number]")
            if shown
            else "It has no such part."
        )

    def _search(self, argument: str, limit: int) -> str:
        pattern, _, place = argument.partition(" -- ")
        if quoted := re.fullmatch(r"([\"'`])(.+)\1", pattern):
            pattern = quoted[2]
        options = ("-z", "-n", "-I", "-P", "--no-color", "--no-column", "--no-recurse-submodules")
        found = (
            self.draft.git.ask("grep", *options, "-e", pattern, self.draft.tree(), "--", *place.split()) or ""
        )
        rows = [
            row for row in re.findall(r"[0-9a-f]+:([^\0]*)\0(\d+)\0(.*)", found) if not holds_secrets(row[0])
        ]
        order = {path: list(Kind).index(kind_of(path)) for path in {path for path, _, _ in rows}}
        rows.sort(key=lambda row: order[row[0]])
        lines = self._format_matches(rows[:_MOST_MATCHES])
        more = [f"[{count(len(rows) - len(lines), 'more line')}]"] if len(rows) > len(lines) else []
        return clip("\n".join(lines + more), limit) or "No match."

    def _format_matches(self, rows: Sequence[tuple[str, str, str]]) -> list[str]:
        """Redact each match within its file, since a secret's label or first line may be above it."""
        masked_files = {
            path: mask_lines(self.readable(path).split("\n"), known_secrets())
            for path in {row[0] for row in rows}
        }
        lines = []
        for path, number, line in rows:
            masked = masked_files[path][int(number) - 1 : int(number)]
            text = masked[0].text if masked and masked[0].has_secret else line
            lines.append(f"{path}:{number}: {shorten(fit_to_show(text).strip(), 160)}")
        return lines

    def _run(self, command: str, limit: int) -> str:
        return clip(fit_to_show(self.bench.run(command, self.draft.edits)), limit)
