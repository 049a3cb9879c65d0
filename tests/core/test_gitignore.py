"""`protected_paths` patterns, compared with git's own matcher."""

import random
import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st

from autopr_core.gitignore import find_pattern_error, matches_patterns
from autopr_core.solving.policy import first_protected

PATTERN_COMPONENTS = ["a", "b", "c.md", "*", "**", "*.md", "?", "[ab]", "[!a]", "a*", "\\[id\\]"]
PATH_COMPONENTS = ["a", "b", "ab", "c.md", "[id]"]


@pytest.mark.parametrize(
    ("patterns", "path", "expected"),
    [
        (["a/**/b/**/c"], "a/b/x/c", True),
        (["a/**/b/**/c"], "a/x/b/c", True),
        (["a/**/b/**/c"], "a/x/c", False),
        (["src/*.py"], "src/deep/a.py", False),
        (["DB/**/*.SQL"], "db/A/b.sql", True),
        (["données/"], "x/DONNÉES/a", True),
        (["./db"], "db/a", True),
        (["db/*", "!db/README.md"], "db/readme.md", False),
        (["db/*", "!db/README.md"], "db/schema.sql", True),
        (["db/", "!db/README.md"], "db/README.md", True),
        (["\\#notes", "\\!urgent"], "!urgent", True),
        (["# a comment", ""], "# a comment", False),
        (["*.sql"], "line\nbreak/a.sql", True),
    ],
)
def test_a_pattern_protects_what_git_would_ignore(patterns, path, expected):
    assert (first_protected([path], patterns) == path) is expected


@pytest.mark.parametrize("path", [".github/workflows/ci.yml", "docs/CODEOWNERS", ".gitmodules", "a/.git/b"])
def test_negation_does_not_apply_to_built_in_paths(path):
    assert first_protected([path], ["!*", "!**", "!.github/", f"!{path}"]) == path


def generate_pattern(generator):
    glob = "/".join(generator.choices(PATTERN_COMPONENTS, k=generator.randint(1, 4)))
    return generator.choice(["", "", "/", "!", "!/"]) + glob + generator.choice(["", "", "/"])


def test_random_patterns_match_as_in_git(repo):
    generator = random.Random(0)
    paths = {"/".join(generator.choices(PATH_COMPONENTS, k=generator.randint(1, 4))) for _ in range(150)}
    for _ in range(200):
        patterns = [generate_pattern(generator) for _ in range(generator.randint(1, 4))]
        repo.write({".gitignore": "\n".join(patterns)})
        ignored = subprocess.run(
            ["git", "check-ignore", "--stdin"],
            input="\n".join(paths),
            cwd=repo.path,
            env=repo.env,
            capture_output=True,
            text=True,
        )
        assert not any(map(find_pattern_error, patterns))
        matched = {path for path in paths if matches_patterns(path, patterns)}
        assert matched == set(ignored.stdout.splitlines()), patterns


@pytest.mark.parametrize(
    ("pattern", "expected"),
    [
        ("db/[a-", "not closed"),
        ("a[b/c]", "not closed"),
        ("[z-a].py", "ascending"),
        ("db\\", "no character to escape"),
        ("db\\migrations", "separate directories"),
        ("../db", "from the repository's root"),
        ("a//b", "empty"),
        ("!", "empty"),
        ("/", "empty"),
        ("a\nb", "separate item"),
        ("[[:digit:]]*", "[0-9]"),
    ],
)
def test_an_invalid_pattern_is_explained(pattern, expected):
    assert expected in find_pattern_error(pattern)


@pytest.mark.filterwarnings("ignore::FutureWarning")  # re warns of `[[` and `--` in a character set
@given(st.text("ab/*?[]!^-\\.# ", max_size=8))
def test_an_accepted_pattern_never_raises(pattern):
    if find_pattern_error(pattern) is None:
        assert first_protected([".github/a", "a/b"], [pattern]) == ".github/a"
        assert matches_patterns("a/b", [pattern, "*"])
