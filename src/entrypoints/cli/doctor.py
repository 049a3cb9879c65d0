from argparse import Namespace
from dataclasses import asdict

from autopr_core.doctor.findings import is_healthy, render
from autopr_shell.flows.doctor import examine
from entrypoints.cli.context import build_caller
from entrypoints.console import show, show_json


def run(args: Namespace) -> None:
    checks = examine(build_caller(args))  # an invalid --env-file is one of its findings
    if args.json:
        listed = [{"name": name, **asdict(finding)} for name, finding in checks.items()]
        show_json({"ok": is_healthy(checks), "checks": listed})
    else:
        show(render(checks))
    if not is_healthy(checks):
        raise SystemExit(1)  # each failure is explained above
