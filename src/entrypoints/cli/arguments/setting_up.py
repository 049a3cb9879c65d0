"""The commands that set autopr up and try it."""

from pathlib import Path

from entrypoints.cli.arguments.shared import Commands, add_env_file, whole_number


def add_to(commands: Commands) -> None:
    init = commands.add("init", "write the two workflows into this repository", "", "--app")
    init.add_argument("--action", metavar="OWNER/REPO@REF", help="default: where autopr was installed from")
    init.add_argument("--app", action="store_true", help="open pull requests with a GitHub App's token")
    init.add_argument("--app-for-issues", action="store_true", help="for fixes too, which starts CI on them")
    init.add_argument("--environment", metavar="NAME", help="the create job's; with --app, autopr by default")
    init.add_argument("--force", action="store_true", help="replace workflows that differ")

    doctor = commands.add("doctor", "check the set-up, here and on GitHub", "", "--test-command 'make test'")
    doctor.add_argument("--test-command", metavar="COMMAND", help="default: detected")
    add_env_file(doctor)

    act = commands.add("act", "run the workflows on this machine with act", "", "--head ai/fix --create")
    act.add_argument("--head", metavar="BRANCH", help="the ai/ branch (default: the current one)")
    act.add_argument("--issue", type=whole_number(1), metavar="N", help="solve this issue instead")
    act.add_argument("--create", action="store_true", help="really open the pull request; default: a dry run")
    act.add_argument("--action-path", type=Path, metavar="DIR", help="a clone of autopr to run as the action")
    act.add_argument("act_args", nargs="*", metavar="-- ACT_ARG", help="passed on to act")

    completion = commands.add(
        "completion",
        "print a script that makes a shell complete these commands",
        "bash > ~/.local/share/bash-completion/completions/autopr",
        "zsh > ~/.zfunc/_autopr",
        "fish > ~/.config/fish/completions/autopr.fish",
        has_result=False,
    )
    completion.add_argument(
        "shell", choices=["bash", "zsh", "fish"], metavar="SHELL", help="bash, zsh or fish"
    )
