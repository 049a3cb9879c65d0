from argparse import Namespace
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from autopr_core.errors.loops import FlagsClash, SelfTestFailed
from autopr_core.live_pr.record import digest
from autopr_core.loops.scores import TOPS, Scored, eval_report
from autopr_core.text import count
from autopr_shell.caller import Caller
from autopr_shell.failure import Failed, explain
from autopr_shell.loops.attempt import model_name
from autopr_shell.loops.data_set import open_data_set, read_instances
from autopr_shell.loops.evaluation import PREDICTIONS_FILE, Evaluation, check_setup_allowed, evaluate
from autopr_shell.loops.ranking import rank_all
from autopr_shell.loops.self_test import NOTICE, self_test
from autopr_shell.proposals import default_folder
from entrypoints.cli.context import caller_of
from entrypoints.cli.looping import (
    DEFAULT_BUDGET,
    cost_cells,
    exit_on_failures,
    loop_of,
    refuse_flags,
    show_table,
    summary,
)
from entrypoints.console import show, show_json


def run(args: Namespace) -> None:
    if not args.locate:
        refuse_flags(args, "without --locate", "semantic")
    if args.self_test:
        refuse_flags(args, "with --self-test", "locate", "patch", "only", "clones", "out", "test_command")
        _self_test(args, caller_of(args))
    else:
        _measure(args, caller_of(args))


def _measure(args: Namespace, caller: Caller) -> None:
    file, settings = args.file.resolve(), caller.settings(None)
    instances = read_instances(args.file, args.only or ())
    out: Path = (args.out or default_folder(caller.home, f"eval-{digest(str(file))}")).resolve()
    if args.replays and args.replays.resolve() == out:
        raise Failed(FlagsClash("--replay", "for the run's own folder, whose transcripts it would overwrite"))
    solves = not (args.locate or args.patch)
    if solves and not args.replays:
        model_name(settings)
    if not (args.locate or args.allow_setup):
        check_setup_allowed(caller, instances)
    data = open_data_set(caller, file, instances, args.clones)
    if args.locate:
        model = settings.embedding_model if args.semantic else None
        rows = rank_all(data, out, model, loop_of(args), fresh=args.fresh)
    else:
        budget, replays = args.budget or DEFAULT_BUDGET, args.replays and args.replays.resolve()
        plan = Evaluation(out, budget, args.fresh, args.allow_setup, replays, args.patch)
        rows = evaluate(caller, data, plan, loop_of(args))
    more = {"predictions": str(out / PREDICTIONS_FILE)} if solves else {}
    _show(list(zip(instances, rows, strict=True)), more, as_json=args.json)
    exit_on_failures(rows)


def _self_test(args: Namespace, caller: Caller) -> None:
    scored, faults = self_test(caller, loop_of(args))
    verdict = explain(SelfTestFailed("; ".join(faults))) if faults else "passed"
    _show(scored, {"self_test": verdict, "note": NOTICE}, as_json=args.json)
    exit_on_failures([row for _, row in scored])
    if faults:
        raise SystemExit(1)


def _show(scored: Scored, more: Mapping[str, str], *, as_json: bool) -> None:
    result = eval_report(scored)
    if as_json:
        show_json({**result, **more})
        return
    figures = [*(f"Acc@{k}" for k in TOPS), "Calls", "Tokens", "Seconds"]
    lines = [
        [
            *(each["instance_id"], each["outcome"]),
            *({None: "", 0: "no", 1: "yes"}[hit] for hit in each["acc"].values()),
            *(*cost_cells(each), each["detail"].partition("\n")[0]),
        ]
        for each in result["instances"]
    ]
    show_table(["Instance", "Outcome", *figures, "Note"], lines)
    show("")
    groups = {**result["groups"], "all": result["total"]}
    show_table(
        ["Group", "Instances", "Resolved", *figures],
        [[name, *_cells(total)] for name, total in groups.items()],
    )
    show(f"\n{count(len(scored), 'instance')}: {summary(result['total'])}")
    for name, text in more.items():
        show(f"{name.replace('_', '-').capitalize()}: {text}")


def _cells(total: Mapping[str, Any]) -> list[object]:
    shares = [total["resolve_rate"], *total["acc"].values()]
    return [
        total["instances"],
        *("" if share is None else f"{share:.1%}" for share in shares),
        *cost_cells(total),
    ]
