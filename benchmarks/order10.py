"""The projected cost of order 10, compared with `halves.c`. Both sample their work at random, and keep outliers."""

import sys
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from math import comb, hypot

from magicseeds.core.halves.geometry import CASE_BITS, OPPOSITE, UNRELATED
from magicseeds.core.halves.workspace import Workspace
from magicseeds.core.stats import from_sample
from magicseeds.pipeline.commands.count.halves import HalvesCount

from .tools import MIB, baseline, number_after, timed

ROUNDS, BASELINE_SHARDS, OUR_SAMPLES = 8, 6, 50  # they alternate, so that other load affects both equally
DAY = 86400
SURVEYED = 2000  # the number of units that are searched for the largest

_ONE_UNIT = """
import sys, distributed
from magicseeds.pipeline.commands.count.halves import HalvesCount
list(HalvesCount(10).compute(int(sys.argv[1])))
"""


def order10() -> Iterator[str]:
    job, ours, theirs, orbits = HalvesCount(10), list[float](), list[float](), 0.0
    job.warm_up()
    costs = job.sample_costs(random_seed=1)
    for turn in range(ROUNDS):
        output = timed(baseline("halves", 10), "sample", BASELINE_SHARDS, turn + 1).output
        theirs += [float(line.split()[-1]) for line in output.splitlines() if line.startswith("-")]
        orbits += number_after(output, "orbits") / ROUNDS
        ours += [cost.seconds for cost in islice(costs, OUR_SAMPLES)]
    cost, other = from_sample(ours, job.plan().units / DAY), from_sample(theirs, orbits / DAY)
    ratio = cost.value / other.value
    yield (
        f"a projected {cost.value:.0f} ± {cost.error:.0f} core-days, "
        f"{ratio:.1%} ± {ratio * hypot(cost.error / cost.value, other.error / other.value):.1%} "
        f"of the baseline's {other.value:.0f} ± {other.error:.0f}"
    )


def order10_largest_unit() -> Iterator[str]:
    job, workspace = HalvesCount(10), Workspace(10)

    def size(unit: int) -> int:
        shards = job.shards_of(unit)
        rests = (workspace.board.all_fixed & ~shard for shard, _ in shards[: len(shards) // 2 : 8])
        return sum(len(workspace.new_source(workspace.board.halves[1].symbols, rest).ways) for rest in rests)

    run = timed(sys.executable, "-c", _ONE_UNIT, max(range(SURVEYED), key=size))
    yield f"the largest of {SURVEYED:,} units took {run.seconds:.0f} s and {run.peak_bytes / MIB:.0f} MiB"


def order10_weights() -> Iterator[str]:
    job, sums, shards = HalvesCount(10), Counter[int](), 0
    for unit in range(job.plan().units):
        for shard, weight in job.shards_of(unit):
            sums[shard & CASE_BITS] += weight
            shards += 1
    # Outside the centre, the first half has 3 and 4 of the 8 cells in the cross's rows, likewise in its columns,
    # and 3 of the 8 in the anti-diagonal.
    colourings = (comb(8, 3) * comb(8, 4)) ** 2 * comb(8, 3)
    assert sums == {OPPOSITE: 2 * colourings, UNRELATED: 6 * colourings}, sums
    yield f"the weights of {shards:,} shards add up to 2 + 6 times {colourings:,} colourings"


ALL = [order10, order10_largest_unit, order10_weights]
