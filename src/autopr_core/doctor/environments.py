"""Judges whether an environment keeps its secrets from whoever can push a branch."""

import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from autopr_core.doctor.findings import Finding, failed, passed, skipped
from autopr_core.doctor.workflows import APP_KEY

FREE_PLAN = "A private repository on the Free plan has no environment secrets. There, leave out --env."


@dataclass(frozen=True)
class Environment:
    name: str
    for_app: bool
    settings: Mapping[str, Any] | None  # GitHub's reply; None if there is no such environment
    policies: Sequence[Mapping[str, Any]] = ()
    secrets: Sequence[str] | None = ()  # their names; None if GitHub would not say


def lists_branches(settings: Mapping[str, Any]) -> bool:
    return bool((settings.get("deployment_branch_policy") or {}).get("custom_branch_policies"))


def judge_environment(environment: Environment, branch: str, *, branch_is_protected: bool) -> Finding:
    name, secrets = environment.name, environment.secrets
    limit_it = (
        f"Under Settings > Environments, {'open' if environment.settings else 'create'} {name!r}, "
        f'choose "Selected branches and tags", and list only {branch}.'
    )
    store = f"--env {shlex.quote(name)}"
    admitted = [(policy.get("type", "branch"), policy["name"]) for policy in environment.policies]
    if environment.settings and lists_branches(environment.settings) and not _may_admit(admitted, branch):
        return failed(f"It does not admit {branch}, so GitHub refuses the job that names it.", limit_it)
    if secrets is not None and not secrets and not environment.for_app:
        return skipped(
            "It holds no secret. One that is stored in the repository is open to anyone who may push.",
            f"{limit_it} Then run `gh secret set AUTOPR_API_KEY {store}`. {FREE_PLAN}",
        )
    if gap := _gap(environment.settings, admitted, branch):
        return failed(gap, limit_it)
    if not branch_is_protected:
        return failed(
            f"It admits only {branch}, but anyone with write access may push a workflow there.",
            f"Under Settings > Rules, require a pull request for {branch}.",
        )
    if environment.for_app and secrets is not None and APP_KEY not in secrets:
        return failed(
            f"It does not hold {APP_KEY}.",
            f"Run `gh secret set {APP_KEY} {store} < KEY.pem`, and delete any copy in the repository.",
        )
    return passed(f"It admits only {branch}, which is protected.")


def _may_admit(admitted: list[tuple[str, str]], branch: str) -> bool:
    return any(kind == "branch" and (name == branch or set(name) & set("*?[")) for kind, name in admitted)


def _gap(settings: Mapping[str, Any] | None, admitted: list[tuple[str, str]], branch: str) -> str | None:
    if not settings:
        return "It does not exist, and GitHub would create it with no rules."
    if not settings.get("deployment_branch_policy"):
        return "A workflow on any branch can read its secrets."
    if not lists_branches(settings):
        return '"Protected branches only" admits every branch for as long as none has a protection rule.'
    if others := [f"{kind} {name}" for kind, name in admitted if (kind, name) != ("branch", branch)]:
        return f"Its secrets can be read from more than {branch}: {', '.join(others)}."
    return None
