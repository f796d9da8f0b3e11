"""Chooses the pairs that a dataset of magic squares is made from, and completes its job."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from hashlib import sha256
from itertools import chain
from typing import NamedTuple

import numpy as np

from magicseeds.core import published
from magicseeds.core.magic.labellings import EveryChoice, Labellings
from magicseeds.core.magic.many import MAX_ORDER, pool_of, sized
from magicseeds.core.magic.pairs import NO_PAIR, built_pair, magic_from, pandiagonal_pair, why_no_pair
from magicseeds.core.squares.board import are_orthogonal

from ...display.amounts import counted, roughly, size_in_words
from ...display.progress import show_progress
from ...engine.run import iter_rows
from ...errors import InputError
from ...formats.columns import pairs_of
from ...formats.reading.reader import Reading
from ..pairs import MAX_WHOLE_ORDER, PairListing
from ..sources import Source, batches_of, latin_symbols, name_of, naming
from .job import MagicListing, PoolInputs
from .single import a_mate

MAX_PAIRS = 5_000_000


class Offer(NamedTuple):
    """Some pairs of one order."""

    order: int
    batches: Iterator[np.ndarray]
    in_words: Callable[[str], str]  # takes such words as "2 pairs" or "the first pair"
    source_name: str | None = None


def _refuse_order(order: int) -> None:
    if order > MAX_ORDER:
        raise InputError(f"order {order} is past the limit for many magic squares at once, order {MAX_ORDER}")


def _read_pairs(source: Source, order: int | None, reading: Reading, progress: bool) -> Iterator[np.ndarray]:
    """Takes the squares two by two. A single seed is paired with its first mate."""
    wheres, seeds, has_pairs = list[str](), None, False
    for batch in batches_of(source, reading):
        with naming(batch.wheres[0]):
            if batch.values.shape[1] != (order := order or batch.values.shape[1]):
                raise InputError(f"the square has order {batch.values.shape[1]}, not {order}")
            _refuse_order(order)
        new = latin_symbols(batch, reading.base, diagonals=True)
        wheres, seeds = wheres + batch.wheres, new if seeds is None else np.concatenate([seeds, new])
        pairs = seeds[: len(seeds) // 2 * 2].reshape(-1, 2, order, order)
        for place in np.flatnonzero(~are_orthogonal(pairs[:, 0], pairs[:, 1])):
            with naming(wheres[2 * place + 1]):
                magic_from(*pairs[place])
        wheres, seeds = wheres[2 * len(pairs) :], seeds[2 * len(pairs) :]
        if len(pairs):
            has_pairs = True
            yield pairs
    if seeds is None:
        raise InputError("a pair is needed, but no square was given")
    if wheres:
        with naming(wheres[0]):
            if has_pairs:
                raise InputError("the last seed has no partner, since `source` takes its seeds two by two")
            yield np.array([[seeds[0], a_mate(seeds[0], progress)]], np.int8)


def offer_from(source: Source, order: int | None, reading: Reading, progress: bool) -> Offer:
    batches, name = _read_pairs(source, order, reading, progress), name_of(source)
    first = next(batches)
    return Offer(first.shape[-1], chain([first], batches), lambda pairs: f"{pairs} of {name or 'the source'}", name)


def _our_pair(job: MagicListing) -> np.ndarray:
    pair = pandiagonal_pair(job.order) if job.pandiagonal else None
    return np.array([built_pair(job.order) if pair is None else pair], np.int8)


def _listed(order: int, kind: str | None) -> Iterator[np.ndarray]:
    return (pairs_of(rows, order) for rows in iter_rows(PairListing(order, kind)))


def offer_for(job: MagicListing) -> Offer:
    """Offers every pair of the order, where they can be found in the time that the squares take."""
    order = job.order
    _refuse_order(order)
    if order in NO_PAIR:
        raise InputError(f"{why_no_pair(order)}, so seeds make no magic squares of it")
    if order > MAX_WHOLE_ORDER or (order == MAX_WHOLE_ORDER and job.sample):
        return Offer(order, iter([_our_pair(job)]), lambda _: f"the one pair that magicseeds builds at order {order}")
    if order == MAX_WHOLE_ORDER and not (job.limit or job.associative):
        if job.pandiagonal:
            raise InputError(f"it would take hours just to count those squares of order {order}: set a `limit`")
        choices = published.ORTHOGONAL_PAIRS.values[order] * EveryChoice(Labellings(order)).size
        refuse_endless(replace(job, choices=choices))
    kind = "centrally_symmetric" if job.associative else None
    batches = _listed(order, kind)
    if order == MAX_WHOLE_ORDER and job.pandiagonal:  # few pairs make such squares, so the likeliest come first
        batches = chain([_our_pair(job)], _listed(order, "centrally_symmetric"), batches)
    whose = " with a centrally symmetric first seed" if kind else ""
    return Offer(order, batches, lambda pairs: f"{pairs} of order {order}{whose}")


def refuse_endless(job: MagicListing) -> None:
    size, room = roughly(job.size()), size_in_words(job.estimated_bytes())
    raise InputError(f"that is {size} magic squares, about {room} even as Parquet: set a `limit`, or take a `sample`")


def with_pool(job: MagicListing, offer: Offer, shown: bool) -> PoolInputs:
    """Looks at the offered pairs, but at no more than a limit needs."""
    pairs, sizes, choices = list[bytes](), list[int](), 0
    seen, has_enough = 0, False
    with show_progress("Gathering pairs", "pairs", shown=shown) as progress:
        for seen, (pair, size) in enumerate(sized(offer.batches, job.wanted()), 1):
            if seen > MAX_PAIRS:
                raise InputError(f"the source is past the limit of {MAX_PAIRS:,} pairs")
            if size:
                pairs.append(pair)
                sizes.append(size)
                choices += size
            progress.update(None, seen)
            if has_enough := job.sample is None and job.limit is not None and choices >= job.limit:
                break
    words = f"the {counted(seen, 'pair')}"
    if has_enough:
        words = "the first pair" if seen == 1 else f"the first {seen:,} pairs"
    job = replace(job, order=offer.order, pairs=len(pairs), choices=choices, source_name=offer.source_name)
    pool = pool_of(job.order, pairs, [1] * len(pairs) if job.draws_labellings() else sizes)
    return PoolInputs(replace(job, digest=sha256(pool.pairs.tobytes()).hexdigest(), origin=offer.in_words(words)), pool)
