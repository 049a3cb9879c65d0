"""Notices a run that ended at a failure, with tests still to come."""

import re

_FLAG = re.compile(r"--?(failfast|bail)(?![= ](0|false)\b)(?![\w-])")
_PYTEST = re.compile(r"(?m)^!+ (?:xdist\S* )?(?:stopping after|Interrupted: )")
_CARGO = re.compile(r"(?m)^error: test failed, to rerun")
_CARGO_WENT_ON = re.compile(r"(?m)^error: \d+ targets? failed")


def asks_to_stop(command: str) -> bool:
    """For the runners that do not say that they stopped."""
    return bool(_FLAG.search(command)) or {"unittest", "-f"} <= set(command.split())


def abandoned(output: str) -> tuple[str, ...]:
    if _PYTEST.search(output) or (_CARGO.search(output) and not _CARGO_WENT_ON.search(output)):
        return ("",)
    # A panic ends the tests of its Go package only.
    packages, panicked = [], False
    for word, package in re.findall(r"(?m)^panic: |^(ok|FAIL) *\t(\S+)", output):
        if panicked and word == "FAIL":
            packages.append(f"{package}::")
        panicked = not word
    return tuple(packages)
