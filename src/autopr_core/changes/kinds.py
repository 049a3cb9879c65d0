"""Tells source, tests, docs, configuration and generated files apart by path, in any language."""

import re
from enum import StrEnum


class Kind(StrEnum):
    """In the order that a reviewer cares."""

    SOURCE = "Source"
    TEST = "Tests"
    DOCS = "Docs"
    CONFIG = "Build and config"
    GENERATED = "Generated"


_LOCK_FILE = r"""
    \.(lock|lockb|lockfile)$ | [.-]lock\.(json|ya?ml|hcl)$
  | (^|/)(go\.(work\.)?sum | npm-shrinkwrap\.json | (package|cartfile)\.resolved | pylock\.([^/.]+\.)?toml)$
"""
_GENERATED = r"""
    (^|/)(vendor|_vendor|third[_-]party|node_modules|dist|generated|__generated__|__snapshots__|\.yarn)/
  | [.-]min\.(m?js|css)$ | \.(m?js|css|ts)\.map$ | \.snap$ | \.bundle\.js$
  | \.pb(\.gw)?\.(go|cc|h|swift|dart)$ | _pb2(_grpc)?\.pyi?$ | _pb\.(js|rb|d\.ts)$
  | [._](generated|gen)\.\w+$ | \.(g|freezed)\.dart$ | \.(designer|g)\.cs$ | (^|/)zz_generated
"""
_TEST = r"""
    (^|/)(tests?|spec|__tests__|__mocks__|testdata|testsuite|e2e|cypress|fixtures|__fixtures__)/
  | [._-]tests?/ | ^(t|testing)/ | (^|/)(test[_-][^/]* | tests?\.\w+ | conftest\.py)$
  | [._-](tests?|spec|unittest|cy|e2e|tst)\.\w+$ | \.(feature|bats|phpt)$
  | (?-i: ([A-Za-z0-9](Tests?|Spec)|[a-z]IT)\.(java|kt|scala|groovy|cs|fs|vb|swift|php|mm?|hs|cpp)$
        | [a-z](Test|Tests)/ )
"""
_CONFIG = r"""
    (^|/)\.[^/]+$ | ^\.[^/]+/
  | (^|/)(makefile|justfile|rakefile|gemfile|podfile|pipfile|jenkinsfile|codeowners|cmakelists\.txt
        | manifest\.in|setup\.py|noxfile\.py|go\.(mod|work)|pom\.xml|mix\.exs|package\.swift|meson\.build
        | configure\.ac | (docker|container)file(\.[^/]+)? | (requirements|constraints)[^/]*\.(txt|in)
        | (package|composer|deno|biome|renovate|[tj]sconfig[^/]*)\.jsonc? | (?-i:BUILD|WORKSPACE))$
  | (^|/)requirements/[^/]*\.(txt|in)$ | ^[^/]+\.(json|ya?ml|xml|dist|neon)$ | \.config\.[cm]?[jt]s$
  | \.(toml|ini|cfg|gradle|gradle\.kts|gemspec|podspec|cabal|sbt|[cf]sproj|sln|props|cmake|mk|bazel|bzl|nix)$
"""
_PROSE = r"""
    \.(md|mdx|markdown|rst|adoc|asciidoc|rdoc|pod|org)$
  | (^|/)(readme|licen[cs]e|copying|notice|authors|changelog|changes|history|news|contributing)(\.txt)?$
"""
_DOCS_FOLDER = r"^(docs?|documentation|man|changelog\.d|changelogs?|newsfragments)/ | /docs/"

# The first rule that matches decides: tests/README.md is a test file, and .github/SECURITY.md is docs.
_RULES = [
    (kind, re.compile(pattern, re.IGNORECASE | re.VERBOSE))
    for kind, pattern in [
        (Kind.GENERATED, f"{_LOCK_FILE} | {_GENERATED}"),
        (Kind.DOCS, r"^docs?/"),
        (Kind.TEST, _TEST),
        (Kind.DOCS, _PROSE),
        (Kind.CONFIG, _CONFIG),
        (Kind.DOCS, _DOCS_FOLDER),
    ]
]


def kind_of(path: str) -> Kind:
    return next((kind for kind, pattern in _RULES if pattern.search(path)), Kind.SOURCE)
