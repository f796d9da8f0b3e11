"""The commands on Loubère walks."""

import json
from typing import Any

import click

from . import flags
from .results import print_result, print_square

MOST_LINES_NAMED = 12


@click.command(cls=flags.Command)
@click.argument("order", type=int)
@click.option("--dx", type=int, help="Columns to the right in a step.  [default: 1]")
@click.option("--dy", type=int, help="Rows up in a step.  [default: 1]")
@click.option("--step", metavar="R,C", help="Any step, in place of --dx and --dy.")
@click.option("--jump", default="y", metavar="y|x|R,C", help="Twice the step along one axis, or any jump.")
@click.option("--start", default="centred", metavar="centred|above|R,C", help="Centred is the centre + jump / 2.")
@click.option("--plot", metavar="FILE", help="Draw the square and the path, as PNG, SVG or PDF.")
@flags.as_json
def loubere(as_json: bool, **arguments: Any) -> None:
    """Walk one square, and explain why it is magic or not."""
    from magicseeds.core.squares.sums import magic_constant

    from ..api.loubere import loubere

    explained = loubere(**arguments)
    if as_json:
        print(json.dumps(explained.to_json()))
        return
    order, *vectors = explained.walk
    print_square(explained.rows, empty=0)
    print("\nStart ({}, {}), step ({}, {}), jump ({}, {}), as (row, column) from 0.".format(*vectors))
    extras = [name for name in ("pandiagonal", "associative") if getattr(explained, name)]
    print("Verdict:", ", ".join([explained.verdict.replace("semi_", "semi-").replace("_", " "), *extras]))
    if lines := explained.failing_lines:
        named = [f"{line.name()} has {line.total}" for line in lines[:MOST_LINES_NAMED]]
        more = f", and {len(lines) - len(named)} more fail" * (len(lines) > len(named))
        print(f"Each line should add up to {magic_constant(order)}, but {', '.join(named)}{more}.")
    print(explained.reason)
    if explained.magic_start:
        print("It is magic from --start {},{} (centred).".format(*explained.magic_start))


@click.command()
@click.option("--orders", required=True, metavar="RANGE", help="Such as 3,5,7-15.")
@click.option("--family", default="extension", metavar="extension|general", help="General is all n^6 walks.")
@click.option("--start", metavar="centred,above", help="Of the extension.  [default: both]")
@click.option("--jump", metavar="y,x", help="Of the extension.  [default: both]")
@flags.together(
    *(
        click.option(f"--{name}", metavar="RANGE", help="Of the extension.  [default: 0 to n-1]")
        for name in ("dx", "dy")
    ),
    *(
        click.option(f"--{vector}-{axis}", metavar="RANGE", help="Of the general family.  [default: 0 to n-1]")
        for vector in ("start", "step", "jump")
        for axis in ("row", "col")
    ),
)
@flags.job
def sweep(as_json: bool, **arguments: Any) -> None:
    """Run and classify every walk of a family."""
    from ..api.sweep import sweep

    print_result(sweep(**arguments, progress=True), as_json, arguments["out"])


COMMANDS = [loubere, sweep]
