"""A setting that would have no effect is an error."""

import os
import re

import pytest

from autopr_core.variable_names import find_intended_name, is_unknown_variable
from autopr_shell.failure import Failed
from autopr_shell.settings import SETTINGS_FILE, VARIABLE_NAMES, load_settings
from tests.rig.repo import PROJECT

MISSPELLINGS = [
    ("AUTOPR_DRYRUN", "AUTOPR_DRY_RUN"),
    ("autopr_dry_run", "AUTOPR_DRY_RUN"),
    ("AUTOPR_Dry_Run", "AUTOPR_DRY_RUN"),
    ("AUTOPR_DRY-RUN", "AUTOPR_DRY_RUN"),
    ("AUTOPR__DRY_RUN", "AUTOPR_DRY_RUN"),
    ("AUTOPR_DYR_RUN", "AUTOPR_DRY_RUN"),
    ("AUTOPR_DRY", "AUTOPR_DRY_RUN"),
    ("AUTOPR_RUN_DRY", "AUTOPR_DRY_RUN"),
    ("AUTO_PR_DRY_RUN", "AUTOPR_DRY_RUN"),
    ("AUOTPR_DRY_RUN", "AUTOPR_DRY_RUN"),
    ("AUTOPRDRYRUN", "AUTOPR_DRY_RUN"),
    ("AUTOPR_PROTECTED_PATH", "AUTOPR_PROTECTED_PATHS"),
    ("AUTOPR_TEST_CMD", "AUTOPR_TEST_COMMAND"),
    ("AUTOPR_MODEL_NAME", "AUTOPR_MODEL"),
    ("AUTOPR_APIKEY", "AUTOPR_API_KEY"),
    ("autopr_cache_dir", "AUTOPR_CACHE_DIR"),
]


@pytest.fixture(autouse=True)
def environment(monkeypatch):
    monkeypatch.setattr(os, "environ", {})
    return os.environ


@pytest.fixture
def load_env_file(tmp_path):
    def load(text):
        (tmp_path / "env").write_text(text)
        return load_settings(None, {}, tmp_path / "env")

    return load


@pytest.mark.parametrize(("name", "expected"), MISSPELLINGS)
def test_a_misspelt_variable_in_the_environment_gets_a_suggestion(environment, name, expected):
    environment[name] = "s3cret"
    with pytest.raises(Failed, match=rf"{name} in the environment .* Did you mean {expected}\?") as failed:
        load_settings(None, {})
    assert "s3cret" not in str(failed.value)


@pytest.mark.parametrize(("name", "expected"), MISSPELLINGS)
def test_a_misspelt_variable_in_the_file_gets_a_suggestion(load_env_file, name, expected):
    with pytest.raises(Failed, match=rf"{name} in .*env, line 3 .* Did you mean {expected}\?"):
        load_env_file(f"OTHER=1\n\nexport {name}=1\n")


def test_an_unknown_variable_in_the_file_is_an_error(load_env_file):
    with pytest.raises(Failed, match=r"AUTOPR_SIMULATE in .* is not a setting"):
        load_env_file("AUTOPR_SIMULATE=1")


@pytest.mark.parametrize(
    "line",
    [
        "AUTOPR_DRY_RUN: s3cret",
        "AUTOPR_DRY_RUN",
        "set AUTOPR_DRY_RUN=s3cret",
        "AUTOPR_API_KEY='s3cret",
        "$env:AUTOPR_DRY_RUN=1",
    ],
)
def test_a_malformed_line_in_the_file_is_an_error(load_env_file, line):
    with pytest.raises(Failed, match="line 1: it is not of the form NAME=value") as failed:
        load_env_file(line)
    assert "s3cret" not in str(failed.value)


def test_two_assignments_on_one_line_are_an_error(load_env_file):
    with pytest.raises(Failed, match="line 1: it has two assignments"):
        load_env_file("AUTOPR_LABELS=bug AUTOPR_DRY_RUN=1")
    assert load_env_file("AUTOPR_TEST_COMMAND='env AUTOPR_DEBUG=1 pytest' # AUTOPR_DRAFT=1").test_command


@pytest.mark.parametrize("line", ["DRY_RUN=1", "dry_run=true", "dry-run=yes"])
def test_a_dry_run_without_the_prefix_is_an_error_unless_the_setting_is_given(load_env_file, line):
    assert load_env_file("DRY_RUN=false").dry_run is False
    with pytest.raises(Failed, match=r"Did you mean AUTOPR_DRY_RUN\?"):
        load_env_file(line)
    assert load_env_file(f"{line}\nAUTOPR_DRY_RUN=0").dry_run is False


def test_other_programs_lines_and_comments_in_the_file_are_ignored(load_env_file):
    text = "# AUTOPR_DRYRUN=1\nDEBUG=1\nAUTO_DRAFT=1\nnot a line\nAUTOPR_DRY_RUN=0\nAUTOPR_DRY_RUN=1 # last\n"
    assert load_env_file(text).dry_run is True


@pytest.mark.parametrize("name", ["AUTOPR_TOKEN", "AUTOPR_VERSION", "AUTOPR_PORT", "AUTOPREFIXER_GRID"])
def test_an_unrelated_variable_in_the_environment_is_allowed(environment, name):
    environment.update({name: "1", "AUTOPR_DRY_RUN": "1"})
    assert load_settings(None, {}).dry_run is True


def test_every_variable_that_autopr_itself_names_is_recognized():
    files = [PROJECT / "action.yml", *PROJECT.glob("src/**/*.py"), *PROJECT.glob("src/**/*.yml*")]
    names = {name for file in files for name in re.findall(r"\bAUTOPR_[A-Z_]+", file.read_text())}
    assert {"AUTOPR_INPUT_PHASE", "AUTOPR_ARTIFACTS", "AUTOPR_APP_CLIENT_ID"} <= names
    assert [name for name in names if is_unknown_variable(name, VARIABLE_NAMES)] == []
    assert [name for name in names if find_intended_name(name, VARIABLE_NAMES)] == []


def test_an_invalid_protected_path_in_the_file_is_named(tmp_path):
    (tmp_path / ".github").mkdir()
    (tmp_path / SETTINGS_FILE).write_text('protected_paths = ["db/", "keys/[a-"]')
    with pytest.raises(Failed, match=r"protected_paths in .github/autopr.toml: 'keys/\[a-' is not a valid"):
        load_settings(tmp_path, {})


@pytest.mark.parametrize("name", ["AUTOPR_PROTECTED_PATHS", "AUTOPR_SANDBOX_COPY"])
def test_an_invalid_pattern_in_the_environment_is_named(environment, name):
    environment[name] = "db/, ../keys"
    with pytest.raises(Failed, match=f"{name}: '../keys' is not a valid"):
        load_settings(None, {})
