"""Estimates the size of a search from random descents, and cuts a search into pieces of a wanted size."""

from collections.abc import Iterator
from contextlib import closing
from math import ceil
from random import Random
from time import thread_time
from typing import NamedTuple

import numpy as np

from ..stats import fill_with_fractions, new_stream
from .options import Lists, Rule, after_choosing, dealt, shortest_of
from .search import search

_DESCENTS = 12
_SAMPLE_FUEL = 40_000_000  # some hundredths of a second
_MAX_IN_A_SAMPLE = 50_000  # options

Deals = tuple[tuple[int, int], ...]  # each is a share and the number of shares, as `dealt` takes them


class Size(NamedTuple):
    choices: float  # those before the last list's; each takes some tens of nanoseconds
    partitions: float  # this is mostly 0 where they are rare


def rough_size(rule: Rule, lists: Lists) -> Size:
    """It cuts the blocks of stored runs, so it uses no part of the kernel that tuning might change."""
    draws, choices, partitions = np.empty((_DESCENTS, len(lists))), 0.0, 0.0
    fill_with_fractions(new_stream(0), draws.ravel())
    for fractions in draws.tolist():
        left, weight = lists, 1 / _DESCENTS
        while weight and len(left) > 1:
            options = left[place := shortest_of(left)]
            weight *= len(options)
            choices += weight
            if weight:
                left = after_choosing(rule, left, place, options[int(fractions.pop() * len(options))])
        partitions += weight * len(left[0])
    return Size(choices, partitions)


def pieces(rule: Rule, lists: Lists, most: Size, before: Deals = ()) -> Iterator[tuple[Deals, float]]:
    """Yields deals that together cover a search, each with its rough size as a share of `most`."""
    size = rough_size(rule, lists)
    load = max(size.choices / most.choices, size.partitions / most.partitions)
    open_sizes = [len(options) for options in lists if len(options) > 1]
    if load <= 1 or not open_sizes:
        yield before, load
        return
    shares = min(ceil(load), *open_sizes)
    for share in range(shares):
        deals = (*before, (share, shares))
        if shares >= load:
            yield deals, load / shares
        else:
            yield from pieces(rule, dealt(rule, lists, share, shares), most, deals)


def after_deals(rule: Rule, lists: Lists, deals: Deals) -> Lists:
    for share, shares in deals:
        lists = dealt(rule, lists, share, shares)
    return lists


def sample(rule: Rule, lists: Lists, rng: Random) -> tuple[float, float, bool]:
    """Estimates a search's partitions, without bias, and its seconds, and says whether it made the whole search.

    It takes random options until what is left is quick.
    """
    weight = 1.0
    while True:
        if sum(map(len, lists)) <= _MAX_IN_A_SAMPLE or len(lists) <= 2:
            began = thread_time()
            with closing(search(rule, lists, listing=False, fuel=_SAMPLE_FUEL)) as steps:
                step = next(steps)
            if step.fraction_done == 1 or len(lists) <= 2:
                return weight * step.found, weight * (thread_time() - began), weight == step.fraction_done == 1
        options = lists[place := shortest_of(lists)]
        if len(options) == 0:
            return 0, 0, weight == 1
        weight *= len(options)
        lists = after_choosing(rule, lists, place, options[rng.randrange(len(options))])
