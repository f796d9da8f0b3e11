"""The order and partial square that a search starts from."""

import os
from itertools import islice

import numpy.typing as npt

from magicseeds.core.board import MAX_SEARCH_ORDER, as_partial_square
from magicseeds.core.errors import InputError
from magicseeds.core.notation import to_string

from .. import checks
from ..options import Location
from ..reader.squares import read_squares

Given = Location | npt.ArrayLike | None


def order_and_given(order: int | None, given: Given, input_base: int | None) -> tuple[int, str | None]:
    if input_base is not None:
        checks.whole("input base", input_base, 0, 1)
    if given is None:
        if order is None:
            raise InputError("give an order, or a partial square with --given")
        return checks.whole("order", order, 1, MAX_SEARCH_ORDER), None
    where = ""
    if isinstance(given, str | os.PathLike):
        first, *others = islice(read_squares(checks.text("given", given)), 2)
        if others:
            raise InputError(f"{others[0].where}: a second square starts here, but --given takes one")
        given, where = first.symbols(input_base), f"{first.where}: "
    try:
        square = as_partial_square(given)
    except InputError as error:
        raise InputError(f"{where}{error}") from None
    if order is not None and order != len(square):
        raise InputError(f"{where}the square has order {len(square)}, not {order}")
    return len(square), to_string(square)
