"""Reads the repository's set-up from GitHub. Every request is a GET, and is made once: a person waits."""

import base64
import shutil
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from multiprocessing.pool import ThreadPool
from typing import Any
from urllib.parse import quote

from autopr_core.doctor.environments import Environment, judge_environment, lists_branches
from autopr_core.doctor.findings import Checks, Finding, failed, from_problem, passed, skipped, waiting_for
from autopr_core.doctor.workflows import (
    Workflow,
    app_opens_every_pull,
    environments_in,
    judge_actions,
    judge_pulls_setting,
    judge_workflows,
)
from autopr_core.errors.doctor import NotShown, RepositoryNotFound
from autopr_core.errors.github import GitHubRefused, GitHubUnavailable
from autopr_core.errors.system import MissingProgram
from autopr_core.github.events import LABEL
from autopr_core.text import unix_lines
from autopr_shell.actions.scaffold import SIGNAL, WORKFLOW
from autopr_shell.doctor.attempt import attempt
from autopr_shell.failure import Failed
from autopr_shell.git import Git
from autopr_shell.github.api import GitHub, route_of

_AFTER_LOGIN = ["workflows", "label", "actions", "pull-requests", "environments"]


def check_github(git: Git | None) -> Checks:
    if not (program := shutil.which("gh")):
        missing = from_problem(MissingProgram("gh", "https://cli.github.com"))
        return {"gh": missing} | waiting_for("gh", ["login", *_AFTER_LOGIN])
    checks = {"gh": passed(program)}
    if not git:
        return checks | waiting_for("repository", ["login", *_AFTER_LOGIN])
    visit = _Visit(git)
    checks["login"] = attempt(visit.login)
    if checks["login"].status != "passed":
        return checks | waiting_for("login", _AFTER_LOGIN)
    # The later ones go by what the workflow says.
    checks |= _at_once({"workflows": visit.workflows, "label": visit.label, "actions": visit.actions})
    return checks | _at_once({"pull-requests": visit.pulls_setting, **visit.environments()})


def _at_once(checks: dict[str, Callable[[], Finding]]) -> Checks:
    with ThreadPool(len(checks)) as pool:
        findings = pool.map(partial(attempt, inconclusive=(NotShown, GitHubUnavailable)), checks.values())
    return dict(zip(checks, findings, strict=True))


@dataclass
class _Visit:
    git: Git
    github: GitHub = field(init=False)
    branch: str = ""  # the default one
    workflow: str = ""  # autopr.yml, as that branch has it

    def login(self) -> Finding:
        repository = route_of(self.git).target
        self.github = GitHub(repository)
        self.github.token()  # a public repository would answer without one
        try:
            reply = self._get("")
        except Failed as error:
            if isinstance(error.problem, NotShown):
                raise Failed(RepositoryNotFound(repository.url, error.problem.detail)) from error
            raise
        self.branch, may = reply["default_branch"], reply.get("permissions", {})
        access = "admin" if may.get("admin") else "write" if may.get("push") else "read"
        return passed(f"You have {access} access to {repository.name}.")

    def workflows(self) -> Finding:
        with ThreadPool(2) as pool:
            signal, main = pool.map(self._workflow, (SIGNAL, WORKFLOW))
        self.workflow = main.text or ""
        return judge_workflows([signal, main], self.branch)

    def label(self) -> Finding:
        if self._find(f"/labels/{LABEL}"):
            return passed(f"The label {LABEL} exists.")
        return failed(f"There is no label {LABEL} to start an issue with.", f"Run `gh label create {LABEL}`.")

    def actions(self) -> Finding:
        return judge_actions(enabled=self._get("/actions/permissions", "admin")["enabled"])

    def pulls_setting(self) -> Finding:
        if app_opens_every_pull(self.workflow):
            return skipped("Actions needs no leave to open them: the workflow uses an App's token.")
        reply = self._get("/actions/permissions/workflow", "admin")
        return judge_pulls_setting(allowed=reply["can_approve_pull_request_reviews"])

    def environments(self) -> dict[str, Callable[[], Finding]]:
        checks: dict[str, Callable[[], Finding]] = {
            f"environment {name}": partial(self._environment, name, for_app)
            for name, for_app in environments_in(self.workflow).items()
        }
        why = "The workflow names none." if self.workflow else "Not checked until `workflows` passes."
        return checks or {"environments": partial(skipped, why)}

    def _workflow(self, path: str) -> Workflow:
        if not (file := self._find(f"/contents/{path}")):
            return Workflow(path, None, None)
        text = unix_lines(base64.b64decode(file["content"]).decode("utf-8-sig", errors="replace"))
        known = self._if_shown(f"/actions/workflows/{path.rpartition('/')[2]}")
        return Workflow(path, text, known and known["state"])

    def _environment(self, name: str, for_app: bool) -> Finding:
        if "${{" in name:
            return skipped("Its name is an expression, which only a run can work out.")
        path = f"/environments/{quote(name, safe='')}"
        if not (settings := self._find(path)):
            return judge_environment(Environment(name, for_app, None), self.branch, branch_is_protected=False)
        policies, is_protected = [], False
        if lists_branches(settings):
            policies = self._get(f"{path}/deployment-branch-policies?per_page=100")["branch_policies"]
            is_protected = self._get(f"/branches/{quote(self.branch, safe='')}")["protected"]
        listed = self._if_shown(f"{path}/secrets?per_page=100")
        secrets = listed and [secret["name"] for secret in listed["secrets"]]
        environment = Environment(name, for_app, settings, policies, secrets)
        return judge_environment(environment, self.branch, branch_is_protected=is_protected)

    def _get(self, path: str, access: str = "read") -> Any:
        try:
            return self.github.request_once("GET", path, None)
        except Failed as error:
            if isinstance(refusal := error.problem, GitHubRefused):
                raise Failed(NotShown(access, refusal.status, refusal.detail)) from error
            raise

    def _find(self, path: str) -> Any:
        """None if there is no such thing."""
        try:
            return self._get(path)
        except Failed as error:
            if isinstance(error.problem, NotShown) and error.problem.status == 404:
                return None
            raise

    def _if_shown(self, path: str) -> Any:
        """For a detail that a check can do without."""
        try:
            return self._get(path)
        except Failed:
            return None
