"""The commands on the road from seeds to magic squares."""

import json
import sys
from collections.abc import Iterable
from typing import Any

import click

from magicseeds import pipeline

from . import flags
from .printing import print_dataset, print_each
from .wording import in_flags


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
    from ..api.common.sources import checked_reading
    from ..api.mates.command import checked_request, each_mates, stored_mates
    from ..arguments.options import RunOptions, Settings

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


COMMANDS = [mates, pairs, magic]
