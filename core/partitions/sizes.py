"""Estimates the size of a search by Knuth's random probes of its tree, and splits a search into pieces of a given size.

A pair (share, shares) splits one list round-robin into `shares` parts, and selects part number `share`. A **piece** is
the subproblem that a sequence of such pairs selects, and that sequence is its **path**.
"""

from collections.abc import Iterator
from contextlib import closing
from math import ceil
from random import Random
from time import thread_time
from typing import NamedTuple

import numpy as np

from ..stats import fill_with_fractions, new_stream
from .options import Lists, Rule, after_choosing, shortest_of, split_round_robin
from .search import search

_PROBES = 12
_SAMPLE_BUDGET = 40_000_000  # some hundredths of a second
_MAX_SAMPLE_OPTIONS = 50_000

SharePath = tuple[tuple[int, int], ...]


class Size(NamedTuple):
    """The estimated size of a search."""

    choices: float  # the nodes of the tree above the last list; each takes some tens of nanoseconds
    partitions: float  # the estimate is usually 0 where they are rare


def rough_size(rule: Rule, lists: Lists) -> Size:
    """Estimates a search's size. It defines stored blocks, so it uses nothing that tuning the kernel may change."""
    draws, choices, partitions = np.empty((_PROBES, len(lists))), 0.0, 0.0
    fill_with_fractions(new_stream(0), draws.ravel())
    for fractions in draws.tolist():
        remaining, weight = lists, 1 / _PROBES
        while weight and len(remaining) > 1:
            options = remaining[index := shortest_of(remaining)]
            weight *= len(options)
            choices += weight
            if weight:
                remaining = after_choosing(rule, remaining, index, options[int(fractions.pop() * len(options))])
        partitions += weight * len(remaining[0])
    return Size(choices, partitions)


def pieces(rule: Rule, lists: Lists, max_size: Size, before: SharePath = ()) -> Iterator[tuple[SharePath, float]]:
    """Yields the paths of pieces that cover a search, each with its rough size as a fraction of `max_size`."""
    size = rough_size(rule, lists)
    load = max(size.choices / max_size.choices, size.partitions / max_size.partitions)
    open_sizes = [len(options) for options in lists if len(options) > 1]
    if load <= 1 or not open_sizes:
        yield before, load
        return
    shares = min(ceil(load), *open_sizes)
    for share in range(shares):
        path = (*before, (share, shares))
        if shares >= load:
            yield path, load / shares
        else:
            yield from pieces(rule, split_round_robin(rule, lists, share, shares), max_size, path)


def lists_of_piece(rule: Rule, lists: Lists, path: SharePath) -> Lists:
    """Returns the lists of the piece that this path selects."""
    for share, shares in path:
        lists = split_round_robin(rule, lists, share, shares)
    return lists


def sample(rule: Rule, lists: Lists, rng: Random) -> tuple[float, float, bool]:
    """Returns an unbiased estimate of a search's partitions, an estimate of its seconds, and whether they are exact.

    It chooses random options until the rest of the search is quick, and then runs that.
    """
    weight = 1.0
    while True:
        if sum(map(len, lists)) <= _MAX_SAMPLE_OPTIONS or len(lists) <= 2:
            began = thread_time()
            with closing(search(rule, lists, listing=False, budget=_SAMPLE_BUDGET)) as steps:
                step = next(steps)
            if step.fraction_done == 1 or len(lists) <= 2:
                return weight * step.found, weight * (thread_time() - began), weight == step.fraction_done == 1
        options = lists[index := shortest_of(lists)]
        if len(options) == 0:
            return 0, 0, weight == 1
        weight *= len(options)
        lists = after_choosing(rule, lists, index, options[rng.randrange(len(options))])
