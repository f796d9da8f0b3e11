"""The order, kind and partial square that a search starts from."""

from magicseeds.core.kinds.table import KINDS
from magicseeds.core.squares.board import MAX_SEARCH_ORDER, as_partial_square
from magicseeds.core.squares.notation import to_string

from ...arguments import checks
from ...errors import InputError
from ...formats.reading.reader import Reading
from .sources import Source, few_squares, naming


def checked_kind(kind: str | None) -> str | None:
    return None if kind is None else checks.choice("kind", str(kind).lower().replace("-", "_"), KINDS)


def order_and_given(
    order: int | None, given: Source | None, reading: Reading, kind: str | None = None
) -> tuple[int, str | None]:
    highest = KINDS[kind].highest_order if kind else MAX_SEARCH_ORDER
    if given is None:
        if order is None:
            raise InputError("give an order, or a partial square with `given`")
        return checks.whole("order", order, 1, highest), None
    excess = "a second square starts here, but `given` takes one"
    with few_squares(given, reading, 1, excess) as [(where, symbols)], naming(where):
        square = as_partial_square(symbols, highest)
        if order is not None and order != len(square):
            raise InputError(f"the square has order {len(square)}, not {order}")
    return len(square), to_string(square)
