"""The three ways to run a job: in bubblewrap, in a container, or on the host."""

import os
import uuid
from dataclasses import dataclass
from typing import ClassVar

from autopr_core.testing.confinement import Job, bwrap_arguments, container_arguments, shell_arguments
from autopr_core.testing.values import Ran
from autopr_shell.sandbox.process import run_bounded


@dataclass(frozen=True)
class Bubblewrap:
    program: str
    name: ClassVar[str] = "bwrap"

    def run(self, job: Job, timeout: float) -> Ran:
        # bwrap is process 1 inside, where its own environment can be read whatever --clearenv says.
        return run_bounded([self.program, *bwrap_arguments(job)], {}, timeout, output_limit=job.output_limit)


@dataclass(frozen=True)
class Container:
    program: str
    name: str
    image: str

    def run(self, job: Job, timeout: float) -> Ran:
        label = f"autopr-{uuid.uuid4().hex}"
        arguments = container_arguments(job, self.name, self.image, label, f"{os.getuid()}:{os.getgid()}")
        try:
            return run_bounded([self.program, *arguments], os.environ, timeout, output_limit=job.output_limit)
        finally:  # the container outlives a client that is killed
            at_once = ["--time=0"] * (self.name == "podman")
            run_bounded([self.program, "rm", "--force", *at_once, label], os.environ, 20)


@dataclass(frozen=True)
class Host:
    name: ClassVar[str] = "none"

    def run(self, job: Job, timeout: float) -> Ran:
        return run_bounded(
            shell_arguments(job),
            job.variables,
            timeout,
            job.directory,
            tethered=True,
            output_limit=job.output_limit,
        )


Sandbox = Bubblewrap | Container | Host
