from argparse import Namespace
from importlib.util import find_spec

from autopr_core.errors.locate import MissingExtra
from autopr_shell.authoring import endpoint_of, no_model
from autopr_shell.failure import Failed, explain
from autopr_shell.progress import Progress
from entrypoints.cli.context import caller_of


def run(args: Namespace) -> None:
    if not all(map(find_spec, ("fastapi", "pygments", "uvicorn"))):
        raise Failed(MissingExtra("serve"))
    caller = caller_of(args)
    settings = caller.settings(None)  # also loads --env-file, which the workers inherit
    if not (settings.replay or endpoint_of(settings)):
        caller.report(Progress("serve", explain(no_model()), warning=True))

    from entrypoints.server.main import serve

    serve(caller.directory, args.port, args.workers, args.queue)
