"""A file as people really save it gives the clean file's result."""

import pytest

from autopr_core.github.issues import issue_from_text
from autopr_shell.failure import Failed
from autopr_shell.files import read_text
from autopr_shell.settings_sources import from_file
from tests.rig.values import body_of

VARIANTS = {
    "as it is": str,
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "BOM": lambda text: f"\ufeff{text}",
    "blank lines around": lambda text: f"\n\n{text}\n\n",
    "no final newline": str.rstrip,
    "no-break spaces": lambda text: text.replace(" ", "\xa0"),
}


@pytest.fixture(params=VARIANTS)
def saved(request, tmp_path):
    def save(text):
        (path := tmp_path / "file").write_bytes(VARIANTS[request.param](text).encode())
        return path

    return save


def test_settings(saved):
    path = saved('draft = true\ntest_command = "pytest -q"\n')
    assert from_file(path) == {"draft": True, "test_command": "pytest -q"}


def test_an_issue(saved):
    issue = issue_from_text(read_text(saved("# Café total\n\nWrong.\n")), "file").unwrap()
    assert (issue.title, issue.body) == ("Café total", "Wrong.")


def test_a_template(saved):
    template = read_text(saved("**Summary**\n\n**Related issues**\n"))
    body = body_of("fix: round\n\nIt was wrong.\n\nCloses #7", template=template)
    assert body.startswith("**Summary**\n\nIt was wrong.\n")
    assert body.endswith("issues**\n\nCloses #7\n")


def test_settings_nested_too_deep_are_refused(tmp_path):
    (path := tmp_path / "file").write_text("labels = " + "[" * 5_000)
    with pytest.raises(Failed) as failed:
        from_file(path)
    assert "nested too deep" in failed.value.problem.headline
