from argparse import ArgumentParser, Namespace

import shtab

from entrypoints.cli.arguments import build_parser
from entrypoints.console import show

_LIST = "git for-each-ref --format='%(refname:short)' refs/heads refs/remotes 2>/dev/null"
# Not shtab.cmd, whose `compgen -W` would run a branch that is named $(...).
_BRANCHES = {
    "bash": "_autopr_branches",
    "zsh": "_autopr_branches",
    "fish": "(_autopr_branches)",
    "preamble": {
        "bash": f"""_autopr_branches() {{
  {_LIST} |
    while read -r name; do [[ $name == "$1"* ]] && printf '%q\\n' "$name"; done
}}""",
        "zsh": f'_autopr_branches() {{ compadd "$@" -- $({_LIST}) }}',
        "fish": f"function _autopr_branches\n  {_LIST}\nend",
    },
}
_BY_METAVAR = {
    **dict.fromkeys(["FILE", "ISSUE"], shtab.FILE),
    **dict.fromkeys(["DIR", "REPO"], shtab.DIRECTORY),
    **dict.fromkeys(["REF", "BRANCH"], _BRANCHES),
}


def run(args: Namespace) -> None:
    parser = build_parser()
    _mark_values(parser)
    show(shtab.complete(parser, args.shell))


def _mark_values(parser: ArgumentParser) -> None:
    """Done here, so that the parser itself never imports shtab."""
    for action in parser._actions:
        if isinstance(action.choices, dict):
            for command in action.choices.values():
                _mark_values(command)
        elif action.metavar in _BY_METAVAR:
            vars(action)["complete"] = _BY_METAVAR[action.metavar]
