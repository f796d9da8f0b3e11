"""The commands that run a job. Each imports its function late, to keep `--help` quick."""

from typing import Any

import click

from magicseeds.core.errors import InputError

from . import flags
from .results import print_result


@click.command(cls=flags.Command)
@click.argument("order", type=int, required=False)
@click.option("--method", default="auto", metavar="auto|backtrack|halves", help="Auto takes the faster for the order.")
@click.option("--symmetry/--no-symmetry", default=True, help="Search one filling of the diagonals for each class.")
@flags.given
@click.option("--depth", type=int, help="Open cells that a shard fixes.  [default: by the size of the search]")
@flags.job
def count(as_json: bool, **arguments: Any) -> None:
    """Count the seeds of an order, or a square's completions."""
    from ..api.counting import count

    print_result(count(**arguments, progress=True), as_json, arguments["out"])


@click.command("enumerate", cls=flags.Command)
@click.argument("order", type=int, required=False)
@click.option("--all", is_flag=True, help="List every labelling, and not only the normalized seeds.")
@flags.given
@click.option("--limit", type=int, metavar="K", help="Stop after the first K seeds.")
@click.option("--format", "form", type=click.Choice(["line", "grid"]), default="line", help="How to print them.")
@flags.base
@flags.job
def enumerate_(order: int | None, as_json: bool, form: str, base: int, **options: Any) -> None:
    """List seeds, to Parquet with --out or else as text."""
    from ..api.listing import Selection, check_streamable, enumerate_seeds, listing_job
    from ..options import settings_from, split_options
    from .seeds import print_seeds

    if options["out"] is not None:
        print_result(enumerate_seeds(order, **options, progress=True), as_json, options["out"])
        return
    selection, running = split_options(options, Selection)
    job = listing_job(order, **selection)
    settings = settings_from(running, limited=job.limit is not None)
    if settings.scheduler or settings.cluster is not None:
        raise InputError("a cluster needs --out: printing happens on this machine")
    check_streamable(job)
    print_seeds(job, settings, "json" if as_json else form, base)


COMMANDS = [count, enumerate_]
