"""The commands on Loubère walks."""

from typing import Any

import click

from magicseeds import pipeline

from . import flags
from .printing import print_answer, print_result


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
    print_answer(pipeline.loubere(**arguments), as_json)


@click.command(cls=flags.Command)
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
    print_result(pipeline.sweep(**arguments, progress=True), as_json)


COMMANDS = [loubere, sweep]
