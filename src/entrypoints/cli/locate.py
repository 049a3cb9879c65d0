import gc
import sys
from argparse import Namespace
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from pathlib import Path

from autopr_core.locate.ranking import Located
from autopr_core.text import one_line
from autopr_shell.flows.locate import locate
from autopr_shell.index.snapshot import open_snapshot
from autopr_shell.settings import load_settings
from autopr_shell.subjects import read_issue, repository_of_issue
from entrypoints.console import report, show, show_json


def run(args: Namespace) -> None:
    gc.disable()  # an index is many objects and no cycles, and this process is short
    sys.setswitchinterval(0.0002)  # else git waits for the threads that drain its pipes
    issue = read_issue(args.issue, Path.cwd())
    snapshot = open_snapshot(repository_of_issue(args.issue, Path.cwd(), report), args.rev, report)
    model = load_settings(Path.cwd(), {}).embedding_model if args.semantic else None
    files = locate(snapshot, issue, args.top, model)
    if args.json:
        show_json({"commit": snapshot.commit, "files": [asdict(file) for file in files]})
    else:
        show("\n".join(_lines(files)) or "This commit has no text files.")


def _lines(files: Sequence[Located]) -> Iterator[str]:
    for place, file in enumerate(files, 1):
        yield f"{place:>2}. {one_line(file.path)}  ({file.score:.1f})"
        yield f"    why:   {file.why}"
        if file.excerpts:
            yield "    lines: " + ", ".join(f"{e.start}-{e.end} {e.name}".strip() for e in file.excerpts)
        if file.tests:
            yield f"    tests: {one_line(', '.join(file.tests))}"
