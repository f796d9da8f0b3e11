"""The commands on single squares."""

import json
from collections.abc import Iterable
from typing import Any

import click

from magicseeds import pipeline

from . import flags


def _print_each(answers: Iterable[Any], as_json: bool, base: int) -> None:
    if as_json:  # all at once, so that bad input late in a file leaves no half of a list
        print("[" + ", ".join([json.dumps(answer.to_json()) for answer in answers]) + "]")
        return
    for answer in answers:
        print(*answer.lines(base), sep="\n", flush=answer.order > 10)


@click.command(cls=flags.Command)
@click.argument("source", metavar="FILE")
@click.option("--all", is_flag=True, help="Show every mate, and not only the first three.")
@click.option("--limit", type=int, metavar="K", help="Stop a square's search at K mates.")
@flags.input_base
@flags.base
@flags.as_json
def mates(as_json: bool, base: int, **arguments: Any) -> None:
    """Count each square's diagonal transversals and orthogonal mates."""
    from ..api.mates import each_mates

    _print_each(each_mates(**arguments, progress=True), as_json, base)


@click.command(cls=flags.Command)
@click.argument("order", type=int, required=False)
@click.option(
    "--method", default="auto", metavar="auto|seeds|loubere|lux|complement", help="Auto takes the first that can."
)
@click.option("--from", "source", metavar="FILE", help="Build on this seed, or pair of seeds.")
@flags.input_base
@flags.base
@flags.as_json
def magic(as_json: bool, base: int, **arguments: Any) -> None:
    """Build a magic square, and check it."""
    built = pipeline.magic(**arguments, progress=True)
    print(json.dumps(built.to_json()) if as_json else "\n".join(built.lines(base)))


@click.command(cls=flags.Command)
@click.argument("source", metavar="FILE")
@flags.input_base
@flags.base
@flags.as_json
def inspect(as_json: bool, base: int, **arguments: Any) -> None:
    """Say what each square of a file is, and where it fails."""
    from ..api.inspect import each_inspection

    _print_each(each_inspection(**arguments), as_json, base)


COMMANDS = [mates, magic, inspect]
