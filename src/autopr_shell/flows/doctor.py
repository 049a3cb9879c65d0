"""Checks everything that autopr needs, here and on GitHub. It writes to neither."""

from dataclasses import replace
from multiprocessing.pool import ThreadPool

from autopr_core.doctor.findings import Checks, Finding, passed, waiting_for
from autopr_core.doctor.machine import judge_git
from autopr_shell.caller import Caller
from autopr_shell.credentials import fit_to_show
from autopr_shell.doctor.attempt import attempt
from autopr_shell.doctor.github import check_github
from autopr_shell.doctor.model import check_model
from autopr_shell.doctor.sandbox import check_sandbox
from autopr_shell.git import Git
from autopr_shell.settings import Settings


def examine(caller: Caller) -> Checks:
    git: Git | None = None
    settings: Settings | None = None

    def open_repository() -> Finding:
        nonlocal git
        git = Git.open(caller.directory)
        return passed(str(git.directory))

    def read_settings() -> Finding:
        nonlocal settings
        settings = caller.settings(git.directory if git else None)
        return passed("They are valid.")

    checks = {"git": attempt(lambda: judge_git(Git(caller.directory).run("--version").strip()))}
    has_git = checks["git"].status == "passed"
    checks |= {"repository": attempt(open_repository)} if has_git else waiting_for("git", ["repository"])
    checks["settings"] = attempt(read_settings)

    # Ctrl-C does not wait for this pool's threads. The sandbox stays on this one, so that it is cleared away.
    with ThreadPool(2) as pool:
        on_github = pool.apply_async(check_github, [git])
        if settings:
            of_model = pool.apply_async(check_model, [settings, caller.report])
            checks |= check_sandbox(git, settings, caller.report) | of_model.get()
        else:
            checks |= waiting_for("settings", ["sandbox", "tests", "model", "context"])
        checks |= on_github.get()
    return {name: replace(finding, detail=fit_to_show(finding.detail)) for name, finding in checks.items()}
