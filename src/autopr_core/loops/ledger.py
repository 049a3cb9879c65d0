"""The arithmetic of a token budget that concurrent calls share."""

from dataclasses import dataclass, replace
from typing import Self

_CHARACTERS_PER_TOKEN = 3  # fewer than code or prose has, so that a prompt is overestimated
REPLY_TOKENS = 4_000


@dataclass(frozen=True)
class Ledger:
    limit: int
    spent: int = 0
    held: int = 0  # for the calls that are under way
    margin: int = REPLY_TOKENS  # grows to the most that a call has cost beyond its prompt's estimate

    def price(self, characters: int) -> int:
        return characters // _CHARACTERS_PER_TOKEN + self.margin

    def has_room(self, characters: int) -> bool:
        return self.spent + self.held + self.price(characters) <= self.limit

    def holding(self, price: int) -> Self:
        return replace(self, held=self.held + price)

    def settled(self, price: int, characters: int, cost: int) -> Self:
        margin = max(self.margin, cost - characters // _CHARACTERS_PER_TOKEN)
        return replace(self, spent=self.spent + cost, held=self.held - price, margin=margin)
