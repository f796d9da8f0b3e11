"""Recomputes units of the stored count of order 10 with `quarters.c`, shard by shard."""

import sys
from collections.abc import Iterator
from random import Random
from typing import Any

from magicseeds.core.quarters.units import Units
from magicseeds.pipeline import status
from magicseeds.pipeline.commands.count.quarters import QuartersCount

from .tools import HERE, baseline, number_after, timed

RUN = HERE.parent / "results" / "order10"
UNITS_BY_PATTERN = (2, 2, 4)  # pattern 2 is most of the count


def _has_whole_shards(units: Units, number: int) -> bool:
    """Returns whether a unit has only whole shards, since the baseline cannot count part of one."""
    return all(len(piece.bands) == units.shards.second_bands[piece.shards.start] for piece in units.pieces[number])


def _baseline_line(units: Units, shard: int) -> str:
    board = units.board
    upper = 4 * board.ones - board.turned(int(units.shards.second[shard]))
    sums = ("".join(map(str, board.digits(side))) for side in (upper, int(units.shards.middle[shard])))
    return f"{board.pattern} {' '.join(sums)}\n"


def _recount(row: dict[str, Any]) -> str:
    units, number = QuartersCount(10).locate(row["unit"])
    shards = [shard for piece in units.pieces[number] for shard in piece.shards]
    print(f"stored_units: unit {row['unit']}, which takes some minutes", file=sys.stderr, flush=True)
    requests = "".join(_baseline_line(units, shard) for shard in shards)
    lines = timed(baseline("quarters", 10), "shards", stdin=requests).output.splitlines()
    shares = [int(line.partition("share")[2].split()[0]) for line in lines]  # too large for a float
    count = sum(weight * share for weight, share in zip(units.shards.weight[shards].tolist(), shares, strict=True))
    assert count == row["count"], f"unit {row['unit']} is stored as {row['count']}, and the baseline gives {count}"
    seconds = sum(number_after(line, "seconds") for line in lines)
    return (
        f"unit {row['unit']} of pattern {row['pattern']} has {len(shards)} shards, and both count {count}; "
        f"it took {row['seconds']:.0f} s in the run, and takes the baseline {seconds:.0f} s"
    )


def stored_units() -> Iterator[str]:
    job, stored = QuartersCount(10), status(RUN).to_arrow().to_pylist()
    whole = [row for row in stored if _has_whole_shards(*job.locate(row["unit"]))]
    for pattern, sample_size in enumerate(UNITS_BY_PATTERN):
        own = [row for row in whole if row["pattern"] == pattern]
        yield from map(_recount, Random(pattern).sample(own, sample_size))


ALL = [stored_units]
