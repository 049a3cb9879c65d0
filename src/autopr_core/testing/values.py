"""What goes into a run, and what comes out."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

Outcome = Literal["passed", "failed", "skipped"]
Interruption = Literal["ran out of time", "needs a program that the sandbox lacks", "was killed"]


@dataclass(frozen=True)
class Edited:
    content: bytes
    executable: bool


Edits = Mapping[str, Edited | None]  # None deletes


@dataclass(frozen=True)
class Ran:
    exit_code: int
    output: str
    seconds: float
    timed_out: bool


@dataclass(frozen=True)
class Case:
    name: str
    outcome: Outcome
    detail: str = ""
    is_group: bool = False  # a whole file or package that did not load, so its tests have no results
    failed_parts: frozenset[str] = frozenset()  # unittest names a subtest only when it fails
    has_unstable_error: bool = False  # its message differed between two runs of the same code


@dataclass(frozen=True)
class Results:
    ran: Ran
    cases: Mapping[str, Case] = field(default_factory=dict)  # empty if the runner names no tests
    found_nothing: bool = False
    abandoned: tuple[str, ...] = ()  # how names start where a failure ended the run; "" stands for all
    flaky: frozenset[str] = frozenset()  # tests that failed in one of two runs of the same code
    is_truncated: bool = False  # the output was too long to read the results from

    def left_out(self, name: str) -> bool:
        """Whether the run may have ended before it got to that test."""
        return name not in self.cases and name.startswith(self.abandoned)

    def named(self, outcome: Outcome) -> set[str]:
        return {name for name, case in self.cases.items() if case.outcome == outcome}

    @property
    def groups(self) -> set[str]:
        return {name for name, case in self.cases.items() if case.is_group}

    @property
    def lacks_pytest(self) -> bool:
        return self.ran.output.endswith("No module named pytest\n")

    @property
    def lacks_program(self) -> bool:
        return self.ran.exit_code in (126, 127) or self.lacks_pytest

    @property
    def interruption(self) -> Interruption | None:
        """Completes "the test command …" if it did not get to its own end."""
        if self.ran.timed_out:
            return "ran out of time"
        if self.lacks_program:
            return "needs a program that the sandbox lacks"
        if self.ran.exit_code < 0 or 128 < self.ran.exit_code <= 128 + 31:
            return "was killed"
        return None

    @property
    def is_clean(self) -> bool:
        ended_well = self.ran.exit_code == 0 or self.found_nothing
        return ended_well and not self.interruption and not self.named("failed")


NO_TESTS = Results(Ran(0, "", 0.0, False), found_nothing=True)  # the base, for test files that it lacks
