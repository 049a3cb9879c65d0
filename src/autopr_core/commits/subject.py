"""Reads a subject line or a title, conventional or plain, for the type of change that it names."""

import re
from dataclasses import dataclass
from enum import StrEnum


class ChangeType(StrEnum):
    """Most important first. The values are the Conventional Commits types."""

    FEATURE = "feat"
    FIX = "fix"
    PERFORMANCE = "perf"
    REVERT = "revert"
    REFACTOR = "refactor"
    DEPENDENCIES = "deps"
    BUILD = "build"
    DOCS = "docs"
    TEST = "test"
    CI = "ci"
    CHORE = "chore"
    STYLE = "style"


TYPE_NAMES = {change_type.value: change_type for change_type in ChangeType} | {
    "feature": ChangeType.FEATURE,
    "bugfix": ChangeType.FIX,
    "hotfix": ChangeType.FIX,
    "doc": ChangeType.DOCS,
    "tests": ChangeType.TEST,
}

# An emoji, its :shortcode:, or a ticket key may come before the type.
_DECORATION = r"(?:(?::[\w+-]{1,40}:|[^\x00-\x7f\w]{1,8}|\[[\w #-]{1,30}\]|(?-i:[A-Z]{2,10})-\d+:?) ?){0,3}"
_PREFIX = re.compile(
    rf"{_DECORATION}(?P<type>[a-z]+) ?(?:\((?P<scope>[^:]{{0,100}})\))?(?P<bang>!)?(?::|：) ?(?=\S)", re.I
)
_AREA = re.compile(rf"^{_DECORATION}(?:[\w./,*-]{{1,40}}: )?", re.I)
_PLAIN_TYPES = [
    (change_type, re.compile(pattern, re.IGNORECASE))
    for change_type, pattern in [
        (ChangeType.REVERT, r"revert"),
        (
            ChangeType.DOCS,
            r"document\b|(add|update|fix|improve)\w* (the )?(docs?|documentation|readme|changelog)\b",
        ),
        (ChangeType.TEST, r"(add|update|fix|improve)\w* (\w+ ){0,2}(tests|specs|test (for|case|cov))|test\b"),
        (ChangeType.DEPENDENCIES, r"bump|(upgrade|update)\w* (\S+ (from|to) v?\d|(the )?dep(s|endenc))"),
        (
            ChangeType.FIX,
            r"((bug|hot)?fix(e[sd]|ing)?|repair|correct|prevent|resolve[sd]?|guard)\b|修复|修正",
        ),
        (ChangeType.PERFORMANCE, r"speed up|optimi[sz]e"),
        (ChangeType.REFACTOR, r"(refactor|rename|extract|simplif|restructur|reorgani|clean ?up)"),
        (ChangeType.FEATURE, r"(add(s|ed|ing)?|implement\w*|introduc\w+|support|allow)\b(?! missing)|新增"),
    ]
]
_SAYS_NOTHING = re.compile(
    r"""(wip|tmp|temp|oops|nits?|tweaks?|updates?|changes?|fix(es|ed|up)?|clean ?up|more|minor|misc|stuff
        | initial\ plan|checkpoint|save|work\ in\ progress)?\W*$""",
    re.IGNORECASE | re.VERBOSE,
)
# "Fix nested comments", "Fix the preview" and "Resolve port conflicts" are work of their own.
_FOLLOW_UP = re.compile(
    r"""(address|respond|incorporate)\w*\ .{0,30}\b(review|feedback|comments|suggestions?)
      | (appl(y|ied)|resolve|fix)\w*\ (.{0,30}\b(from|after|per|by|(found|raised)\ in)\ )?
        ((the|all|some|more|pr|code|review\w*|merge|rebase|copilot|coderabbit)\W{1,2}){0,3}
        (review(ers?)?|feedback|comments|suggestions?|conflicts?|(?<=review\ )\w+)
        (\W*$|\ (from|by|with|after|in|on)\b)
      | ((code|pr)\ )?(review|feedback)\b.{0,12}$ | (minor|small|more|some)\ \w+$
      | ((fix|run|appl|appease|satisf|make|cargo|go)\w*\ ?(a\ |the\ )?)?
        (typos?|lint(s|er|ing)?|format(ting)?|fmt|clippy|rubocop|ruff|black|prettier|mypy|phpstan
        |eslint|checkstyle|ci|whitespace|style)
        (\ (errors?|issues?|warnings?|fix(es)?|happy))?\W*$
      | (update|add)\w*\ (the\ |a\ )?change(log|set) | \[pre-commit""",
    re.IGNORECASE | re.VERBOSE,
)
_NAMES_A_FILE = re.compile(r"(update|add)\w* (the |a )?\S+\.\w+$", re.IGNORECASE)


@dataclass(frozen=True)
class Subject:
    line: str
    summary: str  # the line without its conventional prefix
    type: ChangeType | None
    conventional: bool = False
    breaking: bool = False

    @property
    def says_nothing(self) -> bool:
        return bool(_SAYS_NOTHING.match(self.summary))

    @property
    def is_follow_up(self) -> bool:
        """It tidies up after other commits, as "Address review comments" does."""
        is_declared_feature = self.conventional and self.type is ChangeType.FEATURE
        only_names_a_file = not is_declared_feature and _NAMES_A_FILE.match(self.summary)
        return self.says_nothing or bool(only_names_a_file or _FOLLOW_UP.match(self.summary))


def parse_subject(line: str) -> Subject:
    if reapplied := re.fullmatch(r'Reapply "(?!Reapply)(.+)"', line):
        original = parse_subject(reapplied[1])
        return Subject(line, line, original.type, breaking=original.breaking)
    prefix = _PREFIX.match(line)
    if prefix and (change_type := TYPE_NAMES.get(prefix["type"].lower())):
        if change_type in (ChangeType.BUILD, ChangeType.CHORE) and (prefix["scope"] or "").startswith("deps"):
            change_type = ChangeType.DEPENDENCIES
        return Subject(
            line, line[prefix.end() :], change_type, conventional=True, breaking=bool(prefix["bang"])
        )
    words = _AREA.sub("", line, count=1)
    change_type = next((found for found, pattern in _PLAIN_TYPES if pattern.match(words)), None)
    breaking = bool(prefix and prefix["bang"]) or line.startswith(("BREAKING", "[BREAKING"))
    return Subject(line, line, change_type, breaking=breaking)
