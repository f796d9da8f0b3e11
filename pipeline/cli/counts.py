"""The commands that count seeds."""

from typing import Any

import click

from magicseeds import pipeline

from . import flags
from .printing import print_answer, print_result

method = click.option(
    "--method", default="auto", metavar="auto|backtrack|halves|quarters", help="Auto takes the fastest for the order."
)


@click.command(cls=flags.Command)
@click.argument("order", type=int, required=False)
@flags.kind
@method
@click.option("--symmetry/--no-symmetry", default=True, help="Search one filling of the diagonals for each class.")
@flags.given
@click.option("--depth", type=int, help="Open cells that a shard fixes.  [default: by the size of the search]")
@click.option("--pattern", type=int, metavar="P", help="By quarters: do only the blocks of pattern 0, 1 or 2.")
@flags.job
def count(as_json: bool, **arguments: Any) -> None:
    """Count the seeds of an order, or a square's completions."""
    print_result(pipeline.count(**arguments, progress=True), as_json)


@click.command(cls=flags.Command)
@click.argument("order", type=int)
@flags.kind
@method
@click.option("--seconds", type=float, metavar="S", help="Sample for about this long.")
@click.option("--samples", type=int, metavar="K", help="Of 64 draws each; some units are timed too.  [default: 1000]")
@flags.fixed_seed
@flags.as_json
def estimate(as_json: bool, **arguments: Any) -> None:
    """Estimate the seeds of an order, and the cost of counting them."""
    print_answer(pipeline.estimate(**arguments, progress=True), as_json)


COMMANDS = [count, estimate]
