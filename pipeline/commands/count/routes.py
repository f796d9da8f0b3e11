"""Names the faster routes to the result of a long count."""

from collections.abc import Iterator

import numpy as np

from magicseeds.core.published import SEEDS
from magicseeds.core.space import SearchSpace
from magicseeds.core.squares.board import EMPTY
from magicseeds.core.squares.fillings import anti_diagonal_images, anti_diagonals
from magicseeds.core.squares.notation import parse_unchecked

from ...display.amounts import format_duration
from ..oeis.table import STORED
from .base import CountJob
from .methods import MAX_COUNT_ORDER, count_job


def _least_filling(square: np.ndarray) -> str | None:
    """If exactly the two diagonals are filled, returns the least anti-diagonal of that filling's class."""
    on_main = np.eye(len(square), dtype=bool)
    if not np.array_equal(square != EMPTY, on_main | on_main[::-1]):
        return None
    images = anti_diagonal_images(square.diagonal().argsort()[anti_diagonals(square)])
    return "".join(map(str, min(images.tolist())))


def faster_routes(job: CountJob) -> Iterator[str]:
    """Yields a sentence for each."""
    kind, given = job.kind_counted(), job.given_square()
    fastest = count_job(SearchSpace(job.order, given), kind)
    if 2 * fastest.rough_seconds() < job.rough_seconds():
        yield (
            f"The default search, by {fastest.method}, takes about {format_duration(fastest.rough_seconds())}: "
            "leave out `method`, `depth` and `symmetry=False`."
        )
    if given and not fastest.named:
        if job.order == MAX_COUNT_ORDER and not kind and (filling := _least_filling(parse_unchecked(given))):
            yield f"We have counted this square's class: see the row {filling} of the fillings in docs/order10.md."
    elif (known := SEEDS.get(kind)) and job.order in known.values | STORED.get(known.oeis, {}):
        yield f"The normalized seeds of this order have been counted: `oeis({known.oeis!r})` shows their number."
