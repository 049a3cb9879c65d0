"""Says whether the tests that speak for a change passed. Others cannot vouch for it."""

import posixpath

from autopr_core.changes.kinds import Kind, kind_of
from autopr_core.testing.changed import Touched
from autopr_core.testing.loading import holds
from autopr_core.testing.titles import titled
from autopr_core.testing.values import Results


def shortfall(after: Results, touched: Touched, added: set[str], *, is_script: bool) -> str | None:
    """Why nothing shows that the change was reached. A script that succeeds may have run tests unseen."""
    passed = after.named("passed")
    written = [path for path in touched.edited if kind_of(path) is Kind.TEST]
    rewritten = {name for name in after.cases if name.partition("[")[0] in touched.tests}
    own = added | rewritten | titled(after.cases, touched.titles)
    if not own and touched.titles and not (is_script and after.is_clean):
        return "the change's own tests are not among those that ran"
    if own := own or set[str]().union(*(_tests_in(path, after, touched) for path in written)):
        return None if own & passed else f"the change's own tests {_fate(own, after)}"
    related = [_tests_in(path, after, touched) for path in touched.related]
    ran = set[str]().union(*related)
    if not related or ran & passed:
        return None
    if all(related):
        return f"the related tests {_fate(ran, after)}"
    if is_script and not after.is_clean and all(_would_name(path, after) for path in touched.related):
        return "the test command fails at the base too, and none of the related tests is seen to pass"
    return None


def list_cases_of(path: str, title: str, results: Results, touched: Touched) -> set[str]:
    """Return the results of the test `title` in `path`. If names hold no file, its namesakes count too."""
    names = titled(results.cases, [title])
    if _would_name(path, results):
        return names & _tests_in(path, results, touched)
    return names


def _tests_in(path: str, results: Results, touched: Touched) -> set[str]:
    return {name for name in results.cases if holds(name.partition("::")[0], path, touched.go_module)}


def _would_name(path: str, results: Results) -> bool:
    """Whether the runner names its tests after files of this sort."""
    return any(f"{posixpath.splitext(path)[1]}::" in name for name in results.cases)


def _fate(tests: set[str], after: Results) -> str:
    return "are skipped" if tests <= after.named("skipped") else "do not pass, with the change or without it"
