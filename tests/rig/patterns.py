"""Finds every regular expression in the source, and the texts that would make each one backtrack."""

import ast
import importlib
import inspect
import re
import sys
from contextlib import ExitStack, suppress
from functools import partial
from re import _compiler, _parser
from unittest import mock

from tests.rig.invariants import TARGETS
from tests.rig.launcher import OUR_MODULES
from tests.rig.seeds import SEEDS

_ANCHORED = {"match", "fullmatch"}
_METHODS = {*_ANCHORED, "search", "sub", "split", "findall", "finditer"}
_CHARACTERS = "aA0 \n.-_/:*`'\"<>[(|#=@\\é"


def our_patterns():
    """Each pattern with the method that is called on it, to the place that it is known by."""
    found = {}
    modules = {name: importlib.import_module(name) for name in OUR_MODULES}
    trees = {name: ast.parse(inspect.getsource(module)) for name, module in modules.items()}
    uses = {
        name: [n for n in ast.walk(tree) if getattr(n, "attr", "") in _METHODS]
        for name, tree in trees.items()
    }
    for place, module in modules.items():
        for name, value in vars(module).items():
            for pattern in _patterns_in(value):
                for method in _methods(name, value, place, uses):
                    found.setdefault((pattern, method), f"{place}.{name}")
        for call in ast.walk(trees[place]):
            if (
                isinstance(call, ast.Call)
                and call.func in uses[place]
                and ast.unparse(call.func.value) == "re"
            ):
                with suppress(NameError):  # built from local names, and caught below
                    flags = [word.value for word in call.keywords if word.arg == "flags"]
                    values = [eval(ast.unparse(node), vars(module)) for node in [call.args[0], *flags]]
                    found.setdefault((re.compile(*values), call.func.attr), place)
    return _seen_in_use() | found


def _patterns_in(value):
    if isinstance(value, re.Pattern):
        return [value]
    items = value.values() if isinstance(value, dict) else value if isinstance(value, list | tuple) else []
    return [pattern for item in items for pattern in _patterns_in(item)]


def _methods(name, value, place, uses):
    nodes = uses[place] if name.startswith("_") else [node for each in uses.values() for node in each]
    receiver = name if isinstance(value, re.Pattern) else "pattern"  # one of a table, in a loop
    return {node.attr for node in nodes if ast.unparse(node.value).split(".")[-1] == receiver} or {"search"}


def _seen_in_use():
    seen = {}

    def spy(method, real, pattern, *args, **options):
        if (place := sys._getframe(1).f_globals["__name__"]) in OUR_MODULES:
            seen[re.compile(pattern, options.get("flags", 0)), method] = place
        return real(pattern, *args, **options)

    with ExitStack() as stack:
        for method in _METHODS:
            stack.enter_context(mock.patch.object(re, method, partial(spy, method, getattr(re, method))))
        for name in ("sanitisers", "outputs"):
            for seed in SEEDS[name]:
                TARGETS[name](seed)
    return seen


def use(pattern, method, text):
    text = text.encode() if isinstance(pattern.pattern, bytes) else text
    return getattr(pattern, method if method in _ANCHORED else "findall")(text)


def pumps(pattern):
    """For each repeat: a text that leads up to it, and one that it takes. Both together may repeat too."""
    tree, found = _parser.parse(pattern.pattern, pattern.flags), set()

    def walk(nodes, lead):
        """Returns `lead` with a short text that `nodes` match."""
        for kind, value in nodes:
            if kind.name.endswith("_REPEAT"):
                fewest, most, body = value
                once = walk(body, lead).removeprefix(lead)
                if most > 1:
                    for unit in {once, *_taken_by(body, pattern.flags)} - {""}:
                        found.update([(lead, unit), ("", lead + unit), ("", lead or unit)])
                lead += once * fewest
            elif kind.name == "BRANCH":
                lead = [walk(branch, lead) for branch in value[1]][0]  # noqa: RUF015 (every branch is walked)
            elif kind.name in ("SUBPATTERN", "ATOMIC_GROUP"):
                lead = walk(value[-1] if kind.name == "SUBPATTERN" else value, lead)
            elif kind.name.startswith("ASSERT"):
                walk(value[1], lead)
            elif kind.name == "LITERAL":
                lead += chr(value)
            elif kind.name in ("IN", "ANY", "NOT_LITERAL"):
                lead += "".join(_taken_by(_parser.SubPattern(tree.state, [(kind, value)]), pattern.flags)[:1])
        return lead

    walk(tree, "")
    return sorted(
        found | {("", f"\n{unit}") for lead, unit in found if not lead and "^" in str(pattern.pattern)}
    )


def _taken_by(nodes, flags):
    return list(filter(_compiler.compile(nodes, flags).fullmatch, _CHARACTERS))
