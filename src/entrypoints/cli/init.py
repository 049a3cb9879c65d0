import re
from argparse import Namespace
from pathlib import Path

from autopr_core.doctor.environments import FREE_PLAN
from autopr_core.doctor.workflows import APP_KEY, PULLS_SETTING
from autopr_shell.actions.scaffold import choose_action, render_workflows, write_workflows
from autopr_shell.git import Git
from entrypoints.console import show, show_json


def run(args: Namespace) -> None:
    root, action = Git.open(Path.cwd()).directory, choose_action(args.action)
    app = args.app or args.app_for_issues
    environment = args.environment or ("autopr" if app else None)  # an App's key always needs one
    options = {"app": app, "app_for_issues": args.app_for_issues, "environment": environment}
    written = write_workflows(root, render_workflows(action, **options), force=args.force)
    steps = _steps_left(action, **options)
    if args.json:
        show_json({"action": action, "written": written, "steps": steps})
        return
    show("\n".join(f"Wrote {name}" for name in written) or "The workflows are up to date.")
    show("\nLeft to do:\n" + "\n".join(f"  {number}. {step}" for number, step in enumerate(steps, 1)))


def _steps_left(action: str, *, app: bool, app_for_issues: bool, environment: str | None) -> list[str]:
    place = f" --env '{environment}'" if environment else ""
    steps = []
    if not re.search(r"^\./|@[0-9a-f]{40}$", action):
        steps.append(f"Pin {action} to a full commit SHA, since a tag or a branch can move.")
    if environment:
        steps.append(f"Under Settings > Environments, create {environment!r} for the default branch only.")
    if app:
        access = "Contents and Issues (write)" if app_for_issues else "Contents (read)"
        steps.append(
            f"Create a GitHub App with {access} and Pull requests (write), install it here, and run:\n"
            f"       gh variable set AUTOPR_APP_CLIENT_ID{place}\n"
            f"       gh secret set {APP_KEY}{place} < KEY.pem"
        )
    if not app_for_issues:
        steps.append(f'Under Settings > Actions > General, turn on "{PULLS_SETTING}".')
    return [
        *steps,
        "Commit both files to the default branch, and push it.",
        "Name a model. Issues need one; branches only get better text from it.\n"
        "     Under Settings > Environments, create 'autopr-model' for the default branch only, and run:\n"
        "       gh variable set AUTOPR_PROVIDER --body openai\n"
        "       gh secret set AUTOPR_API_KEY --env autopr-model\n"
        f"     {FREE_PLAN}\n"
        "     The key is then open to anyone who may push.",
        "For issues, make the label: gh label create autopr\n"
        "     Say how to install what your tests need: setup_command in .github/autopr.toml.\n"
        "     To have a pull request revised, comment /autopr on it.",
        "Start a branch named ai/NAME from that commit, and push it. To try it here first: autopr act",
        "Check all of this: autopr doctor",
    ]
