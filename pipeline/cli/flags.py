"""Flags that several commands share.

Rewrites the Python keywords in the API's messages as the flags that a user of the command line would type.
"""

import os
import re
import sys
from collections.abc import Callable
from typing import Any, ClassVar

import click

_QUOTED = re.compile(r"`([a-z_]+)(?:\(([^`]*)\)|=([^`]+))?`")


def _flag(command: click.Command | None, keyword: str, value: str | None) -> str:
    parameters = command.params if command else []
    option = next((each for each in parameters if each.name == keyword and isinstance(each, click.Option)), None)
    if option is None:
        return keyword if value is None else f"{keyword}={value}"
    if value == "False" and option.secondary_opts:
        return option.secondary_opts[0]
    if value is None or value == "True":
        return option.opts[0]
    return f"{option.opts[0]} " + value.strip("'")


def in_flags(message: str, context: click.Context | None) -> str:
    """`given` becomes --given, `symmetry=False` --no-symmetry, and `verify(repair=True)` verify --repair."""
    if context is None or "`" not in message:
        return message
    group = context.find_root().command
    assert isinstance(group, click.Group)

    def rewrite(quoted: re.Match[str]) -> str:
        name, arguments, value = quoted.groups()
        if arguments is None:
            return _flag(context.command, name, value)
        pairs = (argument.partition("=") for argument in arguments.split(", "))
        return " ".join([name, *(_flag(group.commands.get(name), key, value or None) for key, _, value in pairs)])

    return _QUOTED.sub(rewrite, message)


Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]


def together(*decorators: Decorator) -> Decorator:
    def apply(command: Callable[..., Any]) -> Callable[..., Any]:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return apply


def form(default: str | None, help: str = "How to print the squares.") -> Decorator:
    forms = click.Choice(["line", "grid", "letters", "braces", "commas", "csv"])
    return click.option("--format", "form", type=forms, default=default, help=help)


class Command(click.Command):
    """The class of every command."""

    running: ClassVar[click.Context | None] = None  # messages name the flags of this command

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """Takes a negative number as an argument, so that `count -3` is told about the order and not about a flag."""
        if args and args[0].startswith("-") and args[0][1:].isdigit():
            args = [f" {args[0]}", *args[1:]]
        return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        Command.running = ctx
        try:
            status = super().invoke(ctx)
            sys.stdout.flush()
            return status
        except BrokenPipeError:  # the reader has all that it wants
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


as_json = click.option("--json", "as_json", is_flag=True, help="Print one JSON value.")
base = click.option("--base", type=click.IntRange(0, 1), default=0, help="Print seeds with symbols from 0 or 1.")
reading = together(
    click.option("--input-base", type=int, metavar="0|1", help="The lowest symbol of the file's seeds."),
    click.option(
        "--input-format",
        default="auto",
        metavar="NAME",
        help="The file's form, where it is ambiguous: rows, lines, side-by-side, labelled, triples, pairs, workunit, "
        "wanless, latex, table or json.",
    ),
    click.option("--empty", metavar="SYMBOL", help="The file's symbol for an empty cell."),
)
given = together(
    click.option("--given", metavar="FILE", help="Complete this partial square; . or -1 is an empty cell."),
    reading,
)
kind = click.option(
    "--kind",
    metavar="KIND",
    help="Only these seeds: self_orthogonal, doubly_self_orthogonal, horizontally_symmetric, doubly_symmetric, "
    "centrally_symmetric or pandiagonal.",
)
limit = click.option("--limit", type=int, metavar="K", help="Stop after the first K rows.")
normalize = click.option(
    "--normalize", default="diagonal", metavar="diagonal|row", help="The line that ascends; the OEIS has row."
)
seed = click.option("--seed", type=int, help="Make the random choices repeatable.")
fixed_seed = click.option("--seed", type=int, help="Another seed gives another sample.  [default: 0]")
workers = click.option("--workers", type=int, metavar="K", help="Threads on this machine.  [default: all its cores]")
part = click.option("--part", metavar="I/M", help="Do only every M-th block, from block I.")
cluster = together(
    workers,
    click.option("--scheduler", metavar="ADDRESS", help="Use this running Dask scheduler."),
    click.option("--config", metavar="FILE", help="Start the cluster of this TOML file's [cluster] table."),
    part,
    click.option("--dashboard", is_flag=True, default=None, help="Serve Dask's dashboard on loopback."),
    as_json,
)
job = together(
    click.option("--out", metavar="DIR", help="Keep the run in this folder or s3:// URL. The same command resumes it."),
    cluster,
)
