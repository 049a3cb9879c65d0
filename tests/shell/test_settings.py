import os

import pytest

from autopr_shell.checkout import settings_root
from autopr_shell.failure import Failed
from autopr_shell.git import Git
from autopr_shell.settings import SETTINGS_FILE, load_settings
from autopr_shell.templates import named_template


@pytest.fixture
def load(repo, monkeypatch):
    def load(text="", flags=None, env_file=None, **env):
        monkeypatch.setattr(os, "environ", env)
        repo.write({SETTINGS_FILE: text})
        return load_settings(repo.path, flags or {}, env_file)

    return load


def test_flags_beat_the_environment_which_beats_the_file(load):
    text = 'base = "file"\nlabels = ["file"]\ndraft = true\nlanguage = "file"'
    settings = load(
        text, {"base": "flag", "draft": None}, AUTOPR_BASE="env", AUTOPR_LABELS="a, b", AUTOPR_LANGUAGE=""
    )
    assert (settings.base, settings.labels, settings.draft, settings.language) == (
        "flag",
        ("a", "b"),
        True,
        "file",
    )


def test_the_file_as_people_save_it(load):
    assert load('\ufeffTest-Command = "make"\r\nlabels = "a, b"\r\n') == load(
        'test_command="make"\nlabels=["a","b"]'
    )


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ('lables = ["x"]', "Did you mean 'labels'?"),
        ('base_url = "https://example.com"', "cannot be set by a repository"),
        ('provider = "openai"', "cannot be set by a repository"),
        ('draft = "perhaps"', "draft in .github/autopr.toml"),
        ("draft = ", "not valid TOML"),
    ],
)
def test_a_bad_file_is_named(load, text, named):
    with pytest.raises(Failed, match=named) as failed:
        load(text)
    assert failed.value.problem.exit_code == 2


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("BASE_URL", "localhost:11434"),
        ("BASE_URL", "http://h:port"),
        ("MODEL_TIMEOUT", "soon"),
        ("HEADERS", "s3cret"),
    ],
)
def test_a_bad_variable_is_named(load, name, value):
    with pytest.raises(Failed, match=f"AUTOPR_{name}") as failed:
        load(**{f"AUTOPR_{name}": value})
    assert value not in str(failed.value)


def test_a_dotenv_file_is_read_only_when_named(load, repo, monkeypatch):
    monkeypatch.chdir(repo.path)
    repo.write(
        {".env": "\ufeffAUTOPR_MODEL=dotenv\r\nAUTOPR_LANGUAGE=dotenv\r\nGITHUB_API_URL=http://elsewhere\r\n"}
    )
    assert load().model is None

    settings = load(env_file=repo.path / ".env", AUTOPR_LANGUAGE="env")
    assert (settings.model, settings.language) == ("dotenv", "env")
    assert "GITHUB_API_URL" not in os.environ


def test_a_commits_named_template_is_found_as_the_file_spells_it(repo):
    settings = """instructions = "Don't guess"\ntemplate = '''./docs//it's.md'''"""
    repo.commit("Name a template", {".github/autopr.toml": settings, "docs/it's.md": "## Mine"})
    with settings_root(Git(repo.path), "HEAD") as root:
        assert named_template(root, load_settings(root, {})) == "## Mine"
