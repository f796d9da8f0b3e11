"""Runs a search of any size as a series of kernel calls that each take well under a second."""

from collections.abc import Generator, Iterator
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np

from .frames import BRANCHES, TRIED, Workspace, new_workspace
from .kernel import advance, begin
from .options import Lists, Rule

BUDGET = 100_000_000  # words read in one kernel call
_BATCH_SIZE = 20_000  # partitions listed in one kernel call
_MAX_POOLED_LIST_SIZE = 8192

_workspace_pool: list[Workspace] = []  # reused, since page faults on new buffers cost more than a small search


class Step(NamedTuple):
    """What one kernel call found, and how far the search has come."""

    found: int
    partitions: np.ndarray  # a row of options for each, if they are listed; the next step overwrites them
    fraction_done: float


@contextmanager
def workspace_for(longest: int) -> Iterator[Workspace]:
    """Provides buffers for lists of up to `longest` options, from the pool if they are small enough."""
    if longest > _MAX_POOLED_LIST_SIZE:
        yield new_workspace(longest)
        return
    try:
        workspace = _workspace_pool.pop()
    except IndexError:
        workspace = new_workspace(_MAX_POOLED_LIST_SIZE)
    try:
        yield workspace
    finally:
        _workspace_pool.append(workspace)


def _fraction_done(workspace: Workspace) -> float:
    """Estimates a search's progress, assuming that the branches of each level are equally large."""
    fraction, share = 0.0, 1.0
    for level in workspace.levels[: workspace.depth[0] + 1].tolist():
        share /= max(level[BRANCHES], 1)
        fraction += share * max(level[TRIED] - 1, 0)
    return fraction if workspace.depth[0] >= 0 else 1.0


def search(rule: Rule, lists: Lists, *, listing: bool, budget: int = BUDGET) -> Generator[Step, None, None]:
    """Counts or lists the partitions, and yields a `Step` after each kernel call.

    Tuning the kernel may change the order of the partitions, so a caller that stores them must sort them.
    """
    sizes = np.array([len(options) for options in lists])
    out = np.empty((_BATCH_SIZE if listing else 0, len(lists)), np.int64)
    with workspace_for(sizes.max()) as workspace:
        begin(workspace, rule, np.concatenate(lists), sizes)
        while workspace.depth[0] >= 0:
            found = advance(workspace, rule, budget, out)
            yield Step(found, out[:found], _fraction_done(workspace))


def count_partitions(rule: Rule, lists: Lists) -> Generator[None, None, int]:
    """Returns the number of partitions. It yields after each kernel call, so that it can be cancelled."""
    total = 0
    for step in search(rule, lists, listing=False):
        total += step.found
        yield
    return total


def all_partitions(rule: Rule, lists: Lists) -> Generator[None, None, np.ndarray]:
    """Returns the partitions, of shape (k, lists). It yields after each kernel call, so that it can be cancelled."""
    found = []
    for step in search(rule, lists, listing=True):
        found.append(step.partitions.copy())
        yield
    return np.concatenate(found)
