"""The functions `enumerate_seeds` and `iter_seeds`."""

from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, Annotated, Any, Literal, TypedDict, TypeVar, Unpack, get_args, overload

import numpy as np

from magicseeds.core.chain.seeds import MAX_ORDER, has_seeds
from magicseeds.core.properties.registry import check_order
from magicseeds.core.squares.board import MAX_SEARCH_ORDER

from ... import checks
from ...choices import Kind, MagicKind, NormalForm
from ...display.progress import show_progress
from ...engine.run import OnRows, iter_rows, run_job
from ...errors import InputError
from ...formats.columns import split_by_order
from ...formats.reading.reader import ReadSettings
from ...job.result import MAX_ROWS_IN_MEMORY
from ...options import InMemoryOptions, ReadingOptions, SourceOptions, with_options
from ..sources import Source, checked_kind, checked_options, order_and_given
from .base import checked_columns, run_seeds
from .conditions import Properties
from .listing import MAX_SEARCHED, Enumeration, Listing
from .results import MagicSquaresInMemory, MagicSquaresResult, SeedsInMemory, SeedsResult
from .rows import SquaresJob
from .sample import Sample, UniformSample
from .weighted_sample import WeightedSample

if TYPE_CHECKING:
    from .magic import MagicEnumeration

MAX_SAMPLE = 10**9
MAX_CELLS_IN_MEMORY = MAX_ROWS_IN_MEMORY * MAX_SEARCH_ORDER**2
_SAMPLE_ADVICE = f" (a random `sample` goes to order {MAX_ORDER})"
AnyEnumeration = TypeVar("AnyEnumeration", bound=Enumeration)


class _Query(TypedDict, total=False):
    """The keywords that say which seeds to list, and with which columns."""

    kind: Annotated[Kind | MagicKind | None, 'List only squares of this kind, such as "pandiagonal".']
    all: Annotated[bool, "List all seeds: each normalized one with its symbols renamed in every way.", False]
    classes: Annotated[bool, "List one seed of each main class, with its `class_size`.", False]
    sample: Annotated[int | None, "Draw this many seeds uniformly at random. With `given`, weight them by `weight`."]
    seed: Annotated[int | None, "The random seed of the sample. The default is 0."]
    given: Annotated[Source | None, "List the completions of this partial square."]
    limit: Annotated[int | None, "Stop after this many rows."]
    normalize: Annotated[NormalForm, 'Which line reads 0 to n − 1: the main "diagonal" or the first "row".', "diagonal"]
    properties: Annotated[Properties | None, 'Columns to add, such as "mates" or ["transversals", "canonical"].']
    where: Annotated[str | None, 'Keep only the rows that meet a condition, such as "mates > 0 and intercalates < 9".']


class _IterOptions(_Query, ReadingOptions): ...


class _InMemoryOptions(_Query, InMemoryOptions): ...


class _Options(_Query, SourceOptions): ...


@overload
def enumerate_seeds(
    order: int | None = None, *, magic: Literal[True], **options: Unpack[_InMemoryOptions]
) -> MagicSquaresInMemory: ...
@overload
def enumerate_seeds(
    order: int | None = None, *, magic: bool = False, **options: Unpack[_InMemoryOptions]
) -> SeedsInMemory: ...
@overload
def enumerate_seeds(
    order: int | None = None, *, magic: Literal[True], on_rows: OnRows | None = None, **options: Unpack[_Options]
) -> MagicSquaresResult: ...
@overload
def enumerate_seeds(
    order: int | None = None, *, magic: bool = False, on_rows: OnRows | None = None, **options: Unpack[_Options]
) -> SeedsResult: ...
@with_options
def enumerate_seeds(
    order: int | None = None, *, magic: bool = False, on_rows: OnRows | None = None, **options: Unpack[_Options]
) -> SeedsResult:
    """Lists the normalized seeds of an order, or those that the arguments select.

    A seed is normalized if its main diagonal reads 0 to n − 1. Each normalized seed stands for n! seeds, one for every
    way to rename its symbols.

    Args:
        order: From 1 to 12, to 13 for the kind "pandiagonal", and to 36 for a `sample`. With `given` it is at most 12,
            and may be left out.
        magic: List magic squares instead, up to order 12: those in Frénicle's standard form, or with `all` their 8
            rotations and reflections. `sample` draws from all of them. `kind` is as in `count`, and the properties are
            "pandiagonal", "associative", "most_perfect", "bimagic" and "from_seeds".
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
        >>> enumerate_seeds(4, magic=True, properties="from_seeds").true_for
        {'from_seeds': 144}
    """
    settings, reading = checked_options(options)
    if checks.boolean("magic", magic):
        with show_progress("Sizing the search", shown=settings.progress):
            listing = _magic_job(order, options, reading)
            listing.check_feasible()
        if settings.out is None and on_rows is None and not listing.where:
            _check_fits_in_memory(listing.estimated_rows(), listing.order, "magic squares")
        return run_job(listing, settings, on_rows=on_rows)
    with show_progress("Sizing the search", shown=settings.progress):
        job = _job_for(order, options, reading, is_unbounded=settings.out is None)
    if isinstance(job, Sample) and settings.out is None and on_rows is None and not job.where:
        _check_fits_in_memory(job.estimated_rows(), job.order, "seeds")
    return run_seeds(job, settings, on_rows)


@with_options
def iter_seeds(
    order: int | None = None, *, magic: bool = False, **options: Unpack[_IterOptions]
) -> Iterator[np.ndarray]:
    """Yields seeds as they are found, so that they need not fit in memory.

    Args:
        order, magic: As in `enumerate_seeds`.

    Returns:
        Arrays of shape (k, n, n). Their type is int8, or int16 with `magic`, so widen them before arithmetic.

    Example:
        >>> sum(len(seeds) for seeds in iter_seeds(6))
        128
    """
    reading = checked_options(options)[1]
    job: SquaresJob
    if checks.boolean("magic", magic):
        job = _magic_job(order, options, reading)
    else:
        job = _job_for(order, options, reading, is_unbounded=False)
    return (squares for piece in iter_rows(job) for _, squares in split_by_order(piece))


def _job_for(order: int | None, query: _Query, reading: ReadSettings, is_unbounded: bool) -> Enumeration:
    """Validates a query. With `is_unbounded` or a condition, no disk limits the search, so over a day is refused."""
    limit, kind, size = checks.limit(query.get("limit")), checked_kind(query.get("kind")), query.get("sample")
    if size is not None and kind:
        raise InputError("`sample` cannot go with `kind`: it draws from all seeds; use `limit`")
    if order is not None and query.get("given") is None and not kind:
        highest, advice = (MAX_SEARCH_ORDER, _SAMPLE_ADVICE) if size is None else (MAX_ORDER, "")
        order, given = checks.integer("order", order, 1, highest, advice), None
    else:
        order, given = order_and_given(order, query.get("given"), reading, kind, lists=True)
    every, classes = (checks.boolean(name, query.get(name, False)) for name in ("all", "classes"))
    by_row = checks.choice("normal form", query.get("normalize", "diagonal"), get_args(NormalForm)) == "row"
    if every + classes + (size is not None) > 1:
        raise InputError("give only one of `all`, `classes` and `sample`")
    if classes and given:
        raise InputError("`classes` cannot go with `given`: a main class does not preserve the given cells")
    if by_row and (every or given):
        raise InputError("`normalize` renames the symbols, so it cannot go with `all` or `given`")
    shared: dict[str, Any] = {"order": order, "given": given, "limit": limit, "by_first_row": by_row}
    if sample := _checked_sample(query):
        shared |= sample
        return _weighted_sample(shared, query) if given else _uniform_sample(shared, query)
    listing = Listing(**shared, all_labellings=every and not given, classes=classes, seed_kind=kind)
    listing = _with_columns(listing, query)
    if is_unbounded or listing.where:
        listing.check_feasible(MAX_SEARCHED)
    return listing


def _uniform_sample(fields: dict[str, Any], query: _Query) -> UniformSample:
    if not has_seeds(fields["order"]):
        raise InputError(f"there is nothing to sample: order {fields['order']} has no seeds")
    return _with_columns(UniformSample(**fields), query)


def _weighted_sample(fields: dict[str, Any], query: _Query) -> WeightedSample:
    sample = WeightedSample(**fields)
    if not sample.cap():
        raise InputError("there is nothing to sample: the square has no completions, or too few to find at random")
    return _with_columns(sample, query).with_fixed_streams()


def _magic_job(order: int | None, query: _Query, reading: ReadSettings) -> "MagicEnumeration":
    """Validates a query for magic squares."""
    from ..magic_search import checked_query, is_faster_by_series  # a listing of seeds need not load these
    from .magic import MagicSample, MagicSearchListing, checked_magic_columns

    if query.get("classes") or query.get("normalize", "diagonal") != "diagonal":
        raise InputError("`classes` and `normalize` are for seeds, not `magic`")
    wanted, sample = checked_query(order, query.get("kind"), query.get("given"), reading), _checked_sample(query)
    shared: dict[str, Any] = {"order": wanted.order, "limit": checks.limit(query.get("limit"))}
    shared["properties"], shared["where"] = checked_magic_columns(query.get("properties"), query.get("where"), ())
    every = checks.boolean("all", query.get("all", False)) and not wanted.given
    if not sample:
        shared |= {"magic_kind": wanted.kind, "given": wanted.given, "by_series": is_faster_by_series(wanted)}
        return MagicSearchListing(**shared, all_orientations=every)
    if wanted.kind or wanted.given:
        raise InputError("`sample` draws from all magic squares, so it cannot go with `kind` or `given`: use `limit`")
    if wanted.order == 2:
        raise InputError("there is nothing to sample: order 2 has no magic squares")
    return MagicSample(**shared, **sample)


def _checked_sample(query: _Query) -> dict[str, Any]:
    """Returns the fields of a sample, or none if the query is for a listing."""
    if (size := query.get("sample")) is not None:
        return {"size": checks.integer("sample", size, 1, MAX_SAMPLE), "seed": checks.random_seed(query.get("seed"))}
    if query.get("seed") is not None:
        raise InputError("`seed` chooses a random sample: give its size as `sample`")
    return {}


def _check_fits_in_memory(rows: int, order: int, noun: str) -> None:
    if rows > (max_rows := min(MAX_ROWS_IN_MEMORY, MAX_CELLS_IN_MEMORY // order**2)):
        raise InputError(
            f"over {max_rows:,} {noun} of order {order} are too many to hold in memory: give a folder as `out`"
        )


def _with_columns(job: AnyEnumeration, query: _Query) -> AnyEnumeration:
    properties, where = checked_columns(query.get("properties"), query.get("where"), job.base_columns())
    job = replace(job, properties=properties, where=where).match_any_class_member()
    check_order(job.order, job.added_columns())
    return job
