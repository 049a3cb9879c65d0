"""What the tests of `batch` and `eval` share: the routes of Actions, and stopping a command part-way."""

import os
import shlex
import signal
import sys

from tests.rig.server import Response

PYTHON = f"{shlex.quote(sys.executable)} -S"
NO_GAP = {"autopr_core.loops.pacing.GAP": 0.0}


class Actions:
    """The workflow autopr.yml, and the listing of issues by label."""

    def __init__(self, github):
        self.github, self.state, self.started = github, "active", []
        github.more_routes |= {
            "GET /issues": self._labelled,
            "GET /actions/workflows/autopr.yml": self._workflow,
            "POST /actions/workflows/autopr.yml/dispatches": self._dispatch,
        }

    def _labelled(self, request, _):
        label, state = {"name": request.query["labels"]}, request.query["state"]
        found = [
            issue for issue, _ in self.github.issues if label in issue["labels"] and issue["state"] == state
        ]
        return self.github.page(request, found)

    def _workflow(self, *_):
        return Response(200, {"state": self.state}) if self.state else Response(404, {"message": "Not Found"})

    def _dispatch(self, request, _):
        self.started.append(request.json)
        return Response(204, b"")


def press_ctrl_c(started):
    """A terminal sends it to the whole process group."""
    os.killpg(started.pid, signal.SIGINT)
    done = started.finish(30)
    assert (done.returncode, "Traceback" in done.stderr) == (130, False), done.stderr
    return done
