"""`autopr completion`, in real bash."""

import subprocess

import pytest

ASK = """
source "$0"
COMP_WORDS=("$@") COMP_CWORD=$(($# - 1))
read -r _ _ _ _ function _ < <(complete -p autopr)
"$function"
printf '%s\\n' "${COMPREPLY[@]}"
"""


def test_bash_completes_commands_flags_files_folders_and_branches(repo, tmp_path, need):
    need("bash")
    (script := tmp_path / "autopr.bash").write_text(repo.autopr("completion", "bash").stdout)
    repo.write({"bug report.txt": "", "build/x": ""})

    def offers(line):
        command = ["bash", "-c", ASK, script, "autopr", *line.split(" ")]
        return set(subprocess.check_output(command, cwd=repo.path, text=True).splitlines())

    assert offers("do") == {"doctor"}
    assert offers("solve --te") == {"--test-command", "--template"}
    assert offers("solve bu") == offers("doctor --env-file bu") == {"bug report.txt", "build"}
    assert offers("generate --out bu") == offers("create --from bu") == offers("map bu") == {"build"}
    assert offers("completion z") == {"zsh"}
    for name in ("ai/fix", "x$(pwd)"):
        repo.git("branch", name)
    assert offers("generate --base a") == offers("act --head a") == {"ai/fix"}
    assert offers("locate --rev x") == {r"x\$\(pwd\)"}


@pytest.mark.parametrize(
    ("shell", "folders"), [("zsh", "_files -/"), ("fish", "__fish_complete_directories")]
)
def test_other_shells_get_their_own_script(repo, shell, folders):
    script = repo.autopr("completion", shell).stdout
    assert folders in script
    assert "git for-each-ref" in script


def test_help_does_not_load_shtab(repo):
    imports = repo.autopr("--help", PYTHONPROFILEIMPORTTIME="1").stderr
    assert "argparse" in imports
    assert "shtab" not in imports
