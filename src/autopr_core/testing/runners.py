"""Makes a test command name its tests, and narrows it to some files where its runner allows."""

import posixpath
import re
import shlex
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

from autopr_core.testing.detection import PYTHON_TEST
from autopr_core.testing.stopping import asks_to_stop
from autopr_core.testing.values import Results

_JS_TEST = re.compile(r"([._-](test|spec)|^(?>(.*?/)??__tests__/).*|(^|/)test[^/]*)\.[cm]?[jt]sx?$")
_NPM_TEST = ("npm test", "npm run test")
LONGEST_COMMAND = 2_000  # characters; each word is looked for among all files
_PYTEST = "--continue-on-collection-errors --maxfail=0 -o junit_family=xunit1 --junitxml={report}"
_SWITCH = re.compile(r"-[qvxsl]+|-r\w+|-n\w+|--[\w-]+=.*|--(quiet|verbose|exitfirst|strict[\w-]*)|[^-].*")


@dataclass(frozen=True)
class _Kind:
    pattern: str
    flags: str  # added at the end
    test_file: re.Pattern[str] | None = None  # if it takes files as arguments


_KINDS = [
    _Kind(r"(?!make )(\S+ )*?(?<! -[^m] )(\S*/)?py\.?test( |$)", _PYTEST, PYTHON_TEST),
    _Kind(r"(?>\S*python)\S*+ -m unittest( |$)", "-v"),
    _Kind(r"go test( |$)", "-v", re.compile(r"_test\.go$")),
    _Kind(r"(npx )?jest( |$)", "--json --outputFile={report}", _JS_TEST),
    _Kind(r"(npx )?vitest( |$)", "--reporter=default --reporter=json --outputFile.json={report}", _JS_TEST),
    _Kind(r"(npx )?mocha(?!.* (-R|--reporter))( |$)", "--reporter=tap --no-bail"),
    _Kind(r"node --test$", "", _JS_TEST),
]


@dataclass(frozen=True)
class Runner:
    command: str
    kind: _Kind | None = None  # None if the command must run as it stands
    through_npm: bool = False
    targets: tuple[str, ...] = ()  # the command's own path arguments
    from_script: bool = False  # a step of an npm script, run without npm
    preparation: str = ""  # the steps that run before it, whether or not they succeed
    stops_early: bool = False  # at its first failure

    def select(self, paths: Iterable[str]) -> tuple[str, ...]:
        """Those of `paths` that the command covers and can run alone."""
        if not (self.kind and self.kind.test_file) or (self.through_npm and self.targets):
            return ()
        scopes = tuple(f"{_folder(target)}/".removeprefix("./") for target in self.targets) or ("",)
        tests = filter(self.kind.test_file.search, paths)
        return tuple(sorted({path for path in tests if f"{path}/".startswith(scopes)}))

    def at_base(self, selection: Sequence[str], files: Collection[str]) -> tuple[str, ...]:
        """The same selection among the base's `files`. Go runs a file with its whole package."""
        packages = {posixpath.dirname(path) for path in selection if path.endswith(".go")}
        return self.select(path for path in files if path in selection or posixpath.dirname(path) in packages)

    def invocation(self, selection: Sequence[str], report: str) -> str:
        """A shell command. The variable also reaches a pytest that make or a script starts."""
        report = shlex.quote(report)
        if not self.kind:
            options = " ".join([_PYTEST.format(report=report), *map(shlex.quote, selection)])
            return f"export PYTEST_ADDOPTS={shlex.quote(options)}\n{self.command}"
        command = self.command
        if selection:
            for target in self.targets:
                command = " ".join(f"{command} ".rsplit(f" {target} ", 1)).strip()
        paths = (posixpath.dirname(path) if path.endswith(".go") else path for path in selection)
        arguments = shlex.join(dict.fromkeys(f"./{path}" for path in paths))
        parts = [command, "--" * self.through_npm, self.kind.flags.format(report=report), arguments]
        path = 'export PATH="$PWD/node_modules/.bin:$PATH"\n' * self.from_script
        return path + self.preparation + " ".join(filter(None, parts))

    def is_missing(self, results: Results) -> bool:
        """Whether the runner itself is not installed. Any other missing program may be the change's doing."""
        program = self.command.partition(" ")[0]
        unknown = any(f" {program}: {words}not found" in results.ran.output for words in ("", "command "))
        return results.lacks_pytest or (results.lacks_program and unknown and "/" not in program)

    @property
    def leaves_reports(self) -> bool:
        return bool(re.search(r"\b(mvnw?|gradlew?)\b", self.command))


def recognise(command: str, script: str, files: Collection[str]) -> Runner:
    """`script` is what `npm test` runs."""
    command = command.strip()
    through_npm = command in _NPM_TEST
    inner = script if through_npm else command
    if len(inner) > LONGEST_COMMAND:
        return Runner(command)
    kind = next((kind for kind in _KINDS if re.match(kind.pattern, inner)), None)
    if not kind or re.search(r"[;&|<>`$()#*\n]|^(\S*/)?(ba)?sh ", inner):
        return Runner(command, stops_early=asks_to_stop(inner))
    words = re.sub(f"^{kind.pattern}", "", inner).split()
    targets = tuple(
        word
        for previous, word in zip(["-q", *words], words, strict=False)
        if _SWITCH.fullmatch(previous) and _is_path(_folder(word), files)
    )
    stops_early = asks_to_stop(inner) and "--no-bail" not in kind.flags
    return Runner(command, kind, through_npm, targets, stops_early=stops_early)


def presence_test(command: str, script: str) -> tuple[str, str] | None:
    """The program that `command` starts with, and a quick shell test that it is installed."""
    line = script if command in _NPM_TEST else command
    if python := re.match(r"([\w./-]++) -m pytest( |$)", line):
        finds = "from importlib.util import find_spec; raise SystemExit(not find_spec('pytest'))"
        return "pytest", f"{python[1]} -c {shlex.quote(finds)}"
    if program := re.match(r"\w[\w.-]*+(?= |$)", line):  # one with a path may be the change's to add
        path = 'PATH="$PWD/node_modules/.bin:$PATH"; ' * (command in _NPM_TEST)
        return program[0], f"{path}command -v {program[0]}"
    return None


def _folder(target: str) -> str:
    return posixpath.normpath(target.removesuffix("/..."))


def _is_path(path: str, files: Collection[str]) -> bool:
    return path == "." or path in files or any(file.startswith(f"{path}/") for file in files)
