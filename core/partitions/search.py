"""Searches of any size, as a series of kernel calls that each take well under a second."""

from collections.abc import Generator, Iterator
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np

from .frames import BRANCHES, TRIED, Workspace, new_workspace
from .kernel import advance, begin
from .options import Lists, Rule

FUEL = 100_000_000
_LISTED_AT_ONCE = 20_000
_USUAL_LONGEST = 8192

_spare: list[Workspace] = []  # the first touch of a fresh page costs more than a small search


class Step(NamedTuple):
    """What one kernel call found, and how far the search has come."""

    found: int
    partitions: np.ndarray  # a row of options for each, if they are listed; the next step overwrites them
    fraction_done: float


@contextmanager
def workspace_for(longest: int) -> Iterator[Workspace]:
    if longest > _USUAL_LONGEST:
        yield new_workspace(longest)
        return
    try:
        workspace = _spare.pop()
    except IndexError:
        workspace = new_workspace(_USUAL_LONGEST)
    try:
        yield workspace
    finally:
        _spare.append(workspace)


def _fraction_done(workspace: Workspace) -> float:
    """Takes the branches of a level as equally large."""
    fraction, share = 0.0, 1.0
    for level in workspace.levels[: workspace.depth[0] + 1].tolist():
        share /= max(level[BRANCHES], 1)
        fraction += share * max(level[TRIED] - 1, 0)
    return fraction if workspace.depth[0] >= 0 else 1.0


def search(rule: Rule, lists: Lists, *, listing: bool, fuel: int = FUEL) -> Generator[Step, None, None]:
    """The sequence of the partitions may change when the kernel is tuned, so whoever stores them must sort them."""
    sizes = np.array([len(options) for options in lists])
    out = np.empty((_LISTED_AT_ONCE if listing else 0, len(lists)), np.int64)
    with workspace_for(sizes.max()) as workspace:
        begin(workspace, rule, np.concatenate(lists), sizes)
        while workspace.depth[0] >= 0:
            found = advance(workspace, rule, fuel, out)
            yield Step(found, out[:found], _fraction_done(workspace))


def count_partitions(rule: Rule, lists: Lists) -> Generator[None, None, int]:
    total = 0
    for step in search(rule, lists, listing=False):
        total += step.found
        yield
    return total


def all_partitions(rule: Rule, lists: Lists) -> Generator[None, None, np.ndarray]:
    found = []
    for step in search(rule, lists, listing=True):
        found.append(step.partitions.copy())
        yield
    return np.concatenate(found)
