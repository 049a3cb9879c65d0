"""The instances of an evaluation, and the repositories that they are about."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from autopr_core.errors.git import UnknownRevision
from autopr_core.errors.loops import BadInstances, NoClone
from autopr_core.github.issues import Issue, issue_from_text
from autopr_core.loops.instances import Instance, chosen, parse_instances
from autopr_shell.caller import Caller
from autopr_shell.failure import Failed, require
from autopr_shell.files import read_text
from autopr_shell.git import Git
from autopr_shell.github.clones import fetch_commits
from autopr_shell.subjects import named_repository

_LARGEST = 1_000_000_000


@dataclass(frozen=True)
class DataSet:
    file: Path
    instances: Sequence[Instance]
    clones: dict[str, Git | Failed]

    def base_of(self, instance: Instance) -> tuple[Git, str]:
        if isinstance(git := self.clones[instance.repo], Failed):
            raise Failed(git.problem)
        if not (commit := git.commit(instance.base_commit)):
            raise Failed(UnknownRevision(instance.base_commit))
        return git, commit


def read_instances(file: Path, only: Sequence[str] = ()) -> list[Instance]:
    if file.suffix == ".parquet":  # as SWE-bench is published
        raise Failed(BadInstances(str(file), "it is Parquet"))
    parsed = parse_instances(read_text(file, _LARGEST)).bind(lambda found: chosen(found, only))
    return require(parsed.alt(lambda fault: BadInstances(str(file), fault)))


def open_data_set(caller: Caller, file: Path, instances: Sequence[Instance], local: Path | None) -> DataSet:
    """A repository that cannot be had fails its own instances only."""
    clones: dict[str, Git | Failed] = {}
    for name in dict.fromkeys(each.repo for each in instances):
        try:
            if local:
                clones[name] = _local_clone(local, name)
            else:
                clones[name] = git = named_repository(name, caller.directory, caller.report)
                fetch_commits(git, [each.base_commit for each in instances if each.repo == name])
        except Failed as failed:
            clones[name] = failed
    return DataSet(file, instances, clones)


def issue_of(instance: Instance) -> Issue:
    return require(issue_from_text(instance.problem_statement, instance.instance_id))


def _local_clone(folder: Path, name: str) -> Git:
    for place in (name.replace("/", "__"), name):
        for path in (folder / place, folder / f"{place}.git"):
            if path.is_dir():
                return Git.open(path)
    raise Failed(NoClone(name, str(folder)))
