"""The function `magic`, which validates its arguments and builds one square or many."""

import re
from typing import Literal, Unpack, get_args, overload

import numpy as np

from magicseeds.core.loubere.explain import explain
from magicseeds.core.magic.classical import CLASSICAL, named_walk
from magicseeds.core.magic.direct import why_none_exists, why_none_is_most_perfect
from magicseeds.core.magic.labellings import TooManyLabellings, Wanted
from magicseeds.core.squares.sums import check_sums

from ... import checks
from ...choices import MagicMethod
from ...display.amounts import pluralize
from ...engine.run import OnRows, run_job
from ...errors import InputError, RunError
from ...formats.reading.reader import ReadSettings
from ...options import Location, Settings, SourceOptions, with_options
from ..loubere.command import MAX_WALKED_ORDER, checked_plot
from ..sources import Source, checked_options
from .job import MagicListing, MagicResult, PoolInputs
from .pools import build_pool, default_pool, given_pairs, refuse_too_many
from .single import MagicSquare, check_method, from_order, from_pair, from_source, randomized

MAX_SAMPLE = 10**12
MAX_UNSTORED, MAX_STORED = 10**11, 10**15  # squares; the first limit is about a day's work
MAX_CELLS_IN_MEMORY = 10**9


def _checked_conditions(where: str | None) -> set[str]:
    if where is None:
        return set()
    words = re.split(r"\s*(?:,|&+|\band\b)\s*", re.sub("most[- ]?perfect", "most_perfect", str(where).strip().lower()))
    if not all(word.isidentifier() for word in words) or {"bimagic", "from_seeds"} & set(words):
        raise InputError(
            f"`where` takes only pandiagonal, associative, both, or most_perfect, not {where!r}: such squares are "
            "built directly. For other conditions, analyse a run, or use `enumerate(magic=True)`"
        )
    return {checks.choice("condition on magic squares", word, (*Wanted._fields, "most_perfect")) for word in words}


def _check_most_perfect(order: int | None, wanted: Wanted, method: str, source: Source | None) -> None:
    """The direct construction's pandiagonal squares are most-perfect at every multiple of 4, and no others exist."""
    if order is None or source is not None or method not in ("auto", "direct"):
        raise InputError(
            "only the direct method builds most-perfect squares: give an order, and no `source` or `method`"
        )
    if reason := why_none_is_most_perfect(order, wanted):
        raise InputError(reason)


def _check_exists(order: int, wanted: Wanted) -> None:
    if reason := why_none_exists(order, wanted):
        raise InputError(reason)


def _given_pool(job: MagicListing, source: Source, reading: ReadSettings, progress: bool) -> PoolInputs:
    supply = given_pairs(source, job.order or None, reading, progress)
    _check_exists(supply.order, job.wanted())
    condition, advice = job.wanted().in_words(), f"give the order {supply.order} in place of `source`"
    try:
        inputs = build_pool(job, supply, progress)
    except TooManyLabellings as error:
        raise InputError(f"{error}: {advice}") from None
    if inputs.job.choices == 0:
        raise InputError(f"no labelling of {inputs.job.origin} makes a square that is {condition}: {advice}")
    return inputs


def _make_many(inputs: PoolInputs, settings: Settings, on_rows: OnRows | None) -> MagicResult:
    job = inputs.job
    if job.sample and job.sample > job.choices:
        squares = pluralize(job.choices, f"{job.wanted().in_words()} magic square".strip())
        raise InputError(f"the labellings of {job.origin} make only {squares}: take a `sample` of no more")
    if job.size() > (MAX_STORED if settings.out else MAX_UNSTORED):
        refuse_too_many(job)
    if settings.out is None and on_rows is None and job.size() * job.order**2 > MAX_CELLS_IN_MEMORY:
        raise InputError(f"{job.size():,} magic squares are too many to hold in memory: give a folder as `out`")
    return run_job(job, settings, inputs, on_rows)


def _check_square(built: MagicSquare, wanted: Wanted) -> None:
    sums = check_sums(built.rows)
    lacking = [name for name in ("normal", "magic", *wanted.names()) if not getattr(sums, name)]
    if lacking and sums.normal and sums.magic and built.method in CLASSICAL:
        raise InputError(f"this square of the method {built.method} is not {lacking[0]}: leave out `method`")
    if lacking:
        raise RunError(f"the square that the method {built.method} built is not {lacking[0]}")


def _plot(built: MagicSquare, path: str, in_stages: bool) -> None:
    from ...display.pictures import save_picture, square_figure  # matplotlib is slow to import
    from ..loubere.plot import stages_figure

    if not in_stages:
        title = f"{built._kind_in_words().capitalize()} of order {built.order}\n"
        formula = "" if built.seeds is None else f"{built.order}·A + B + 1. "
        figure = square_figure(built.rows, f"{title}{formula}Each line adds up to {built.rows.trace():,}.", built.seeds)
    elif (walk := named_walk(built.method, built.order)) and np.array_equal((walked := explain(walk)).rows, built.rows):
        figure = stages_figure(walked)
    else:
        raise InputError(
            "`stages` draws a walk: it needs an odd order, a walk such as `method='siamese'`, and no `seed`"
        )
    save_picture(figure, path)


class _MagicOptions(SourceOptions, total=False):
    """The keywords that do not decide the type of the result."""

    method: MagicMethod
    source: Source | None
    seed: int | None
    where: str | None
    plot: Location | None
    stages: bool
    on_rows: OnRows | None


@overload
def magic(order: int | None = None, **options: Unpack[_MagicOptions]) -> MagicSquare: ...
@overload
def magic(
    order: int | None = None, *, all: Literal[True], limit: int | None = None, **options: Unpack[_MagicOptions]
) -> MagicResult: ...
@overload
def magic(
    order: int | None = None, *, sample: int, limit: int | None = None, **options: Unpack[_MagicOptions]
) -> MagicResult: ...
@overload
def magic(order: int | None = None, *, limit: int, **options: Unpack[_MagicOptions]) -> MagicResult: ...
@overload
def magic(
    order: int | None = None,
    *,
    all: bool = False,
    sample: int | None = None,
    limit: int | None = None,
    **options: Unpack[_MagicOptions],
) -> MagicSquare | MagicResult: ...
@with_options
def magic(
    order: int | None = None,
    *,
    method: MagicMethod = "auto",
    source: Source | None = None,
    seed: int | None = None,
    all: bool = False,
    sample: int | None = None,
    limit: int | None = None,
    where: str | None = None,
    plot: Location | None = None,
    stages: bool = False,
    on_rows: OnRows | None = None,
    **options: Unpack[SourceOptions],
) -> MagicSquare | MagicResult:
    """Builds a magic square of the numbers 1 to n², and checks it. With `all`, `sample` or `limit` it makes many.

    Args:
        order: From 1 to 2001, but not 2. For many squares it is at most 100. With `source` it may be left out.
        method: At odd orders the walks "loubere", "siamese" and "knight"; at 6, 10, 14, … "lux" and "strachey"; at
            multiples of 4 "complement". "seeds" combines two seeds, and "direct" builds pandiagonal and associative
            squares. "auto" prefers seeds. Failing that it takes "direct" for `where` or many, or a classical method.
        source: A pair of orthogonal seeds to build on, or one seed to find a mate for. For many squares it may
            have any number of pairs, as a run of `pairs` has.
        seed: The random seed. It picks one square or a sample. At a low order, many numbers pick the same one.
        all: Make every labelling (renaming of the symbols) of every pair. Past order 8 it uses one construction,
            or `source`.
        sample: Draw this many different squares at random. At order 8 it uses only as many pairs as it needs.
        limit: Stop after this many squares.
        where: Make only squares that are "pandiagonal", "associative", or "pandiagonal and associative", or
            "most_perfect". Every order that has such a square gives one. For any other, the InputError says why.
        plot: A PNG, SVG or PDF file to draw one square in, with its two seeds if it has them.
        stages: Draw the walk of "loubere", "siamese" or "knight" there instead, in one panel for each jump.
        on_rows: A function that gets the squares as they are made, as in `enumerate_seeds`.

    Returns:
        A `MagicSquare`. With `all`, `sample` or `limit`, a `MagicResult`, whose table has a row for each square.

    Example:
        >>> square = magic(5)
        >>> square.method, square.rows.sum(axis=0).tolist()
        ('seeds', [65, 65, 65, 65, 65])
        >>> magic(4, all=True, where="pandiagonal").to_numpy().shape
        (128, 4, 4)
    """
    method = checks.choice("method", method, get_args(MagicMethod))
    order = None if order is None else checks.integer("order", order, 1, MAX_WALKED_ORDER)
    settings, reading = checked_options(options)
    sample = None if sample is None else checks.integer("sample", sample, 1, MAX_SAMPLE)
    is_many = checks.boolean("all", all) or sample is not None or limit is not None
    if order is None and source is None:
        raise InputError("give an order, or a seed with `source`")
    if method not in ("auto", "seeds") and source is not None:
        raise InputError(f"the method {method} takes no seeds: leave out `source` or `method`")
    if method in CLASSICAL and is_many:
        raise InputError(f"the method {method} builds just one square: leave out `method` to make many")
    if all and sample:
        raise InputError("give only one of `all` and `sample`")
    if is_many and seed is not None and not sample:
        raise InputError("`seed` picks one square or a `sample`, but `all` and `limit` take them in sequence")
    if not is_many and (on_rows is not None or settings.out or settings.needs_dask or not settings.runs_whole_job):
        raise InputError("a single square is not stored or run on a cluster: give `all`, `sample` or `limit` for many")
    if is_many and plot is not None:
        raise InputError("`plot` draws one square: leave out `all`, `sample` and `limit`")
    path, progress = checked_plot(plot, stages), settings.progress
    conditions, random_seed = _checked_conditions(where), checks.random_seed(seed)
    wanted = Wanted(bool(conditions & {"pandiagonal", "most_perfect"}), "associative" in conditions)
    if "most_perfect" in conditions:
        _check_most_perfect(order, wanted, method, source)
        method = "direct"
    if order is not None:
        _check_exists(order, wanted)
        check_method(order, method)
    job = MagicListing(order or 0, *wanted, sample if is_many else 1, random_seed, checks.limit(limit))
    if is_many:
        inputs = default_pool(job, method, progress) if source is None else _given_pool(job, source, reading, progress)
        return _make_many(inputs, settings, on_rows)
    if source is None:
        built = from_order(job.order, method, wanted, None if seed is None else random_seed)
    elif any(wanted):
        [square] = _make_many(_given_pool(job, source, reading, progress), settings, None).to_numpy()
        built = from_pair(*np.divmod(square - 1, len(square)))
    else:
        built = randomized(from_source(source, order, reading, progress), None if seed is None else random_seed)
    _check_square(built, wanted)
    if "most_perfect" in conditions and not built._is_most_perfect():
        raise RunError("the square that the method direct built is not most-perfect")
    if path is not None:
        _plot(built, path, stages)
    return built
