"""Everything that can go wrong, as one family of values: a module for each subject."""

from typing import ClassVar, dataclass_transform


@dataclass_transform(frozen_default=True)
class Problem:
    """A subclass lists its fields as a dataclass does. `cause` and `next_step` are format strings over them.

    Real dataclasses would cost a tenth of a short run, for some sixty classes that it never uses.
    """

    cause: ClassVar[str]
    next_step: ClassVar[str]
    exit_code: ClassVar[int] = 1

    def __init__(self, *values: object, **named: object) -> None:
        vars(self).update(zip(type(self).__annotations__, values, strict=False), **named)

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and vars(other) == vars(self)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({vars(self)})"

    def explain(self) -> str:
        return f"{self.cause}\n{self.next_step}".format_map(vars(self))

    @property
    def headline(self) -> str:
        return self.explain().partition("\n")[0]


class UsageProblem(Problem):
    """The command line or the settings are wrong, so trying again unchanged cannot help."""

    exit_code = 2
