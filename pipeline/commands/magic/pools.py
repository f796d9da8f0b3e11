"""Builds the **pool** of a dataset of magic squares: the pairs of seeds that make at least one wanted square."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from hashlib import sha256
from itertools import chain, islice
from typing import NamedTuple, NoReturn

import numpy as np

from magicseeds.core import published
from magicseeds.core.all_magic.query import MAX_ORDER as MAX_SEARCHED_ORDER
from magicseeds.core.magic.direct import digit_squares, direct_choices
from magicseeds.core.magic.labellings import EveryChoice, Labellings
from magicseeds.core.magic.many import MAX_ORDER, constructed_seeds, pairs_with_sizes, pool_of
from magicseeds.core.magic.pairs import NO_PAIR, built_pair, magic_from, why_no_pair
from magicseeds.core.squares.board import are_orthogonal

from ...choices import Kind
from ...display.amounts import format_approx, format_size, pluralize
from ...display.progress import show_progress
from ...engine.run import iter_rows
from ...errors import InputError
from ...formats.columns import pairs_of
from ...formats.reading.reader import ReadSettings
from ..pairs import MAX_WHOLE_ORDER, PairListing
from ..sources import Source, batches_of, latin_symbols, name_of, opened, prefix_errors
from .job import MagicListing, PoolInputs
from .single import find_a_mate, found_seeds, refuse_seeds

MAX_PAIRS = 5_000_000
_MATES_BATCH = 16


class PairSupply(NamedTuple):
    """A stream of candidate pairs of one order."""

    order: int
    batches: Iterator[np.ndarray]
    describe: Callable[[str], str]  # adds their origin to a phrase such as "the first pair"
    source_name: str | None = None
    is_too_long: bool = False  # to be read whole, so a sample takes only as many pairs as it needs


def _check_order(order: int) -> None:
    if order > MAX_ORDER:
        raise InputError(f"order {order} is past the limit for many magic squares at once, order {MAX_ORDER}")


def _read_pairs(source: Source, order: int | None, reading: ReadSettings, progress: bool) -> Iterator[np.ndarray]:
    """Yields the source's squares in pairs. A single seed is paired with its first mate."""
    locations, seeds, has_pairs = list[str](), None, False
    for batch in batches_of(source, reading):
        with prefix_errors(batch.locations[0]):
            if batch.values.shape[1] != (order := order or batch.values.shape[1]):
                raise InputError(f"the square has order {batch.values.shape[1]}, not {order}")
            _check_order(order)
        new = latin_symbols(batch, reading.base, diagonals=True)
        locations, seeds = locations + batch.locations, new if seeds is None else np.concatenate([seeds, new])
        pairs = seeds[: len(seeds) // 2 * 2].reshape(-1, 2, order, order)
        for index in np.flatnonzero(~are_orthogonal(pairs[:, 0], pairs[:, 1])):
            with prefix_errors(locations[2 * index + 1]):
                magic_from(*pairs[index])
        locations, seeds = locations[2 * len(pairs) :], seeds[2 * len(pairs) :]
        if len(pairs):
            has_pairs = True
            yield pairs
    if seeds is None:
        raise InputError("a pair is needed, but no square was given")
    if locations:
        with prefix_errors(locations[0]):
            if has_pairs:
                raise InputError("the last seed has no partner, since `source` takes its seeds in pairs")
            yield np.array([[seeds[0], find_a_mate(seeds[0], progress)]], np.int8)


def _with_first_mates(seeds: Iterator[np.ndarray], order: int | None) -> Iterator[np.ndarray]:
    while batch := list(islice(seeds, _MATES_BATCH)):
        order = order or len(batch[0])
        if others := {len(seed) for seed in batch} - {order}:
            raise InputError(f"the source has a seed of order {min(others)}, not {order}")
        yield np.array([[seed, find_a_mate(seed, False)] for seed in batch], np.int8)


def given_pairs(source: Source, order: int | None, reading: ReadSettings, progress: bool) -> PairSupply:
    name, source = name_of(source), opened(source)
    seeds = found_seeds(source)
    batches = _with_first_mates(seeds, order) if seeds else _read_pairs(source, order, reading, progress)
    first = next(batches)
    return PairSupply(
        first.shape[-1], chain([first], batches), lambda pairs: f"{pairs} of {name or 'the source'}", name
    )


def _listed(order: int, kind: Kind | None) -> Iterator[np.ndarray]:
    return (pairs_of(rows, order) for rows in iter_rows(PairListing(order, kind)))


def _listed_pairs(job: MagicListing) -> PairSupply:
    """Returns every pair that can make a wanted square, up to order 8. There the likeliest pairs come first."""
    order, is_large = job.order, job.order == MAX_WHOLE_ORDER
    if is_large and not (job.limit or job.sample or job.associative):
        if job.pandiagonal:
            raise InputError(f"it would take hours just to count those squares of order {order}: set a `limit`")
        choices = published.ORTHOGONAL_PAIRS.values[order] * EveryChoice(Labellings(order)).size
        refuse_too_many(replace(job, choices=choices))
    kind: Kind | None = "centrally_symmetric" if job.associative else None
    batches = _listed(order, kind)
    if is_large and (job.pandiagonal or job.sample):
        batches = chain([built_pair(order)[None].astype(np.int8)], _listed(order, "centrally_symmetric"), batches)
    whose = " with a centrally symmetric first seed" if kind else ""
    return PairSupply(order, batches, lambda pairs: f"{pairs} of order {order}{whose}", is_too_long=is_large)


def _direct_pool(job: MagicListing) -> PoolInputs:
    if job.order % 4 == 2:
        advice = "leave out `all`, `sample` and `limit`, and each `seed` gives one square"
        if job.order <= MAX_SEARCHED_ORDER:
            selection = f"sample={job.sample}" if job.sample else f"limit={job.limit or 10}"
            advice = f"`enumerate({job.order}, magic=True, {selection})` takes them from all magic squares"
        raise InputError(f"{why_no_pair(job.order)}, and many squares at once need such a pair: {advice}")
    digits, size = digit_squares(job.order, job.wanted()).astype(np.int8), direct_choices(job.order, job.wanted()).size
    pairs = list(dict.fromkeys([digits.tobytes(), digits[::-1].tobytes()]))  # at order 1 they are the same
    return _inputs(replace(job, direct=True), pairs, [size] * len(pairs), "the direct construction")


def default_pool(job: MagicListing, method: str, shown: bool) -> PoolInputs:
    """Takes every pair of a small order. At others it takes one constructed pair, or else the direct construction."""
    order, wanted = job.order, job.wanted()
    _check_order(order)
    if method == "direct":
        return _direct_pool(job)
    if order <= MAX_WHOLE_ORDER and order not in NO_PAIR:
        is_drawn_from_one = order == MAX_WHOLE_ORDER and job.sample
        seeds = constructed_seeds(order, wanted) if is_drawn_from_one else None
        if seeds is None or seeds[1].size < (job.sample or 0):
            return build_pool(job, _listed_pairs(job), shown)
    elif (seeds := constructed_seeds(order, wanted)) is None:
        return refuse_seeds(order, wanted) if method == "seeds" else _direct_pool(job)
    return _inputs(job, [seeds[0].tobytes()], [seeds[1].size], f"the one pair that magicseeds builds at order {order}")


def refuse_too_many(job: MagicListing) -> NoReturn:
    size, storage = format_approx(job.size()), format_size(job.estimated_bytes())
    advice = "ask for fewer" if job.sample or job.limit else "set a `limit`, or take a `sample` in place of `all`"
    raise InputError(f"that is {size} magic squares, about {storage} even as Parquet: {advice}")


def _inputs(job: MagicListing, pairs: list[bytes], sizes: list[int], origin: str) -> PoolInputs:
    """Makes the pool of some pairs, each with its number of squares, and fills in the job's input fields."""
    job = replace(job, pairs=len(pairs), choices=sum(sizes), origin=origin)
    pool = pool_of(job.order, pairs, [1] * len(pairs) if job.draws_labellings() else sizes)
    return PoolInputs(replace(job, digest=sha256(pool.pairs.tobytes()).hexdigest()), pool)


def build_pool(job: MagicListing, supply: PairSupply, shown: bool) -> PoolInputs:
    """Collects the useful pairs. It stops once they make enough squares for a limit, or for a sample if it must."""
    pairs, sizes, choices = list[bytes](), list[int](), 0
    seen, has_enough = 0, False
    enough = (job.sample if supply.is_too_long else None) if job.sample else job.limit
    with show_progress("Gathering pairs", "pairs", shown=shown) as progress:
        for seen, (pair, size) in enumerate(pairs_with_sizes(supply.batches, job.wanted()), 1):
            if seen > MAX_PAIRS:
                raise InputError(f"over {MAX_PAIRS:,} pairs are past the limit")
            if size:
                pairs.append(pair)
                sizes.append(size)
                choices += size
            progress.update(None, seen)
            if has_enough := enough is not None and choices >= enough:
                break
    words = f"the {pluralize(seen, 'pair')}"
    if has_enough:
        words = "the first pair" if seen == 1 else f"the first {seen:,} pairs"
    job = replace(job, order=supply.order, source_name=supply.source_name)
    return _inputs(job, pairs, sizes, supply.describe(words))
