"""Why a pull request is not revised."""

from autopr_core.errors import Problem, UsageProblem


class NotAPull(UsageProblem):
    name: str
    cause = "{name} is not a pull request that can be read."
    next_step = "Give its number, owner/repo#N or its URL. For an issue, use `autopr solve`."


class CannotRevise(Problem):
    number: int
    fault: str
    cause = "autopr does not revise #{number}, because {fault}."
    next_step = "Use it on an open pull request from a branch of this repository, other than the default."


class NothingToRevise(Problem):
    number: int
    cause = "#{number} has no review comment and no failing check to act on."
    next_step = "Say what to change: `/autopr INSTRUCTION`, or `autopr revise {number} INSTRUCTION`."


class NoChangeWanted(Problem):
    account: str
    cause = "The model chose to change nothing.\n{account}"
    next_step = "Answer its reasons, or give an instruction."


class HeadMoved(Problem):
    branch: str
    sha: str
    cause = "{branch} has moved on from {sha}, the commit that was revised, so nothing was pushed."
    next_step = "Revise it again, from its new head."
