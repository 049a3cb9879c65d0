"""Finds the step of a compound `npm test` that can name its tests."""

import re
from collections.abc import Collection, Mapping
from dataclasses import replace

from autopr_core.testing.runners import LONGEST_COMMAND, Runner, recognise

_WORD = r"""(?:\\.|"(?:\\.|[^"\\])*+"|'[^']*+'|[^\s;&"'\\]|(?<!&)&(?!&))++"""
_TOKEN = re.compile(rf"&&|[;\n]|{_WORD}")
_CALL = re.compile(r"(?:npm run|npm run-script|(?:yarn|pnpm)(?: run)?) (\S+)")
_DEEPEST = 2  # scripts that call scripts
_MOST_STEPS = 20

Step = list[str]  # its words, still quoted


def runner_step(scripts: Mapping[str, str], files: Collection[str]) -> Runner | None:
    """None if `npm test` is nothing but that step, or has none."""
    steps = _steps(scripts.get("pretest", "")) + _steps(scripts.get("test", ""))
    runner = _widest(steps, scripts, _DEEPEST)
    is_all = len(steps) == 1 and recognise("npm test", scripts.get("test", ""), files).kind
    if is_all or not runner:
        return None
    return replace(recognise(runner.command, "", files), from_script=True, preparation=runner.preparation)


def _steps(script: str) -> list[Step]:
    steps: list[Step] = [[]]
    for token in _TOKEN.findall(script) if len(script) <= LONGEST_COMMAND else ():
        if token in ("&&", ";", "\n"):
            steps.append([])
        else:
            steps[-1].append(token)
    return [step for step in steps if step][:_MOST_STEPS]


def _widest(steps: list[Step], scripts: Mapping[str, str], depth: int) -> Runner | None:
    """Other runners are left out. Other steps before it stay, since they may build what it tests."""
    found, preparation = list[Runner](), ""
    for step in steps:
        if step[0] in ("cd", "if", "for", "while", "case", "{") or step[0].startswith("("):
            break  # what follows does not stand on its own
        if runner := _runner(step, scripts, depth):
            found.append(replace(runner, preparation=preparation + runner.preparation))
        else:
            preparation += f"{' '.join(step)}; "
    return min(reversed(found), key=_names_files, default=None)


def _runner(step: Step, scripts: Mapping[str, str], depth: int) -> Runner | None:
    words = step[step[0] == "cross-env" :]
    start = next((index for index, word in enumerate(words) if not re.match(r"\w+=", word)), len(words))
    export = f"export {' '.join(words[:start])}; " if start else ""
    # A coverage threshold fails any run of only some files.
    command = " ".join(word for word in words[start:] if not word.startswith("--coverage"))
    if call := _CALL.fullmatch(command):
        inner = _steps(scripts.get(call[1], ""))
        runner = _widest(inner, scripts, depth - 1) if depth else None
    else:
        runner = recognise(command + " --coverage=false" * ("jest" in words[start : start + 2]), "", ())
    return replace(runner, preparation=export + runner.preparation) if runner and runner.kind else None


def _names_files(runner: Runner) -> bool:
    return any("/" in word and word[0] != "-" for word in runner.command.split()[1:])
