"""Problems with the edits in a model's reply."""

from autopr_core.errors import Problem


class EditRefused(Problem):
    """`fault` tells the model how to mend its reply. `path` is empty if no one file is at fault."""

    path: str
    fault: str
    cause = "The model's edits could not be applied. {fault}"
    next_step = "Try again, or choose a stronger model."

    @property
    def gist(self) -> str:
        """What went wrong, without the advice to the model."""
        return self.fault.partition("\n")[0].partition(". ")[0].removesuffix(".") + "."
