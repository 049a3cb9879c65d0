"""Judges a repository's workflows and its settings for Actions."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from autopr_core.doctor.findings import Finding, failed, passed, skipped

APP_KEY = "AUTOPR_APP_PRIVATE_KEY"
PULLS_SETTING = "Allow GitHub Actions to create and approve pull requests"

# NAME, "NAME", {name: NAME}, or `name: NAME` on a line below.
_ENVIRONMENT = re.compile(
    r"""^(?P<indent>\ +)environment:\ *
        (?: \{[^\n]*?\bname:\ * | (?:\n(?P=indent)\ .*)*?\n(?P=indent)\ +name:\ * )?
        (?: "(?P<double>[^"\n]+)" | '(?P<single>[^'\n]+)' | (?P<bare>\$\{\{.*|[^\s,{}][^\n,}]*) )""",
    re.MULTILINE | re.VERBOSE,
)


@dataclass(frozen=True)
class Workflow:
    path: str
    text: str | None  # None if the default branch lacks it
    state: str | None  # None if GitHub would not say


def judge_workflows(workflows: list[Workflow], branch: str) -> Finding:
    if missing := [each.path for each in workflows if each.text is None]:
        return failed(
            f"{branch} lacks {' and '.join(missing)}.",
            f"Run `autopr init`, and push what it writes to {branch}.",
        )
    if off := [each.path.rpartition("/")[2] for each in workflows if each.state not in ("active", None)]:
        commands = "; ".join(f"gh workflow enable {name}" for name in off)
        return failed(f"GitHub has disabled {' and '.join(off)}.", f"Run `{commands}`.")
    if any(each.state is None for each in workflows):
        return skipped(
            f"Both are on {branch}, but GitHub would not say whether they are enabled.",
            "Look for them under the repository's Actions tab.",
        )
    return passed(f"Both are on {branch}, and enabled.")


def judge_actions(*, enabled: bool) -> Finding:
    if enabled:
        return passed("Actions is enabled.")
    return failed("Actions is disabled, so no workflow runs.", "Allow it under Settings > Actions > General.")


def judge_pulls_setting(*, allowed: bool) -> Finding:
    if allowed:
        return passed("Actions may open pull requests.")
    return failed(
        "Actions may not open pull requests.",
        f'Under Settings > Actions > General, turn on "{PULLS_SETTING}". '
        "If it is greyed out, turn it on in the organisation first.",
    )


def app_opens_every_pull(workflow: str) -> bool:
    """Only an App that also publishes fixes is given a token for issues."""
    return "permission-issues: write" in _without_comments(workflow)


def environments_in(workflow: str) -> Mapping[str, bool]:
    """Each environment that a job names, and whether such a job reads the App's key."""
    jobs = _without_comments(workflow).partition("\njobs:")[2]
    indent = first[1] if (first := re.search(r"(?m)^( +)\S", jobs)) else ""
    found: dict[str, bool] = {}
    for job in re.split(rf"(?m)^{indent}\S.*", jobs):
        own_key = re.search(r"(?m)^( +)\S", job)
        for match in _ENVIRONMENT.finditer(job):
            if own_key and match["indent"] == own_key[1]:  # deeper down, it is a step's input
                name = _unescaped(match["double"]) or match["single"] or match["bare"].strip()
                found[name] = found.get(name, False) or APP_KEY in job
    return found


def _unescaped(quoted: str | None) -> str:
    """`init` writes a name as JSON."""
    return re.sub(r"\\u([0-9a-fA-F]{4})", lambda code: chr(int(code[1], 16)), quoted or "")


def _without_comments(workflow: str) -> str:
    return re.sub(r"""(?m)("[^"\n]*"|'[^'\n]*')|(?:^| )#.*""", lambda found: found[1] or "", workflow)
