"""Finds the parts of a change that no test reached, because their file or package did not load."""

import posixpath
import re

from autopr_core.testing.changed import Touched
from autopr_core.testing.values import Results


def go_module(manifest: str) -> str:
    return named[1] if (named := re.search(r'(?m)^\ufeff?module[ \t]+"?([^\s"]+)', manifest)) else ""


def unloaded(after: Results, touched: Touched) -> set[str]:
    """Each edited file must load. Of the related tests, which stand in for the change's own, one must."""
    reached = {name.partition("::")[0] for name in after.named("passed")}
    broken = (after.groups & after.named("failed")) - reached

    def holding(path: str) -> set[str]:
        return {group for group in broken if holds(group, path, touched.go_module)}

    related = list(map(holding, touched.related))
    return set[str]().union(*map(holding, touched.edited), *(related if all(related) else ()))


def load_error(group: str, results: Results) -> str:
    """What the runner said about a group that did not load, or nothing if that cannot be found."""
    output = results.ran.output
    if detail := results.cases[group].detail:
        if "Failed to import test module" in detail:  # unittest
            return detail.strip().rpartition("\n")[2]
        return "\n".join(re.findall(r"(?m)^E .*", detail)) or detail  # pytest marks the error itself
    if built := re.search(
        rf"(?m)^# {re.escape(group)}(?:_test)?(?: .*)?\n((?:(?!FAIL|ok |# |=== ).+\n)+)", output
    ):
        return built[1]
    # Node prints the error before the file's result.
    printed = re.split(rf"(?m)^(?:✖|# Subtest:) {re.escape(group)}", output, maxsplit=1)
    errors = re.findall(r"(?m)^(?:# )?(\w*Error\b.*)", printed[0]) if len(printed) > 1 else []
    return "".join(errors[-1:])


def is_cut_short(after: Results, touched: Touched) -> bool:
    """Whether a failure ended the whole run, or that of a package which the change edits."""
    packages = [start.removesuffix("::") for start in after.abandoned]
    return "" in packages or any(
        holds(package, path, touched.go_module) for package in packages for path in touched.edited
    )


def holds(group: str, path: str, module: str) -> bool:
    """A runner names a file from its own folder, or as Python's module, or by Go's package."""
    if path.endswith(".go"):
        folder = posixpath.dirname(path)
        return group.endswith(f"/{folder}") if folder else group == module
    return f"/{path}".endswith((f"/{group}", f"/{group.replace('.', '/')}.py"))
