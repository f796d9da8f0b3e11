"""The commands that run a job. Each imports its function late, to keep `--help` quick."""

import json
from typing import Any

import click

from . import flags
from .results import print_estimate, print_result


@click.command(cls=flags.Command)
@click.argument("order", type=int, required=False)
@click.option("--method", default="auto", metavar="auto|backtrack|halves", help="Auto takes the faster for the order.")
@click.option("--symmetry/--no-symmetry", default=True, help="Search one filling of the diagonals for each class.")
@flags.given
@click.option("--depth", type=int, help="Open cells that a shard fixes.  [default: by the size of the search]")
@flags.job
def count(as_json: bool, **arguments: Any) -> None:
    """Count the seeds of an order, or a square's completions."""
    from ..api.count import count

    print_result(count(**arguments, progress=True), as_json, arguments["out"])


@click.command("enumerate", cls=flags.Command)
@click.argument("order", type=int, required=False)
@click.option("--all", is_flag=True, help="List every labelling, and not only the normalized seeds.")
@click.option("--classes", is_flag=True, help="List one seed of each main class, with its class_size.")
@click.option("--sample", type=int, metavar="K", help="Draw K random seeds.")
@flags.fixed_seed
@flags.given
@click.option("--limit", type=int, metavar="K", help="Stop after the first K rows.")
@click.option(
    "--normalize", default="diagonal", metavar="diagonal|row", help="The line that ascends; the OEIS has row."
)
@flags.dataset
def enumerate_(order: int | None, as_json: bool, form: str, base: int, **options: Any) -> None:
    """List seeds, to Parquet with --out or else as text."""
    from ..api.datasets import check_local
    from ..api.enumerate import Selection, check_searchable, enumerate_seeds, listing_job
    from ..arguments.options import settings_from, split_options
    from ..formats.writing import print_seeds

    if options["out"] is not None:
        print_result(enumerate_seeds(order, **options, progress=True), as_json, options["out"])
        return
    selection, running = split_options(options, Selection)
    job = listing_job(order, **selection)
    check_local(settings := settings_from(running, limited=job.limit is not None))
    check_searchable(job)
    print_seeds(job, settings, "json" if as_json else form, base)


@click.command()
@click.argument("source", metavar="FILE_OR_DIR")
@flags.input_base
@flags.dataset
def analyse(source: str, input_base: int | None, as_json: bool, form: str, base: int, **options: Any) -> None:
    """Add properties to the squares of a file or a run."""
    from ..api.analyse import analyse, analysis_job
    from ..api.datasets import Columns, check_local
    from ..arguments.options import settings_from, split_options
    from ..formats.writing import print_seeds

    if options["out"] is not None:
        print_result(analyse(source, input_base=input_base, **options, progress=True), as_json, options["out"])
        return
    columns, running = split_options(options, Columns)
    check_local(settings := settings_from(running))
    with analysis_job(source, input_base, **columns) as (job, spool):
        print_seeds(job, settings, "json" if as_json else form, base, spool)


@click.command(cls=flags.Command)
@click.argument("order", type=int)
@click.option("--seconds", type=float, metavar="S", help="Sample for about this long.")
@click.option("--samples", type=int, metavar="K", help="Of 64 draws each; up to 150 are timed too.  [default: 1000]")
@flags.fixed_seed
@flags.as_json
def estimate(as_json: bool, **arguments: Any) -> None:
    """Estimate the seeds of an order, and the cost of counting them."""
    from ..api.estimate import estimate

    found = estimate(**arguments, progress=True)
    if as_json:
        print(json.dumps(found.to_json()))
    else:
        print_estimate(found)


COMMANDS = [count, estimate, enumerate_, analyse]
