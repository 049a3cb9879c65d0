"""Runs a repository's autopr workflows under act, in a scratch clone that looks like a runner's checkout."""

import json
import os
import re
import shutil
import subprocess
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from autopr_core.errors.actions import NotAnAiBranch, NoWorkflow, WorkflowFailed
from autopr_core.errors.system import MissingProgram, UnreadableFile
from autopr_core.github.events import BRANCH_PREFIX, Event
from autopr_core.github.local_events import issue_events, push_events
from autopr_core.github.repository import Route
from autopr_core.proposal import FACTS_FILE, Proposal
from autopr_shell.actions.act_log import followed_log
from autopr_shell.actions.installation import installed_action, source_clone
from autopr_shell.actions.scaffold import SIGNAL, WORKFLOW, render_workflows
from autopr_shell.authoring import endpoint_of
from autopr_shell.credentials import is_secret_variable
from autopr_shell.failure import Failed
from autopr_shell.files import read_text, write_text
from autopr_shell.git import Git
from autopr_shell.github.api import GitHub, route_of
from autopr_shell.github.issues import fetch_issue
from autopr_shell.progress import Progress, Report
from autopr_shell.proposals import load_proposal
from autopr_shell.publishing.branch import push
from autopr_shell.scratch import scratch_folder
from autopr_shell.settings import SETTINGS_FILE, Settings
from autopr_shell.span import Span, checked_out_span

TIMEOUT = 1_800.0
_STAND_INS = Path(__file__).parent / "stand_ins"
_LOCAL_ACTION = "local/autopr.invalid@clone"  # never fetched: act is pointed at a copy
_BARE_CHECKOUT = (
    "As on a runner, the tests get a fresh checkout, without your .venv or node_modules. "
    f"Install what they need with `setup_command` in {SETTINGS_FILE}, or with a step of the workflow."
)
_ACTION_PARTS = ("action.yml", "requirements.txt", "requirements-create.txt", "src", "prompts")


@dataclass(frozen=True)
class Options:
    head: str | None
    issue: int | None
    create: bool
    action_path: Path | None
    act_args: Sequence[str]

    @property
    def action_source(self) -> Path | None:
        return self.action_path or source_clone()


def run_workflows(git: Git, settings: Settings, options: Options, report: Report) -> Proposal:
    files = _files_to_try(git.directory, options, report)
    act, endpoint = _act_command(), endpoint_of(settings)
    span = checked_out_span(git, settings, Event(), None, options.head)
    route = route_of(git, span.head.branch)
    # A dry run holds no token, so it could not publish even by mistake.
    token = GitHub(route.target).token() if options.create else "dry-run"
    if options.issue:
        issue = fetch_issue(route.target, options.issue)
        if not settings.setup_command:
            report(Progress("act", _BARE_CHECKOUT, warning=True))
        events = issue_events(route.target.name, str(span.base), issue, dry_run=not options.create)
    elif (branch := span.head.branch or "").startswith(BRANCH_PREFIX):
        route = replace(
            route, target=route.source, target_remote=route.source_remote
        )  # it runs where it lands
        events = push_events(route.target.name, str(span.base), branch, span.head.sha)
        if options.create:
            push(git, route, branch, span.head.sha, str(span.base), report)
    else:
        raise Failed(NotAnAiBranch(str(span.head)))

    is_verbose = os.environ.get("AUTOPR_DEBUG") == "1" or bool({"-v", "--verbose"} & {*options.act_args})
    with scratch_folder() as scratch, followed_log(report, whole=is_verbose) as log:
        checkout = _check_out(git, route, span, files, scratch / "checkout")
        secrets = {"GITHUB_TOKEN": token, "AUTOPR_API_KEY": (endpoint and endpoint.key) or ""}
        write_text(scratch / "secrets.yml", json.dumps(secrets))
        flags = [*_flags(scratch, route, dry_run=not options.create), *_mappings(checkout, scratch, options)]
        for name, payload in events.items():  # act does not chain one event to the next
            workflow = SIGNAL if name == "push" else WORKFLOW
            write_text(event := scratch / "event.json", json.dumps(payload))
            _run([*act, name, "-W", workflow, "-e", str(event), *flags, *options.act_args], checkout, log)
        if not (found := next(scratch.glob(f"artifacts/*/{FACTS_FILE}"), None)):
            raise Failed(WorkflowFailed("it ended without a proposal"))  # act exits 0 when it skips every job
        return load_proposal(found.parent)


def _act_command() -> list[str]:
    if shutil.which("act"):
        return ["act"]
    probe = ["gh", "act", "--version"]
    if (
        shutil.which("gh")
        and not subprocess.run(probe, capture_output=True, input=b"", timeout=30).returncode
    ):
        return ["gh", "act"]
    raise Failed(MissingProgram("act", "https://nektosact.com"))


def _files_to_try(root: Path, options: Options, report: Report) -> dict[str, str]:
    """The work tree's workflows and settings, so that those need no commit."""
    names = (SIGNAL, WORKFLOW, SETTINGS_FILE)
    files = {name: read_text(root / name) for name in names if (root / name).is_file()}
    match [name for name in (SIGNAL, WORKFLOW) if name not in files]:
        case []:
            return files
        case [missing]:
            raise Failed(NoWorkflow(missing))
    report(Progress("act", "There are no workflows here yet, so these are what `autopr init` would write."))
    return files | render_workflows(_LOCAL_ACTION if options.action_source else installed_action())


def _check_out(git: Git, route: Route, span: Span, files: Mapping[str, str], folder: Path) -> Path:
    git.run("clone", "--quiet", "--no-checkout", "--", str(git.directory), str(folder))
    clone = Git(folder)
    clone.run("remote", "set-url", "origin", f"{route.target.url}.git")
    for revision in (span.head, span.base):
        clone.run("update-ref", f"refs/remotes/origin/{revision}", revision.sha)
    clone.run("checkout", "--quiet", "--force", "-B", str(span.base), span.base.sha)
    for name, text in files.items():
        write_text(folder / name, text, is_private=False)
    return folder


def _flags(scratch: Path, route: Route, *, dry_run: bool) -> list[str]:
    variables = {
        "GITHUB_REPOSITORY": route.target.name,
        "GITHUB_SERVER_URL": route.target.server_url,
        "GITHUB_API_URL": os.environ.get("GITHUB_API_URL") or route.target.api_url,
        "AUTOPR_ARTIFACTS": scratch / "artifacts",
        "AUTOPR_DRY_RUN": dry_run,
    }
    workflows = "".join(read_text(scratch / "checkout" / name) for name in (SIGNAL, WORKFLOW))
    return [
        *(f"--platform={label}=-self-hosted" for label in set(re.findall(r"runs-on: *([\w.-]+)", workflows))),
        *(f"--env={name}={value}" for name, value in variables.items()),
        *(f"--{kind}-file={os.devnull}" for kind in ("env", "var", "input")),  # or act reads the repository's
        f"--secret-file={scratch / 'secrets.yml'}",
        f"--action-cache-path={scratch / 'cache'}",
        "--container-daemon-socket=-",
        "--json",
        "--no-cache-server",
        "--cache-server-addr=127.0.0.1",
        "--artifact-server-addr=127.0.0.1",
    ]


def _mappings(checkout: Path, scratch: Path, options: Options) -> list[str]:
    """Points act at our stand-ins, and at a local copy of the action if there is one."""
    workflow = read_text(checkout / WORKFLOW)
    folders = {
        uses: _STAND_INS / name
        for uses, name in re.findall(r"uses: *(actions/([\w-]+)@\S+)", workflow)
        if (_STAND_INS / name).is_dir()
    }
    if source := options.action_source:
        for part in _ACTION_PARTS:  # act would copy the whole clone for each job, virtual environment and all
            if not (source / part).exists():
                raise Failed(UnreadableFile(str(source / part), "--action-path must be a clone of autopr"))
            (scratch / "action").mkdir(exist_ok=True)
            (shutil.copytree if (source / part).is_dir() else shutil.copy)(
                source / part, scratch / "action" / part
            )
        ours = re.findall(r"(?<!\S)uses: *([^\s@]+@\S++)(?:(?!uses:)[\s\S])*?phase:", workflow)
        folders |= dict.fromkeys(ours, scratch / "action")
    return [f"--local-repository={uses}={folder}" for uses, folder in folders.items()]


def _run(command: list[str], checkout: Path, log: int) -> None:
    # On the host every step inherits act's environment, which would hand both secrets to both jobs.
    env = {name: value for name, value in os.environ.items() if not is_secret_variable(name)}
    env["ACT_DISABLE_VERSION_CHECK"] = "1"
    try:
        done = subprocess.run(
            command, cwd=checkout, env=env, input=b"", stdout=log, stderr=log, timeout=TIMEOUT
        )
    except subprocess.TimeoutExpired as error:
        raise Failed(WorkflowFailed(f"it ran for more than {TIMEOUT:g} s")) from error
    if done.returncode:
        raise Failed(WorkflowFailed(f"act exited with {done.returncode}"))
