"""The command that says what a square is."""

from typing import Any

import click

from . import flags
from .printing import print_each


@click.command(cls=flags.Command)
@click.argument("source", metavar="FILE")
@flags.reading
@flags.base
@flags.as_json
def inspect(as_json: bool, base: int, **arguments: Any) -> None:
    """Say what each square of a file is, and where it fails."""
    from ..api.inspect import each_inspection

    print_each(each_inspection(**arguments, always_masked=False), as_json, base)


COMMANDS = [inspect]
