"""Reads from a run's log and evidence how each of its steps stands."""

from dataclasses import dataclass
from typing import Literal

from autopr_core.runs.run import STATUS, Run, State

StepState = Literal["idle", "active", "ok", "warning", "error"]

STEPS = ("fetch", "locate", "plan", "edit", "test", "describe", "publish")
_STEP_OF_STAGE = {step: step for step in STEPS} | {"clone": "fetch", "create": "publish"}
_OF_VERDICT: dict[str, StepState] = {"passed": "ok", "untested": "warning", "failed": "error"}
_OF_CURRENT_STEP: dict[State, StepState] = {
    "queued": "idle",
    "needs_consent": "warning",
    "working": "active",
    "cancelling": "active",
    "publishing": "active",
    "rejected": "idle",
    "failed": "error",
    "cancelled": "warning",
}


@dataclass(frozen=True)
class Step:
    name: str
    state: StepState


def steps_of(run: Run) -> list[Step]:
    path = _path(run)
    states: dict[str, StepState] = dict.fromkeys(path, "ok")
    states |= {_STEP_OF_STAGE.get(entry.stage, ""): "warning" for entry in run.log if entry.warning}
    if run.facts and run.facts.evidence:
        states["test"] = _OF_VERDICT[run.facts.evidence.verdict]
    elif "test" in path and path[-1] == "edit":  # sent back for a repair
        states["test"] = "warning"
    if run.state == "ready":
        states["publish"] = "error" if run.errors else "idle"
    elif run.state in _OF_CURRENT_STEP:
        states[path[-1]] = _OF_CURRENT_STEP[run.state]
    return [Step(name, states.get(name, "idle")) for name in STEPS]


def progress_of(run: Run) -> float:
    """The share of the steps that are behind it. A repair does not take it back."""
    return 1.0 if run.state == "approved" else round(max(map(STEPS.index, _path(run))) / len(STEPS), 2)


def _path(run: Run) -> list[str]:
    """The steps in the order in which they were entered."""
    if run.facts and run.facts.outcome == "proposed" and STATUS[run.state] == "done":
        return list(STEPS)
    path = [STEPS[0]]
    for step in filter(None, (_STEP_OF_STAGE.get(entry.stage) for entry in run.log)):
        if step != "test" or "edit" in path:  # before that, the sandbox only serves the plan
            path.append(step)
    return path
