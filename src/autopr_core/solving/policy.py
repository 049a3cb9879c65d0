"""What a fix may change. Asked of the plan, of each edit, and again of the patch before it is pushed."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from autopr_core.errors import Problem
from autopr_core.errors.proposal import BadProposal
from autopr_core.errors.solving import ProtectedPath
from autopr_core.gitignore import matches_patterns
from autopr_core.secrets import find_credential_spans, holds_secrets

PATCH_FILE = "changes.patch"
MAX_FILES = 100
MAX_PATCH_BYTES = 4_000_000
ABSENT = "000000"
_PLAIN_MODES = {ABSENT, "100644", "100755"}
# Workflows and owners decide what runs with secrets and who must review.
_ALWAYS_PROTECTED = (".git", "/.github", "codeowners", ".gitmodules")
# What is installed, what runs on a contributor's machine, and what other agents are told.
_SENSITIVE = r"""(?ix) (^|/)(
      [^/]+\.(lock|lockb|lockfile) | [^/]+[.-]lock\.(json|ya?ml|hcl) | npm-shrinkwrap\.json
    | package\.json | pnpm-workspace\.yaml | \.pnpmfile\.cjs | \.yarnrc(\.yml)? | \.yarn/.*
    | deno\.jsonc? | bunfig\.toml
    | pyproject\.toml | setup\.(py|cfg) | pipfile | (uv|pixi|pylock[^/]*)\.toml | environment\.ya?ml
    | (requirements|constraints)[^/]*\.(txt|in) | requirements/[^/]+\.(txt|in)
    | go\.(mod|sum|work|work\.sum) | cargo\.toml | \.cargo/.* | gemfile | [^/]+\.(gemspec|podspec|cabal)
    | pom\.xml | [^/]+\.gradle(\.kts)? | gradle\.properties | gradle/.* | \.mvn/.* | build\.sbt
    | composer\.json | mix\.exs | pubspec\.yaml | package\.(swift|resolved) | podfile | stack\.yaml
    | [^/]+\.[cf]sproj | directory\.[\w.]+\.props | nuget\.config | global\.json | module\.bazel | flake\.nix
    | \.pre-commit-config\.yaml | \.husky/.* | \.devcontainer/.* | \.vscode/.* | \.gitattributes
    | (agents?|claude|gemini)(\.\w+)?\.md | \.(cursor|windsurf|cline)rules | \.mcp\.json | \.aider[^/]*
    | \.(agents|claude|codex|cursor|gemini|windsurf|clinerules)/.* )$"""


@dataclass(frozen=True)
class Touched:
    old_mode: str
    mode: str
    blob: str
    path: str


def parse_touched(raw_diff: str) -> list[Touched]:
    """From `git diff-tree -r -z --raw --no-renames`, where a rename shows its deletion."""
    return [Touched(*row) for row in re.findall(r":(\d+) (\d+) \w+ (\w+) \w+\0([^\0]*)\0", raw_diff)]


def first_protected(paths: Iterable[str], patterns: Sequence[str]) -> str | None:
    """The built-in patterns are matched separately, so that no `!` in `patterns` applies to them."""
    for path in paths:
        if matches_patterns(path, _ALWAYS_PROTECTED) or matches_patterns(path, patterns):
            return path
    return None


def objection_to(touched: Sequence[Touched], patterns: Sequence[str]) -> Problem | None:
    if not 0 < len(touched) <= MAX_FILES:
        return BadProposal(PATCH_FILE, f"it changes {len(touched)} files, not 1 to {MAX_FILES}")
    if protected := first_protected((file.path for file in touched), patterns):
        return ProtectedPath(protected)
    for file in touched:
        if not _PLAIN_MODES.issuperset((file.old_mode, file.mode)):
            return BadProposal(PATCH_FILE, f"it changes the link or submodule {file.path}")
        if file.mode != ABSENT and holds_secrets(file.path):
            return BadProposal(PATCH_FILE, f"it writes {file.path}, a kind of file that holds secrets")
    return None


def adds_secret(old_lines: Iterable[str], new_lines: Iterable[str], known: Iterable[str]) -> bool:
    """Return whether a token, a private key or a `known` secret occurs more often than before.

    An existing one may stay or move. A value that only has a label, such as a test's password, is allowed.
    """
    known_secrets = list(known)
    return bool(_count_credentials(new_lines, known_secrets) - _count_credentials(old_lines, known_secrets))


def _count_credentials(lines: Iterable[str], known_secrets: Iterable[str]) -> Counter[str]:
    """Ignore white space, so that a private key can be indented differently."""
    text = "\n".join(lines)
    return Counter(
        "".join(text[start:end].split()) for start, end in find_credential_spans(text, known_secrets)
    )


def sensitive(paths: Iterable[str]) -> list[str]:
    """These may change, but a reviewer must be told."""
    return [path for path in paths if re.search(_SENSITIVE, path)]
