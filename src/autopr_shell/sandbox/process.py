"""Runs a program with bounds on its time and output, and ends its children with it."""

import os
import select
import signal
import subprocess
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress

from autopr_core.testing.confinement import OUTPUT_LIMIT
from autopr_core.testing.values import Ran
from autopr_core.text import CUT, printable
from autopr_shell.interrupts import pause

_POLL = 0.05
# Nothing is written to the pipe, so the read ends when we do.
_TETHER = 'exec 3<&0; ( (read _ <&3; kill -9 0) >/dev/null 2>&1 & ); exec "$@" </dev/null 3<&-'


def run_bounded(
    arguments: Sequence[str],
    variables: Mapping[str, str],
    timeout: float,
    directory: str = "/",
    *,
    tethered: bool = False,
    output_limit: int = OUTPUT_LIMIT,
) -> Ran:
    """A `tethered` program ends even if this process is killed outright."""
    started = time.monotonic()
    head_size = output_limit // 4
    head = bytearray()
    tail = bytearray()  # deleting from its start takes constant time
    was_cut = False
    timed_out = False
    with subprocess.Popen(
        ["/bin/sh", "-c", _TETHER, "sh", *arguments] if tethered else arguments,
        cwd=directory,
        env=variables,
        stdin=subprocess.PIPE if tethered else subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        start_new_session=True,
    ) as process:
        assert process.stdout
        try:
            while not (timed_out := time.monotonic() - started >= timeout):
                pause()
                has_ended = process.poll() is not None
                if select.select([process.stdout], [], [], _POLL)[0]:
                    if not (chunk := os.read(process.stdout.fileno(), 1 << 16)):
                        process.wait(timeout - (time.monotonic() - started))
                        break
                    if len(head) < head_size:
                        head += chunk
                    else:
                        tail += chunk
                    if len(head) + len(tail) > output_limit:
                        del tail[: len(head) + len(tail) - output_limit]
                        was_cut = True
                elif has_ended:  # a child that it left behind holds the pipe open
                    break
        except subprocess.TimeoutExpired:
            timed_out = True
        finally:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(process.pid, signal.SIGKILL)
            if timed_out:  # the pipe closes once the sandbox's processes are gone
                select.select([process.stdout], [], [], _POLL)
    if was_cut:
        head += CUT.encode()
    output = printable((head + tail).decode(errors="replace"))
    return Ran(process.returncode, output, time.monotonic() - started, timed_out)
