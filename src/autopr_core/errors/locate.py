"""Problems with indexing a repository."""

from autopr_core.errors import Problem, UsageProblem


class RepositoryTooLarge(Problem):
    limit: str
    cause = "This commit holds more than {limit}, which is the most that autopr indexes."
    next_step = "Run it in a repository that holds only the part you need; `git subtree split` makes one."


class NoCommits(UsageProblem):
    cause = "This repository has no commit yet, and autopr reads only what is committed."
    next_step = "Commit your files, or name a commit with --rev."


class MissingExtra(UsageProblem):
    extra: str
    cause = "This needs the `{extra}` extra, which is not installed."
    next_step = "Install it from your clone of autopr: uv tool install '.[{extra}]'"


class EmbeddingModelUnavailable(Problem):
    model: str
    detail: str
    cause = "Cannot load the embedding model {model}: {detail}"
    next_step = (
        "Set AUTOPR_EMBEDDING_MODEL to a Hugging Face model or a folder that has tokenizer.json and "
        "onnx/model.onnx, or leave out --semantic."
    )
