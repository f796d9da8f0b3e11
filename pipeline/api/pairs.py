"""The command `pairs`."""

from typing import Unpack, cast

from magicseeds.core.properties.mate_search import MAX_ORDER

from ..arguments import checks
from ..arguments.options import RunOptions, Settings, with_options
from ..jobs.magic.pairs import PairListing, PairsResult
from .common.datasets import OnRows, checked_limit, refuse_a_part, run_dataset
from .common.given import checked_kind


@with_options
def pairs(
    order: int,
    *,
    kind: str | None = None,
    classes: bool = False,
    limit: int | None = None,
    on_rows: OnRows | None = None,
    **options: Unpack[RunOptions],
) -> PairsResult:
    """Lists the orthogonal pairs of an order: each normalized seed with each of its normalized mates.

    Args:
        order: From 1 to 8, or to 12 with `kind` or `limit`.
        kind: List only the pairs whose first seed is of this kind, as in `enumerate_seeds`.
        classes: List the mates of only one seed of each main class, with its `class_size`.
        limit: Stop after this many rows.
        on_rows: A function that gets the rows as they are found, as in `enumerate_seeds`.

    Returns:
        A result with `len`, `to_arrow()`, `to_pandas()` and `to_numpy()`. `magic` takes it as its `source`.

    Example:
        >>> pairs(4).to_arrow().to_pylist()[0]
        {'first': '0231310213202013', 'second': '0312213030211203'}
    """
    order, classes = checks.whole("order", order, 1, MAX_ORDER), checks.switch("classes", classes)
    job = PairListing(order, checked_kind(kind), classes, checked_limit(limit))
    settings = Settings(**options)
    refuse_a_part(job, settings)
    return cast(PairsResult, run_dataset(job, settings, on_rows))
