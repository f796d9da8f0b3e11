"""The commands that take a config or a stored run.

The command that says what a square is.

The commands on Loubère walks.
"""

import json
from typing import Any

import click

from magicseeds import pipeline

from . import flags
from .printing import print_answer, print_each, print_result


@click.command(cls=flags.Command)
@click.argument("file", metavar="CONFIG")
@flags.cluster
def run(file: str, as_json: bool, **options: Any) -> None:
    """Run the jobs of a TOML file, or of a shipped config such as quickstart."""
    from ..commands.config import run_each

    jobs = run_each(file, options | {"progress": True})
    if as_json:
        print(json.dumps([job.result.to_json() for job in jobs]))
        return
    for job in jobs:
        print_result(job.result, as_json, job.report)
        print()


@click.command(cls=flags.Command)
@click.argument("folder", metavar="DIR")
@flags.as_json
def status(folder: str, as_json: bool) -> int:
    """Say how far a run is, while it runs too."""
    result = pipeline.status(folder)
    print_result(result, as_json)
    return 1 if result.flaws() else 0


@click.command(cls=flags.Command)
@click.argument("folder", metavar="DIR")
@flags.as_json
def report(folder: str, as_json: bool) -> None:
    """Write DIR/report.html, a page that opens offline."""
    path, result = pipeline.report(folder)
    print(json.dumps({"path": path}) if as_json else f"{result}\nReport: {path}")


@click.command(cls=flags.Command)
@click.argument("folder", metavar="DIR")
@click.option("--recompute", type=float, default=0, metavar="FRACTION", help="Compute this share of the work again.")
@click.option("--repair", is_flag=True, help="Set aside what is bad, so that the run's command redoes just that.")
@click.option("--keep", metavar="TAG", help="With --repair, where runs are mixed: the one to keep.")
@flags.seed
@flags.cluster
def verify(as_json: bool, **arguments: Any) -> int:
    """Check what a run has stored, and print a digest of its results."""
    found = pipeline.verify(**arguments, progress=True)
    print_answer(found, as_json)
    return 0 if found.ok else 1


@click.command("job-script", cls=flags.Command)
@click.argument("file", metavar="CONFIG")
@flags.as_json
def job_script(file: str, as_json: bool) -> None:
    """Print the batch script of a config's cluster, and submit nothing."""
    script = pipeline.job_script(file)
    print(json.dumps({"script": script}) if as_json else script)


@click.command(cls=flags.Command)
@click.argument("source", metavar="FILE")
@flags.reading
@flags.base
@flags.as_json
def inspect(as_json: bool, base: int, **arguments: Any) -> None:
    """Say what each square of a file is, and where it fails."""
    from ..commands.inspect import each_inspection

    print_each(each_inspection(**arguments), as_json, base)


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


COMMANDS = [run, status, verify, report, job_script, inspect, loubere]
