"""What `mates` answers."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from magicseeds.core.properties.mate_search import MAX_ORDER, MAX_ORDER_WITH_A_LIMIT
from magicseeds.core.squares.notation import to_string

from ...display.amounts import counted
from ...display.answers import Answer
from ...display.tables import square_in_text
from ...jobs.magic.mates import MatesResult
from ..common.answer_list import AnswerList


@dataclass(frozen=True, repr=False)
class Mates(Answer):
    """What `mates` found for one square.

    Attributes:
        where: The square's file and line.
        mates: Its orthogonal seeds, or with `latin` its orthogonal Latin squares, up to renaming. It is None past
            order 12, or with a limit past order 13.
        complete: False if the search stopped early, so that there may be more.
        examples: Some of the mates, normalized, in an int64 array of shape (k, n, n).
        transversals: With `latin`, all the square's transversals. Otherwise it is None.
    """

    where: str
    order: int
    diagonal_transversals: int
    mates: int | None
    complete: bool
    examples: np.ndarray
    transversals: int | None = field(default=None, kw_only=True)

    _in_repr = ("order", "diagonal_transversals", "mates")

    @property
    def latin(self) -> bool:
        """Whether any Latin square counts as a mate."""
        return self.transversals is not None

    def held_squares(self, as_seeds: bool) -> np.ndarray:
        return self.examples

    def fields(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if self.latin or name != "transversals"}

    def to_json(self) -> dict[str, Any]:
        answer = {name: value for name, value in self.fields().items() if name != "where"}
        return answer | {"examples": self.examples.tolist(), "latin": self.latin}

    def _mates_in_words(self) -> str:
        if self.mates is None:
            advice = ", but `limit` looks for a few" if self.order <= MAX_ORDER_WITH_A_LIMIT else ""
            return f"its mates are past the limit of order {MAX_ORDER}{advice}"
        number = counted(self.mates, "mate") if self.complete else f"at least {counted(self.mates, 'mate')}"
        if self.latin:
            return f"{number} among all Latin squares"
        return f"{number} among seeds" if self.mates else f"{number} among seeds; `latin` tries all Latin squares"

    def headline(self) -> str:
        used = f"{self.transversals:,}" if self.latin else f"{self.diagonal_transversals:,} diagonal"
        return f"{self.where}: order {self.order}, {used} transversals, {self._mates_in_words()}."

    def lines(self, base: int = 0) -> Iterator[str]:
        yield self.headline()
        for number, mate in enumerate(self.examples, 1):
            yield f"\nMate {number}:\n{square_in_text(mate + base)}"
        if len(self.examples):
            yield ""


class MatesList(AnswerList[Mates]):
    """The answer of `mates`: a list with one `Mates` for each square.

    Attributes:
        run: With `out`, the stored run, whose table has every mate. Otherwise it is None.
    """

    run: MatesResult | None = None

    def _row(self, item: Mates) -> dict[str, Any]:
        return item.fields() | {"examples": [to_string(mate) for mate in item.examples]}
