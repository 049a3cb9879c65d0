"""Finds a sandbox that works on this machine. Only the user can choose the host."""

import shutil
from contextlib import suppress

from autopr_core.errors.sandbox import SandboxUnavailable
from autopr_core.errors.system import BadSetting
from autopr_core.testing.confinement import Job, Mount, fix_for
from autopr_core.testing.visibility import SYSTEM
from autopr_core.text import one_line, shorten
from autopr_shell.failure import Failed
from autopr_shell.sandbox.kinds import Bubblewrap, Container, Host, Sandbox

__all__ = ["Sandbox", "choose_sandbox"]

_PROBE_TIMEOUT = 30.0


def choose_sandbox(kind: str, image: str | None) -> Sandbox | None:
    if kind == "none":
        return Host()
    if kind in ("bwrap", "docker", "podman"):
        return _probed(kind, image)
    if kind != "auto":
        raise Failed(BadSetting("AUTOPR_SANDBOX", f"{kind!r} is not auto, bwrap, docker, podman or none"))
    for name in ("docker", "podman", "bwrap") if image else ("bwrap",):
        with suppress(Failed):
            return _probed(name, image)
    return None


def _probed(name: str, image: str | None) -> Sandbox:
    sandbox: Sandbox
    if not (program := shutil.which(name)):
        raise _unavailable(name, "it is not installed, or not on PATH.")
    if name == "bwrap":
        sandbox, mounts = Bubblewrap(program), tuple(Mount(path, path) for path in SYSTEM)
    elif image:
        sandbox, mounts = Container(program, name, image), ()
    else:
        raise _unavailable(name, "no image is set.")
    try:
        ran = sandbox.run(Job("true", "/", mounts, {}), _PROBE_TIMEOUT)
    except OSError as error:
        raise _unavailable(name, str(error)) from error
    if ran.exit_code:
        raise _unavailable(name, "it did not start in time." if ran.timed_out else ran.output)
    return sandbox


def _unavailable(name: str, detail: str) -> Failed:
    return Failed(SandboxUnavailable(name, shorten(one_line(detail), 400), fix_for(name, detail)))
