"""The one callback through which flows report what they are doing."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from autopr_core.locate.ranking import Located
    from autopr_core.solving.plan import Plan


@dataclass(frozen=True)
class Progress:
    stage: str
    message: str
    warning: bool = False
    found: "Sequence[Located] | Plan | None" = None  # for a door that shows more than a line


Report = Callable[[Progress], None]
