"""The commands on single squares."""

import json
from collections.abc import Iterable
from typing import Any

import click

from . import flags
from .results import print_square

_METHODS = {
    "seeds": "two orthogonal seeds, as {order}·A + B + 1",
    "loubere": "the Loubère walk",
    "lux": "Conway's LUX method",
    "complement": "complementing the diagonals of each 4×4 block",
}


def _print_list(answers: Iterable[Any]) -> None:
    """All at once, so that bad input late in a file leaves no half of a list."""
    print("[" + ", ".join([json.dumps(answer.to_json()) for answer in answers]) + "]")


def _print_titled(title: str, square: Any) -> None:
    print(f"\n{title}:")
    print_square(square)


@click.command()
@click.argument("source", metavar="FILE")
@click.option("--all", is_flag=True, help="Show every mate, and not only the first three.")
@click.option("--limit", type=int, metavar="K", help="Stop a square's search at K mates.")
@flags.input_base
@flags.base
@flags.as_json
def mates(as_json: bool, base: int, **arguments: Any) -> None:
    """Count each square's diagonal transversals and orthogonal mates."""
    from ..api.mates import each_mates

    answers = each_mates(**arguments, progress=True)
    if as_json:
        _print_list(answers)
        return
    for found in answers:
        count = f"{'at least ' * (not found.complete)}{found.mates or 0:,} mate{'s' * (found.mates != 1)}"
        count = "its mates are past the limit of order 12" if found.mates is None else count
        print(f"{found.where}: order {found.order}, {found.diagonal_transversals:,} diagonal transversals, {count}.")
        for number, mate in enumerate(found.examples, 1):
            _print_titled(f"Mate {number}", mate + base)
        print(end="\n" * bool(len(found.examples)), flush=found.order > 10)


@click.command(cls=flags.Command)
@click.argument("order", type=int, required=False)
@click.option("--method", default="auto", metavar="auto|seeds|loubere", help="Auto takes seeds where it has a pair.")
@click.option("--from", "source", metavar="FILE", help="Build on this seed, or pair of seeds.")
@flags.input_base
@flags.base
@flags.as_json
def magic(as_json: bool, base: int, **arguments: Any) -> None:
    """Build a magic square, and check it."""
    from ..api.magic import magic

    built = magic(**arguments, progress=True)
    if as_json:
        print(json.dumps(built.to_json()))
        return
    order = len(built.rows)
    print(f"Method: {_METHODS[built.method].format(order=order)}{', with symbols from 0' * base}.")
    if built.note:
        print(f"It uses no seeds: {built.note}.")
    for name, seed in zip("AB", () if built.seeds is None else built.seeds, strict=False):
        _print_titled(f"Seed {name}", seed + base)
    _print_titled(f"Magic square, checked to have the sum {built.rows.trace()} in every line", built.rows)


@click.command()
@click.argument("source", metavar="FILE")
@flags.input_base
@flags.base
@flags.as_json
def inspect(as_json: bool, base: int, **arguments: Any) -> None:
    """Say what each square of a file is, and where it fails."""
    from magicseeds.core.squares.inspection import KINDS

    from ..api.inspect import each_inspection

    answers = each_inspection(**arguments)
    if as_json:
        _print_list(found for _, found in answers)
        return
    for where, found in answers:
        _print_titled(f"{where}, order {found.order}", found.rows + base * (found.latin and found.rows.min() == 0))
        for kind, name in KINDS.items():
            print(f"  {name:<15}{f'no: {found.failures[kind]}' if kind in found.failures else 'yes'}")
        if found.digits is not None:
            formula = f"{found.order}·A + B + {found.rows.min()}"
            for name, digits, kind in zip("AB", found.digits, found.digit_kinds, strict=True):
                _print_titled(f"Digit square {name} of {formula}, which is {kind}", digits)


COMMANDS = [mates, magic, inspect]
