"""The commands that count seeds.

The commands that make a dataset of squares: in Parquet with --out, and otherwise as text.

The commands on the road from seeds to magic squares.
"""

import json
import sys
from collections.abc import Callable, Iterable
from typing import Any

import click

from magicseeds import pipeline

from . import flags
from .flags import in_flags
from .printing import print_answer, print_dataset, print_each, print_result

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


class _WithOption(click.Option):
    """It looks the properties up only when --help asks for them, since they are slow to import."""

    def get_help_record(self, ctx: click.Context) -> tuple[str, str] | None:
        from magicseeds.core.properties.registry import PROPERTIES

        self.help = "Add columns. " + " ".join(f"{name}: {row.help}" for name, row in PROPERTIES.items())
        return super().get_help_record(ctx)


dataset_flags = flags.together(
    click.option("--with", "properties", cls=_WithOption, multiple=True, metavar="PROPERTY,..."),
    click.option("--where", metavar="CONDITION", help="Keep only such rows, as in 'mates>0 and not pandiagonal'."),
    flags.form("line"),
    flags.base,
    flags.job,
)


def _make_dataset(make: Callable[..., Any], as_json: bool, form: str, base: int, **arguments: Any) -> None:
    from ..formats.writing import TextWriter

    printer = TextWriter(sys.stdout.buffer, form, base, with_columns=any(arguments["properties"]))
    result = print_dataset(make, arguments, as_json, printer)
    if result is not None and result.seeds is not None:
        print(*result.findings(), file=sys.stderr)


@click.command("enumerate", cls=flags.Command)
@click.argument("order", type=int, required=False)
@flags.kind
@click.option("--all", is_flag=True, help="List every labelling, and not only the normalized seeds.")
@click.option("--classes", is_flag=True, help="List one seed of each main class, with its class_size.")
@click.option("--sample", type=int, metavar="K", help="Draw K random seeds.")
@flags.fixed_seed
@flags.given
@flags.limit
@flags.normalize
@dataset_flags
def enumerate_(**arguments: Any) -> None:
    """List seeds, to Parquet with --out or else as text."""
    _make_dataset(pipeline.enumerate_seeds, **arguments)


@click.command(cls=flags.Command)
@click.argument("source", metavar="FILE_OR_DIR")
@flags.reading
@click.option("--skip-bad", is_flag=True, help="Name each bad square and go on, in place of stopping.")
@dataset_flags
def analyse(**arguments: Any) -> None:
    """Add properties to the squares of a file or a run."""
    _make_dataset(pipeline.analyse, **arguments)


def _print_only_the_mates(answers: Iterable[Any], stored: Any, form: str, base: int) -> None:
    from ..formats.writing import TextWriter

    printer = TextWriter(sys.stdout.buffer, form, base, with_columns=False)
    for answer in answers:
        print(in_flags(answer.headline(), flags.Command.running), file=sys.stderr)
        if stored is None:
            printer.write_squares(answer.examples)
    for piece in stored.table.pieces() if stored else ():
        printer.write(piece)


@click.command(cls=flags.Command)
@click.argument("source", metavar="FILE_OR_DIR")
@click.option("--all", is_flag=True, help="Show every mate, and not only the first three.")
@click.option("--limit", type=int, metavar="K", help="Stop a square's search at K mates.")
@click.option("--latin", is_flag=True, help="Count any Latin square as a mate, and not only seeds.")
@flags.normalize
@flags.form(None, "Print every mate in this form, and nothing else.")
@flags.reading
@flags.base
@flags.job
def mates(as_json: bool, base: int, form: str | None, all: bool, **arguments: Any) -> None:
    """Count each square's diagonal transversals and orthogonal mates."""
    from ..commands.mates.command import checked_request, each_mates, stored_mates
    from ..commands.sources import checked_reading
    from ..options import RunOptions, Settings

    arguments["progress"] = True
    settings = Settings(**{name: arguments.pop(name) for name in RunOptions.__annotations__})
    reading = checked_reading(*(arguments.pop(name) for name in ("input_base", "input_format", "empty")))
    request = checked_request(
        reading=reading, all=all or (form is not None and (as_json or not settings.out)), settings=settings, **arguments
    )
    answers = each_mates(request) if settings.out is None else stored_mates(request)
    if form is not None and not as_json:
        _print_only_the_mates(answers, getattr(answers, "run", None), form, base)
        return
    print_each(answers, as_json, base)
    if settings.out is not None and not as_json:
        print(f"Stored in {settings.out}")


@click.command(cls=flags.Command)
@click.argument("order", type=int)
@flags.kind
@click.option("--classes", is_flag=True, help="List the mates of one seed of each main class, with its class_size.")
@flags.limit
@flags.form("line")
@flags.base
@flags.job
def pairs(as_json: bool, form: str, base: int, **arguments: Any) -> None:
    """List orthogonal pairs of seeds, to Parquet with --out or else as text."""
    from ..formats.writing import PairWriter

    printer = PairWriter(sys.stdout.buffer, form, base, with_columns=False)
    if (result := print_dataset(pipeline.pairs, arguments, as_json, printer)) is not None:
        print(*result.findings(), file=sys.stderr)


@click.command(cls=flags.Command)
@click.argument("order", type=int, required=False)
@click.option("--method", default="auto", metavar="auto|seeds|loubere|lux|complement", help="How to build one square.")
@click.option("--from", "source", metavar="FILE_OR_DIR", help="Build on this seed, or on these pairs of seeds.")
@click.option("--seed", type=int, metavar="S", help="Each S gives another square, or another sample.")
@click.option("--all", is_flag=True, help="Make every labelling of every pair.")
@click.option("--sample", type=int, metavar="K", help="Draw K squares at random.")
@flags.limit
@click.option("--where", metavar="pandiagonal|associative", help="Make only such squares.")
@flags.form(None, "How to print the squares.  [default for many: line]")
@flags.reading
@flags.base
@flags.job
def magic(as_json: bool, form: str | None, base: int, **arguments: Any) -> None:
    """Build a magic square, or make many from seeds."""
    from ..formats.writing import MagicWriter

    printer = MagicWriter(sys.stdout.buffer, form or "line")
    if arguments["all"] or arguments["sample"] is not None or arguments["limit"] is not None:
        if (result := print_dataset(pipeline.magic, arguments, as_json, printer)) is not None:
            print(*result.findings(), file=sys.stderr)
        return
    built: Any = pipeline.magic(**arguments, progress=True)
    if as_json:
        print(json.dumps(built.to_json()))
    elif form is None:
        print_each([built], as_json, base)
    else:
        printer.write_squares(built.rows[None])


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


COMMANDS = [count, estimate, enumerate_, analyse, mates, pairs, magic, sweep]
