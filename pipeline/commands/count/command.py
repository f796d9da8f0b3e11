"""The function `count`."""

from typing import Literal, Unpack, cast, overload

from magicseeds.core.backtrack.sampling import MAX_DRAW_ORDER
from magicseeds.core.kinds.table import KINDS
from magicseeds.core.space import SearchSpace
from magicseeds.core.squares.board import MAX_SEARCH_ORDER

from ... import checks
from ...choices import CountMethod, Kind, MagicKind
from ...display.progress import show_progress
from ...engine.run import run_job
from ...errors import InputError
from ...job.result import Result
from ...options import Location, SourceOptions, with_options
from ...store.opening import stored_job
from ..sources import Source, checked_kind, checked_options, order_and_given
from .base import CountJob
from .methods import MAX_COUNT_ORDER, count_job
from .quarters import QuartersResult
from .results import ClassesResult, CountResult, MagicCountResult


def _finished_count(source: Location | Result, order: int | None, kind: Kind | None) -> CountResult:
    """Returns the result of the run that gives the number of seeds, after checking that it counts the right seeds."""
    from ..runs import status

    found = source if isinstance(source, Result) else status(checks.path_or_name("source", source))
    name, job = found._table.folder or "that result", found._table.job
    wanted = f"all the {kind or 'normalized'} seeds of {f'order {order}' if order else 'an order'}"
    if (
        not (isinstance(found, CountResult) and isinstance(job, CountJob))
        or isinstance(found, MagicCountResult)
        or not job.is_normalized()
        or (job.order, job.kind_counted()) != (order or job.order, kind)
    ):
        raise InputError(f"{name} is the run of {job.describe()}, but `source` must be a count of {wanted}")
    if not found.complete:
        raise InputError(f"the count in {name} is unfinished: finish it first")
    if flaws := found._flaws():
        raise InputError(f"the count in {name} fails its own check: {flaws[0]}")
    return found


def _higher_orders() -> str:
    """Says how far `given` and each kind go."""
    highest = {name: max(kind.highest_order, kind.highest_folded) for name, kind in KINDS.items()}
    beyond = sorted((order, name) for name, order in highest.items() if order > MAX_SEARCH_ORDER)
    return f"up to {MAX_SEARCH_ORDER} with `given` or `kind`" + "".join(f", {n} for {name}" for n, name in beyond)


def _class_job(order: int, kind: Kind | None, method: CountMethod, seeds: int | None) -> CountJob:
    from .burnside import BurnsideCount  # an ordinary count need not load these
    from .classes import ListedClassCount

    job = ListedClassCount if kind and not KINDS[kind].highest_folded else BurnsideCount
    return job(order, kind, method, None if seeds is None else str(seeds))


def _count_magic(
    order: int | None, kind: object, method: str, given: Source | None, options: SourceOptions
) -> MagicCountResult:
    from ..magic_search import checked_query  # a count of seeds need not load these
    from .magic import magic_count_job

    settings, reading = checked_options(options)
    query = checked_query(order, kind, given, reading)
    with show_progress("Sizing the search", shown=settings.progress):
        job = magic_count_job(query, method, stored_job(settings.out) if settings.out else None)
    return cast(MagicCountResult, run_job(job, settings))


class _CountOptions(SourceOptions, total=False):
    """The keywords that do not decide the type of the result."""

    magic: Literal[False]
    kind: Kind | None
    source: Location | Result | None
    symmetry: bool
    given: Source | None
    depth: int | None
    pattern: int | None


@overload
def count(
    order: int | None = None,
    *,
    magic: Literal[True],
    kind: MagicKind | None = None,
    method: CountMethod = "auto",
    given: Source | None = None,
    **options: Unpack[SourceOptions],
) -> MagicCountResult: ...
@overload
def count(
    order: int | None = None, *, classes: Literal[True], method: CountMethod = "auto", **options: Unpack[_CountOptions]
) -> ClassesResult: ...
@overload
def count(
    order: int, *, classes: Literal[False] = False, method: Literal["quarters"], **options: Unpack[_CountOptions]
) -> QuartersResult: ...
@overload
def count(
    order: int | None = None,
    *,
    magic: bool = False,
    kind: Kind | MagicKind | None = None,
    classes: bool = False,
    source: Location | Result | None = None,
    method: CountMethod = "auto",
    symmetry: bool = True,
    given: Source | None = None,
    depth: int | None = None,
    pattern: int | None = None,
    **options: Unpack[SourceOptions],
) -> CountResult: ...
@with_options
def count(
    order: int | None = None,
    *,
    magic: bool = False,
    kind: Kind | MagicKind | None = None,
    classes: bool = False,
    source: Location | Result | None = None,
    method: CountMethod = "auto",
    symmetry: bool = True,
    given: Source | None = None,
    depth: int | None = None,
    pattern: int | None = None,
    **options: Unpack[SourceOptions],
) -> CountResult:
    """Counts the seeds of an order exactly, or their main classes, or the completions of a partial square.

    A seed is normalized if its main diagonal reads 0 to n − 1. Each normalized seed stands for n! seeds, one for every
    way to rename its symbols. The result has both numbers, as `normalized` and `count`.

    Args:
        order: From 1 to 10. With `given` or `kind` it goes up to 12, to 13 for "pandiagonal", and to 16 for
            "doubly_symmetric". With `given` or `source` it may be left out.
        magic: Count magic squares instead, to order 5, or with `given` to 12. Then `kind` is "associative",
            "pandiagonal" or "ultramagic", which is both, and `method` is "series" or "backtrack".
        kind: Count only the seeds of this kind, such as "self_orthogonal" or "pandiagonal".
            `magicseeds count --help` and docs/kinds.md list them all.
        classes: Also count the main classes, as `main_classes`. With `kind`, those that hold a seed of that kind.
        source: With `classes`: the folder or the result of a finished count, which gives the number of seeds.
        method: "backtrack", "halves", "quarters" or, for a symmetric kind, "folding". "auto" takes a resumed run's
            method, or else the fastest.
        symmetry: Whether to skip cases that are equal by symmetry. Turn it off to cross-check a count.
        given: A partial square to complete. A cell is empty if it is masked, or holds -1, None or NaN.
        depth: Split backtracking into subproblems that each fix this many empty cells. The default is automatic.
        pattern: With the method "quarters", compute only this pattern: 0, 1 or, past order 6, 2.

    Returns:
        The counts, as exact integers. Until a run is complete they are None, and it has a running estimate.

    Example:
        >>> count(7).normalized
        171200
        >>> count(given="0231" + "." * 12).count
        2
        >>> count(8, kind="self_orthogonal").normalized
        1152
        >>> count(7, classes=True).main_classes
        972
        >>> count(4, magic=True).normalized
        880
    """
    if checks.boolean("magic", magic):
        if classes or source is not None or depth is not None or pattern is not None or symmetry is False:
            raise InputError("`classes`, `source`, `depth`, `pattern` and `symmetry=False` are for seeds, not `magic`")
        return _count_magic(order, kind, method, given, options)
    kind, classes = checked_kind(kind), checks.boolean("classes", classes)
    if classes and (given is not None or depth is not None or pattern is not None or symmetry is False):
        raise InputError("`classes` counts a whole order: leave out `given`, `depth`, `pattern` and `symmetry=False`")
    if source is not None and (not classes or method != "auto"):
        raise InputError("`source` gives the number of seeds for `classes`: it needs that, and takes no `method`")
    finished = None if source is None else _finished_count(source, order, kind)
    order = finished.order if finished else order
    if given is None and kind is None and order is not None:
        can_estimate = order in range(MAX_COUNT_ORDER + 1, MAX_DRAW_ORDER + 1)
        advice = f"; `estimate({order})` gives an estimate" if can_estimate else ""
        checks.integer("order", order, 1, MAX_COUNT_ORDER, f" ({_higher_orders()}){advice}")
    settings, reading = checked_options(options)
    order, partial = order_and_given(order, given, reading, kind, may_fold=True)
    space = SearchSpace(order, partial, use_symmetry=checks.boolean("symmetry", symmetry))
    depth = None if depth is None else checks.integer("depth", depth, 0, order * order)
    job = count_job(space, kind, method, depth, stored_job(settings.out) if settings.out else None)
    if classes:
        job = _class_job(order, kind, (finished or job).method, finished.normalized if finished else None)
    if pattern is not None:
        settings.selection = job.pattern_blocks(pattern)
    return run_job(job, settings)
