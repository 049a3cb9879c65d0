"""Recognises test results by their wording, where no hash of the line is available.

Pull requests outlive releases, so earlier wordings stay listed beside the current ones.
"""

import re

_CODE_SPAN = r"(?:`[^`]++`|``(?:[^`]|`(?!`))++``)"
_NAME_LIST = rf"{_CODE_SPAN}(?:, {_CODE_SPAN})*+(?: and [\d,]++ more)?"
_TALLY_PART = r"(?:[\d,]++ (?:passed|failed|skipped)|exit code -?\d++|the command [a-z ]{1,60}?)"
_TALLY = rf"(?:not run|{_TALLY_PART}(?:, {_TALLY_PART}){{0,3}} \([\d.]++ s\))"
_COMMAND = (
    rf"autopr ran {_CODE_SPAN} (?:on the host, with no sandbox|in {_CODE_SPAN}, with no network)\."
    rf"(?: That is part of {_CODE_SPAN}, which as a whole "
    r"(?:passes too|does not pass here, so \*\*its other steps are unchecked\*\*)\.)?"
    r"(?: It fails with and without the change, so \*\*any steps after the failing one are unchecked\*\*\.)?"
    rf"(?: It got no further than {_NAME_LIST}\.)?"
    rf"(?: \*\*Only the related tests ran\*\*(?:, because the whole suite did not finish)?: {_NAME_LIST}\.)?"
)
_REGRESSION_RESULTS = (
    "not run.",
    "tests **fail without the fix and pass with it**.",
    "the added or changed tests **fail without the fix and pass with it**.",
    "the added or changed tests pass with the change and do not load without it. "
    "That shows that they need it, but not that they catch the old behaviour.",
    "the added or changed tests **also pass without the change, so they prove nothing** about it.",
    "**no test was added or changed**, so none was written to show that this works.",
    "only test files changed, so there is no fix to take away.",
    "the added or changed tests **could not be shown to fail** without the change.",
)
_FINDING_LABELS = (
    "Failing without the change, passing with it",
    "**New failures**",
    "Failing before the change too",
    "Failing before, passing now",
    "Flaky, as they failed in only one of two runs",
    "Tests added",
    "**Existing tests changed**",
    "**Failing in their original version**",
    "**Existing tests removed or no longer run**",
    "**Existing tests now skipped**",
    "Existing test files edited or deleted",
)
_REGRESSION = r"- (?:Regression check|Check of the tests): "
_FINDING = rf"- (?:{'|'.join(map(re.escape, _FINDING_LABELS))}): "
_EDITED_PATCH = "**This change is untested:** the patch was edited after the run that the evidence describes."
SENSITIVE_FILES = "**Review these with care, as they decide what is installed or run, or instruct agents:**"
_REMOVED_TESTS = r"\*\*This change removes or skips [\d,]++ existing tests?\.\*\*"
CHANGED_EXPECTATIONS = (
    "**This change alters what existing tests expect.** "
    "Check that the new expectations are correct before merging."
)
REMOVED_TESTS_STEP = "Check that each is obsolete before merging."

# A generated line with no free text in it, so a match is known to hold no user edit.
RESULT_LINE = re.compile(
    "|".join(
        [
            _COMMAND,
            rf"\| (?:Before|After) \| {_TALLY} \|",
            rf"{_REGRESSION}(?:{'|'.join(map(re.escape, _REGRESSION_RESULTS))})",
            rf"{_FINDING}{_NAME_LIST}",
            re.escape(_EDITED_PATCH),
            re.escape(CHANGED_EXPECTATIONS),
            rf"{re.escape(SENSITIVE_FILES)} {_NAME_LIST}\.",
            rf"{_REMOVED_TESTS}(?: {re.escape(REMOVED_TESTS_STEP)})?",
        ]
    )
)
# The start of a warning that goes on with free text.
VERDICT_WARNING = re.compile(r"\*\*(?:Tests fail with this change|This change is untested):\*\*")
INCOMPLETE_WARNING = re.compile(
    rf"The work was cut short\.|{_REMOVED_TESTS}|{re.escape(CHANGED_EXPECTATIONS)}"
)
# What every Evidence section has, and a branch's description does not.
EVIDENCE_START = re.compile(rf"autopr ran `|\| After \| |{VERDICT_WARNING.pattern}")

_RESULT_MENTION = re.compile(
    rf"\d (?:passed|failed|skipped)\b|{EVIDENCE_START.pattern}|{INCOMPLETE_WARNING.pattern}"
    rf"|{_REGRESSION}|{_FINDING}|{re.escape(SENSITIVE_FILES)}"
)


def is_result_line(line: str) -> bool:
    return bool(RESULT_LINE.fullmatch(line.removeprefix(">").strip()))


def mentions_results(line: str) -> bool:
    """Return whether `line` reads like a result, possibly an edited or copied one."""
    return bool(_RESULT_MENTION.search(line))
