"""Options that GitPython classifies as unsafe reach git unchanged."""

from autopr_shell.git import Git


def test_init_accepts_an_empty_template(repo, tmp_path):
    Git(tmp_path).run("init", "--template=", "created")
    assert (tmp_path / "created/.git/HEAD").is_file()
    assert not (tmp_path / "created/.git/hooks").exists()


def test_add_reads_paths_from_stdin(repo):
    repo.write({"new.py": "x = 1\n"})
    Git(repo.path).run("add", "--pathspec-from-file=-", stdin="new.py\n")
    assert repo.git("diff", "--cached", "--name-only") == "new.py"


def test_a_streamed_diff_accepts_no_index(repo):
    with Git(repo.path).stream("diff", "--no-index", "app.py", "app.py") as output:
        assert output.read() == b""


def test_a_config_query_accepts_a_file(repo):
    repo.write({"other.ini": "[section]\nkey = value\n"})
    assert Git(repo.path).ask("config", "--file", "other.ini", "section.key") == "value"
