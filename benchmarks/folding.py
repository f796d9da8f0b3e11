"""Counting by folding on one thread, compared with `folded.c`. Both times include the set-up."""

import sys
from collections.abc import Callable, Iterator
from functools import partial
from time import thread_time

from magicseeds.core.folding.burnside import burnside_sums
from magicseeds.core.folding.counter import count_fixed
from magicseeds.core.folding.moves import kind_moves
from magicseeds.core.folding.workspace import Workspace
from magicseeds.core.steps import finish
from magicseeds.pipeline.commands.count.folding import warm_up_folding

from .tools import MAGICSEEDS, MIB, baseline, interleaved_medians, timed

# The baseline counts one slice in this many, and projects its time. We count them all.
SAMPLED = {(11, "centrally_symmetric"): 40, (12, "horizontally_symmetric"): 200}


def _baseline(*arguments: object) -> list[str]:
    """Returns the words of the baseline's last line, which ends with its seconds."""
    return timed(baseline("folded"), *arguments).output.splitlines()[-1].split()


def _compare(ours: Callable[[], int], arguments: tuple[object, ...], rounds: int, name: str | None = None) -> str:
    """Times both programs. With `name`, our result must equal the number after that word of the baseline's."""
    found = []

    def our_seconds() -> float:
        start = thread_time()
        found.append(ours())
        return thread_time() - start

    def their_seconds() -> float:
        words = _baseline(*arguments)
        assert name is None or int(words[words.index(name) + 1]) == found[-1]
        return float(words[-1])

    warm_up_folding()
    mine, theirs = interleaved_medians(our_seconds, their_seconds, rounds=rounds)
    return f"{found[-1]} in {mine:.2f} s, {mine / theirs:.2%} of the baseline's {theirs:.2f} s"


def _sum_of_summands(order: int) -> int:
    burnside_sums.cache_clear()
    [found], workspace = burnside_sums(order, None), Workspace()
    return sum(
        summand.moves * finish(count_fixed(order, summand.generators(), workspace)) for summand in found.summands[1:]
    )


def _seeds(order: int, kind: str) -> int:
    return finish(count_fixed(order, kind_moves(order, kind), Workspace()))


def class_terms() -> Iterator[str]:
    """Burnside's sum without the identity's summand, which is the count of all seeds."""
    for order, rounds in [(9, 5), (10, 1)]:
        yield f"order {order}: {_compare(partial(_sum_of_summands, order), ('classes', 'any', order), rounds, 'sum')}"


def folded_counts() -> Iterator[str]:
    for (order, kind), every in SAMPLED.items():
        times = _compare(partial(_seeds, order, kind), ("count", kind, order, every), rounds=1)
        yield f"{kind} {order}: {times}, which is projected from one slice in {every}"


_LARGEST_SLICE = """
from magicseeds.core.folding.counter import case_counters
from magicseeds.core.folding.moves import kind_moves
from magicseeds.core.folding.workspace import Workspace
from magicseeds.core.steps import finish
counters = case_counters(12, kind_moves(12, "centrally_symmetric"))
counter, part = max(((each, part) for each in counters for part in each.slices), key=lambda pair: pair[1].entries)
finish(counter.count(part, Workspace()))
"""


def folding_largest() -> Iterator[str]:
    """The slice with the largest tables of any count, and the run whose options take the most memory."""
    warm_up_folding()
    classes: list[object] = [*MAGICSEEDS, "count", 16, "--kind", "doubly_symmetric", "--classes", "--workers", 1]
    largest: list[object] = [sys.executable, "-c", _LARGEST_SLICE]
    for name, command in [("a slice of order 12", largest), ("order 16", classes)]:
        done = timed(*command)
        yield f"{name}: {done.seconds:.0f} s, {done.peak_bytes / MIB:.0f} MiB"


ALL = [class_terms, folded_counts, folding_largest]
