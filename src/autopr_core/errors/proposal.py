"""Problems with a proposal folder."""

from autopr_core.errors import Problem, UsageProblem


class NoProposal(UsageProblem):
    folder: str
    cause = "There is no proposal in {folder}."
    next_step = "Run `autopr generate` or `autopr solve` first, or give `create` the folder with --from."


class OtherBranchProposal(UsageProblem):
    branch: str
    current_branch: str
    directory: str
    cause = "The proposal that was shown last belongs to {branch}, but {current_branch} is checked out."
    next_step = (
        "Run `autopr generate` or `autopr diff ISSUE` here first, "
        "or publish that proposal with `autopr create --from {directory}`."
    )


class UnfinishedRun(UsageProblem):
    cause = "There is no proposal, because the last run has not finished."
    next_step = "Run it again, or select an earlier fix with `autopr diff ISSUE`."


class ProposalReplaced(UsageProblem):
    directory: str
    cause = "Another run has replaced the proposal in {directory}."
    next_step = "Generate it again, or publish what is there now with `autopr create --from {directory}`."


class BadProposal(Problem):
    file: str
    fault: str
    cause = "The proposal's {file} cannot be used: {fault}."
    next_step = "Correct the file, or generate the proposal again with this version of autopr."


class StrayFile(Problem):
    name: str
    cause = "The proposal's folder holds {name!r}, which is no part of a proposal."
    next_step = "Remove it, or write the proposal to a folder of its own."


class GenerateFailed(Problem):
    reason: str
    cause = "There is no change, because generating the proposal failed: {reason}"
    next_step = "Then generate it again."


class RerunFailed(Problem):
    reason: str
    backup_directory: str
    cause = "The last run in this directory failed: {reason}"
    next_step = (
        "Then run it again, or publish the earlier proposal: `autopr create --from {backup_directory}`"
    )


class WrongTarget(Problem):
    described: str
    wanted: str
    cause = "The proposal describes {described}, but this run is for {wanted}."
    next_step = "Generate the proposal again for {wanted}."
