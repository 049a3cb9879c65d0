"""One token budget for runs in several threads. A call's price is set aside before it is made."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from autopr_core.errors.loops import SharedBudgetSpent
from autopr_core.loops.ledger import Ledger
from autopr_shell.failure import Failed
from autopr_shell.interrupts import pause
from autopr_shell.model import Model


@dataclass
class SharedBudget:
    ledger: Ledger
    save: Callable[[int], None]  # is told the total after each call
    has_refused: bool = False
    _changed: threading.Condition = field(default_factory=threading.Condition)

    def refusal(self) -> Failed:
        self.has_refused = True
        return Failed(SharedBudgetSpent(self.ledger.limit))

    @contextmanager
    def paying_for(self, model: Model, characters: int) -> Iterator[None]:
        with self._changed:
            # Calls under way mostly cost less than was set aside, which may leave room.
            self._changed.wait_for(lambda: self.ledger.has_room(characters) or not self.ledger.held)
            pause()
            if not self.ledger.has_room(characters):
                raise self.refusal()
            price, before = self.ledger.price(characters), model.usage.total
            self.ledger = self.ledger.holding(price)
        try:
            yield
        finally:
            with self._changed:
                self.ledger = self.ledger.settled(price, characters, model.usage.total - before)
                self._changed.notify_all()
                self.save(self.ledger.spent)
