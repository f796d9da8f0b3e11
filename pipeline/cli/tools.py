"""The commands that work on a config or a stored run, and those that explain single squares."""

import json
from typing import Any

import click

from magicseeds import pipeline

from ..display.progress import show_progress
from . import flags
from .printing import print_answer, print_each, print_result


@click.command(cls=flags.Command)
@click.argument("file", metavar="CONFIG")
@flags.cluster
def run(file: str, as_json: bool, **options: Any) -> None:
    """Run the jobs of a TOML config.

    CONFIG is a file with a [[job]] table for each job, or the name of a shipped config, such as quickstart.
    """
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
    """Show a stored run's progress and its results so far.

    DIR is the run's folder or s3:// URL. The run may still be in progress.
    """
    with show_progress("Reading the run", shown=True):
        result = pipeline.status(folder)
    print_result(result, as_json)
    return 1 if result.flaws() else 0


@click.command(cls=flags.Command)
@click.argument("folder", metavar="DIR")
@flags.as_json
def report(folder: str, as_json: bool) -> None:
    """Write a stored run's report to DIR/report.html.

    The report is one self-contained page, which opens offline.
    """
    with show_progress("Writing the report", shown=True):
        path, result = pipeline.report(folder)
    print(json.dumps({"path": path}) if as_json else f"{result}\nReport: {path}")


@click.command(cls=flags.Command)
@click.argument("folder", metavar="DIR")
@click.option(
    "--recompute",
    type=float,
    default=0,
    metavar="FRACTION",
    help="Also recompute this fraction of the work, from 0 to 1.  [default: 0]",
)
@click.option(
    "--repair",
    is_flag=True,
    help="Move bad files to DIR/damaged, so that repeating the run's command recomputes only those results.",
)
@click.option("--keep", metavar="TAG", help="With --repair, if DIR mixes several runs: the one to keep.")
@flags.seed
@flags.cluster
def verify(as_json: bool, **arguments: Any) -> int:
    """Check a stored run, and print a digest of its results.

    DIR is the run's folder or s3:// URL. The digest is a hash that is the same for every run of the same job.
    """
    found = pipeline.verify(**arguments, progress=True)
    print_answer(found, as_json)
    return 0 if found.ok else 1


@click.command("job-script", cls=flags.Command)
@click.argument("file", metavar="CONFIG")
@flags.as_json
def job_script(file: str, as_json: bool) -> None:
    """Print a cluster's batch script, without submitting it.

    CONFIG is a TOML file with a [cluster] table, or the name of a shipped config, such as slurm.
    """
    script = pipeline.job_script(file)
    print(json.dumps({"script": script}) if as_json else script)


@click.command(cls=flags.Command)
@click.argument("source", metavar="FILE")
@flags.reading
@flags.base
@flags.as_json
def inspect(as_json: bool, base: int, **arguments: Any) -> None:
    """Check whether each square is Latin, a seed or magic.

    It also shows where each check fails. FILE may be - for standard input.
    """
    from ..commands.inspect import each_inspection

    print_each(each_inspection(**arguments), as_json, base)


@click.command(cls=flags.Command)
@click.argument("order", type=int)
@click.option("--dx", type=int, help="Columns to the right in a step.  [default: 1]")
@click.option("--dy", type=int, help="Rows up in a step.  [default: 1]")
@click.option("--step", metavar="R,C", help="Any step, as rows down and columns right, instead of --dx and --dy.")
@click.option(
    "--jump",
    default="y",
    metavar="y|x|R,C",
    help="The move when the next cell is taken: 2*dy up (y), 2*dx right (x), or rows down and columns right.  "
    "[default: y]",
)
@click.option(
    "--start",
    default="centred",
    metavar="centred|above|R,C",
    help="The first cell: the centre plus half the jump, the cell above the centre, or a row and column from 0.  "
    "[default: centred]",
)
@click.option("--plot", metavar="FILE", help="Draw the square and the path, as PNG, SVG or PDF.")
@flags.as_json
def loubere(as_json: bool, **arguments: Any) -> None:
    """Build a square by a Loubere walk, and explain the result.

    The walk writes 1 to n*n into a square of ORDER n. It moves by the step, wrapping round the edges, and by the jump
    when the next cell is taken.
    """
    print_answer(pipeline.loubere(**arguments), as_json)


COMMANDS = [run, status, verify, report, job_script, inspect, loubere]
