"""The functions `enumerate_seeds` and `iter_seeds`."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple, TypeVar, Unpack

import numpy as np

from magicseeds.core.properties.registry import check_order

from ... import checks
from ...display.progress import show_progress
from ...engine.run import OnRows, iter_rows
from ...errors import InputError
from ...formats.columns import squares_of
from ...formats.reading.reader import ReadSettings
from ...options import ReadingOptions, SourceOptions, with_options
from ..sources import Source, checked_kind, checked_options, checked_reading, order_and_given
from .base import Properties, SeedsResult, checked_columns, run_seeds
from .listing import MAX_SEARCHED, Enumeration, Listing
from .sample import Sample

MAX_SAMPLE = 10**9
AnyEnumeration = TypeVar("AnyEnumeration", bound=Enumeration)


@with_options
def enumerate_seeds(
    order: int | None = None,
    *,
    kind: str | None = None,
    all: bool = False,
    classes: bool = False,
    sample: int | None = None,
    seed: int | None = None,
    given: Source | None = None,
    limit: int | None = None,
    normalize: str = "diagonal",
    properties: Properties | None = None,
    where: str | None = None,
    on_rows: OnRows | None = None,
    **options: Unpack[SourceOptions],
) -> SeedsResult:
    """Lists the normalized seeds of an order, or those that the arguments select.

    A seed is normalized if its main diagonal reads 0 to n − 1. Each normalized seed stands for n! seeds, one for every
    way to rename its symbols.

    Args:
        order: From 1 to 12, or to 13 for the kind "pandiagonal". With `given` it may be left out.
        kind: List only the seeds of this kind, such as "self_orthogonal" or "pandiagonal".
            `magicseeds count --help` and docs/kinds.md list them all.
        all: List all seeds: each normalized one with its symbols renamed in every way.
        classes: List one seed of each main class, with its `class_size`.
        sample: Draw this many random seeds, each with its `weight`.
        seed: The random seed of the sample. The default is 0.
        given: List the completions of this partial square.
        limit: Stop after this many rows.
        normalize: Which line reads 0 to n − 1: the main "diagonal", or the first "row" as in the OEIS.
        properties: Columns to add, such as "mates" or ["transversals", "canonical"].
        where: Keep only the rows that meet this condition, such as "mates > 0 and intercalates <= 12".
        on_rows: A function that gets the rows as they are found, in Arrow tables, instead of keeping them.
            The first table is empty, and names the columns.

    Returns:
        A result with `len`, `to_arrow()` and `to_pandas()`. Without `out` or `on_rows` it holds up to 10 million
        rows itself, and has them as NumPy arrays in `columns`.

    Example:
        >>> classes = enumerate_seeds(7, classes=True, where="mates > 0")
        >>> len(classes), classes.seeds
        (5, 256)
        >>> classes.to_arrow().column_names
        ['square', 'class_size', 'mates']
    """
    settings, reading = checked_options(options)
    selection = _Selection(order, kind, all, classes, sample, seed, given, reading, normalize)
    with show_progress("Sizing the search", shown=settings.progress):
        job = selection.job(limit, properties, where, is_unbounded=settings.out is None or bool(where))
    return run_seeds(job, settings, on_rows)


@with_options
def iter_seeds(
    order: int | None = None,
    *,
    kind: str | None = None,
    all: bool = False,
    classes: bool = False,
    sample: int | None = None,
    seed: int | None = None,
    given: Source | None = None,
    limit: int | None = None,
    normalize: str = "diagonal",
    properties: Properties | None = None,
    where: str | None = None,
    **options: Unpack[ReadingOptions],
) -> Iterator[np.ndarray]:
    """Yields seeds as they are found, so that they need not fit in memory.

    Args:
        order, kind, all, classes, sample, seed, given, limit, normalize, properties, where:
            They select the seeds, as in `enumerate_seeds`.

    Returns:
        Arrays of shape (k, n, n). Their type is int8, to save memory: widen them before arithmetic.

    Example:
        >>> sum(len(seeds) for seeds in iter_seeds(6))
        128
    """
    reading = checked_reading(**options)
    selection = _Selection(order, kind, all, classes, sample, seed, given, reading, normalize)
    job = selection.job(limit, properties, where, is_unbounded=bool(where))
    return (squares_of(piece["square"], job.order) for piece in iter_rows(job))


class _Selection(NamedTuple):
    """The arguments that say which seeds to list, not yet checked."""

    order: int | None
    kind: str | None
    all: bool
    classes: bool
    sample: int | None
    seed: int | None
    given: Source | None
    reading: ReadSettings
    normalize: str

    def job(
        self, limit: int | None, properties: Properties | None, where: str | None, is_unbounded: bool
    ) -> Enumeration:
        """Returns the job. With `is_unbounded`, disk space does not limit it, so over about a day is refused."""
        limit, kind = checks.limit(limit), checked_kind(self.kind)
        order, given = order_and_given(self.order, self.given, self.reading, kind, lists=True)
        every, classes = checks.boolean("all", self.all), checks.boolean("classes", self.classes)
        by_row = checks.choice("normal form", self.normalize, ("diagonal", "row")) == "row"
        if every + classes + (self.sample is not None) > 1:
            raise InputError("give only one of `all`, `classes` and `sample`")
        if classes and given:
            raise InputError("`classes` cannot go with `given`: a main class does not preserve the given cells")
        if by_row and (every or given):
            raise InputError("`normalize` renames the symbols, so it cannot go with `all` or `given`")
        shared: dict[str, Any] = {"order": order, "given": given, "limit": limit, "by_first_row": by_row}
        if self.sample is not None:
            return _with_columns(self._sample(shared, kind), properties, where).with_fixed_streams()
        listing = Listing(**shared, all_labellings=every and not given, classes=classes, seed_kind=kind)
        listing = _with_columns(listing, properties, where)
        if is_unbounded:
            listing.check_feasible(MAX_SEARCHED)
        return listing

    def _sample(self, shared: dict[str, Any], kind: str | None) -> Sample:
        if kind:
            raise InputError("`sample` cannot go with `kind`: it draws from all seeds; use `limit`")
        size = checks.integer("sample", self.sample, 1, MAX_SAMPLE)
        sample = Sample(**shared, size=size, seed=checks.random_seed(self.seed))
        if sample.cap():
            return sample
        if sample.given:
            raise InputError("there is nothing to sample: the square has no completions, or too few to find at random")
        raise InputError(f"there is nothing to sample: order {sample.order} has no seeds")


def _with_columns(job: AnyEnumeration, properties: Properties | None, where: str | None) -> AnyEnumeration:
    properties, where = checked_columns(properties, where, job.base_columns())
    job = replace(job, properties=properties, where=where).match_any_class_member()
    check_order(job.order, job.added_columns())
    return job
