"""Holds the manual and --help to the code."""

import re
import shlex
from dataclasses import fields

import pytest
import yaml

from autopr_shell.settings import VARIABLE_NAMES, RepositorySettings
from entrypoints.cli.arguments import build_parser
from tests.rig.repo import PROJECT

PAGES = [PROJECT / "README.md", PROJECT / "CHANGELOG.md", *sorted(PROJECT.glob("docs/*.md"))]
COMMANDS = build_parser()._subparsers._group_actions[0].choices


def first_column(page, heading):
    """The names in the table whose header starts with `heading`."""
    table = (PROJECT / page).read_text().partition(f"\n| {heading} |")[2].partition("\n\n")[0]
    return {name for cell in re.findall(r"(?m)^\| (.*?) \|", table) for name in re.findall("`(.+?)`", cell)}


def test_the_settings_reference_is_exact():
    of_repository = {each.name for each in fields(RepositorySettings)}
    variables = {name for name in first_column("docs/settings.md", "Variable") if name.startswith("AUTOPR_")}
    assert first_column("docs/settings.md", "Key") == of_repository
    assert variables == set(VARIABLE_NAMES) - {f"AUTOPR_{name.upper()}" for name in of_repository}


def test_the_actions_reference_is_exact():
    action = yaml.safe_load((PROJECT / "action.yml").read_text())
    assert first_column("docs/actions.md", "Input") == set(action["inputs"])
    assert first_column("docs/actions.md", "Output") == set(action["outputs"])


@pytest.mark.parametrize("command", COMMANDS)
def test_help_has_examples_that_parse(command):
    examples = re.findall(r"(?m)^  autopr ([^|>\n]*)", COMMANDS[command].format_help())
    assert {build_parser().parse_args(shlex.split(example)).command for example in examples} == {command}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_commands_parse_and_links_lead_somewhere(page):
    text = page.read_text()
    for line in re.findall(r"(?m)^autopr ([^|>\n]*)", "".join(re.findall(r"(?s)```sh\n.*?```", text))):
        build_parser().parse_args(shlex.split(line, comments=True))
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", re.sub(r"`[^`\n]+`", "", text)):
        target = page.parent / path if path else page
        assert target.exists(), path
        headings = re.findall(r"(?m)^#+ (.*)", target.read_text()) if anchor else [""]
        assert anchor in [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings]
