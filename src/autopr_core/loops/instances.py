"""SWE-bench instances going in, and predictions coming out."""

import json
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, fields
from typing import Any

from returns.result import Failure, Result, Success

from autopr_core.stored import from_json

_REQUIRED = {
    "instance_id": (r"\w[\w.+-]{0,199}", "letters, digits and ._+- only"),  # it names a folder
    "repo": (r"[\w-]+/[\w.-]*\w[\w.-]*", "owner/name"),
    "base_commit": (r"[0-9a-fA-F]{7,64}", "a commit's hash"),
    "problem_statement": (r"(?s)\s*\S.*", "some text"),
}
_LISTS = ("fail_to_pass", "pass_to_pass", "gold_files")
_NOT_SPACE = re.compile(r"\S")


@dataclass(frozen=True)
class Instance:
    instance_id: str
    repo: str
    base_commit: str
    problem_statement: str
    install: str = ""
    setup: str = ""
    language: str = ""
    # The solver sees none of the rest.
    patch: str = ""
    gold_files: tuple[str, ...] = ()
    test_patch: str = ""
    test_cmd: str = ""
    fail_to_pass: tuple[str, ...] = ()
    pass_to_pass: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        for name, (pattern, wanted) in _REQUIRED.items():
            if not re.fullmatch(pattern, getattr(self, name)):
                raise ValueError(f"{name} must be {wanted}")

    @property
    def fixed_files(self) -> Sequence[str]:
        """A file that the fix adds cannot be ranked, so it is left out."""
        return self.gold_files or re.findall(r'(?m)^--- "?a/(.+?)"?\t?\n\+\+\+ ', self.patch)

    @property
    def set_up(self) -> str:
        """The machine's own Python is read-only in the sandbox, so pip gets an environment in the copy."""
        uses_pip = re.search(r"\bpip3?\b", self.install)
        steps = [
            "python3 -m venv .venv && . .venv/bin/activate" if uses_pip else "",
            self.install,
            self.setup,
        ]
        # `set -e` alone goes on after `a && b` where `a` fails.
        script = "\n[ $? = 0 ]\n".join(filter(None, steps))
        return script and f"set -e\n{script}"


def parse_instances(text: str) -> Result[list[Instance], str]:
    instances = []
    try:
        for place, record in _records(text):
            if isinstance(parsed := from_json(Instance, json.dumps(_normalised(record, place))), Failure):
                return Failure(f"{place}: {parsed.failure().replace('Value error, ', '')}")
            instances.append(parsed.unwrap())
    except (ValueError, RecursionError) as error:
        return Failure(str(error))
    for name, times in Counter(each.instance_id.casefold() for each in instances).most_common(1):
        if times > 1:
            return Failure(f"{name} is in it {times} times")
    return Success(instances) if instances else Failure("it holds no instance")


def _records(text: str) -> Iterator[tuple[str, Any]]:
    if text.lstrip().startswith("["):
        yield from ((f"item {n}", record) for n, record in enumerate(_decoded(text, "the list"), 1))
        return
    line, start, end = 1, 0, 0
    while found := _NOT_SPACE.search(text, end):  # jq spreads a record over many lines
        line, start = line + text.count("\n", start, found.start()), found.start()
        with _reading(f"line {line}"):
            record, end = json.JSONDecoder().raw_decode(text, start)
        yield f"line {line}", record


def _normalised(record: Any, place: str) -> dict[str, Any]:
    if not isinstance(record, dict):
        raise ValueError(f"{place} is not an object")
    known = {each.name for each in fields(Instance)}
    given = {key.lower(): value for key, value in record.items() if key.lower() in known and value}
    # The published data set holds each list as a string of JSON.
    return {
        key: _decoded(value, f"{place}: {key}") if key in _LISTS and isinstance(value, str) else value
        for key, value in given.items()
    }


def _decoded(text: str, place: str) -> Any:
    with _reading(place):
        return json.loads(text)


@contextmanager
def _reading(place: str) -> Iterator[None]:
    try:
        yield
    except json.JSONDecodeError as error:
        raise ValueError(f"{place} is not JSON ({error.msg})") from error


def chosen(instances: Sequence[Instance], names: Sequence[str]) -> Result[list[Instance], str]:
    """`names` are instances or repositories; none means all."""
    if unknown := set(names) - {name for each in instances for name in (each.instance_id, each.repo)}:
        return Failure(f"it has no instance or repository {min(unknown)}")
    return Success([each for each in instances if not names or {each.instance_id, each.repo} & set(names)])


def prediction(instance_id: str, model: str, patch: bytes) -> str:
    """One line of what `swebench.harness.run_evaluation` reads."""
    text = patch.decode(errors="replace")
    return json.dumps({"instance_id": instance_id, "model_name_or_path": model, "model_patch": text}) + "\n"
