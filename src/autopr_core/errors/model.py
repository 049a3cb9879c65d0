"""Problems with the model. The first group stops a run; the rest fall back to the commits."""

from typing import ClassVar

from autopr_core.errors import Problem, UsageProblem


class GitHubModelsRetired(UsageProblem):
    cause = "GitHub Models was retired on 2026-07-30, and its endpoints no longer answer."
    next_step = (
        "Set AUTOPR_PROVIDER to openai, anthropic, openrouter or ollama, "
        "or unset it and AUTOPR_BASE_URL to write from the commits alone."
    )


class ModelRefusal(Problem):
    """No retry can mend it."""


class KeyRefused(ModelRefusal):
    endpoint: str
    detail: str
    cause = "{endpoint} refused the API key: {detail}"
    next_step = "Set AUTOPR_API_KEY to a valid key for it."


class QuotaExhausted(ModelRefusal):
    endpoint: str
    detail: str
    cause = "The quota or credit at {endpoint} is exhausted: {detail}"
    next_step = "Add credit or raise the limit there, or for a branch pass --no-model."


class RequestRefused(ModelRefusal):
    endpoint: str
    detail: str
    cause = "{endpoint} refused the request: {detail}"
    next_step = "Check AUTOPR_MODEL and AUTOPR_BASE_URL."


class ModelSetback(Problem):
    """The settings are right, but this attempt gave no answer."""


class ModelUnavailable(ModelSetback):
    detail: str
    retry_after: float | None = None
    cause = "The model did not answer: {detail}"
    next_step = "Try again later, or raise AUTOPR_MODEL_TIMEOUT if it is slow."


class PromptTooLong(ModelSetback):
    cause = "The prompt does not fit the model's context."
    next_step = "Give the model a larger context, and set AUTOPR_CONTEXT_TOKENS to match."


class UnusableReply(ModelSetback):
    fault: str
    cause = "The model's reply could not be used: {fault}."
    next_step = "Try again, or choose a stronger model."


class IncompleteReply(ModelSetback):
    """The model did not finish its reply, so none of it is used."""

    max_attempts: ClassVar[int] = 2


class ReplyTruncated(IncompleteReply):
    max_attempts = 3
    cause = "The model's reply was cut off at its length limit."
    next_step = "Raise the server's output limit or context size, narrow the task, or choose another model."


class ReplyFiltered(IncompleteReply):
    cause = "The provider's content filter stopped the model's reply."
    next_step = "Reword the issue or the commits, adjust the provider's filter, or choose another model."


class ReplyRefused(IncompleteReply):
    reason: str
    cause = "The model refused to answer: {reason}"
    next_step = "Reword the issue or the commits, or choose another model."


class EditsMissing(ModelSetback):
    paths: str
    cause = "A reply was cut off, and the model never sent its planned edits to {paths}."
    next_step = "Make those edits by hand, or try again with a model that has a larger output limit."
