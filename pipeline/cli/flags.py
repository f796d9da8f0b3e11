"""The flags that commands share, and the translation of Python keywords in messages into those flags."""

import re
import sys
from collections.abc import Callable
from pkgutil import resolve_name
from typing import Any, ClassVar, get_args

import click

from .. import choices
from .completion import DIR, FILE, Names, complete_config
from .interrupts import discard_output

_QUOTED = re.compile(r"`([a-z_]+)(?:\(([^`]*)\)|=([^`]+))?`")

Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]


def _flag(command: click.Command | None, keyword: str, value: str | None) -> str:
    """Returns a keyword argument as the command's flag, or unchanged if the command has no such flag."""
    parameters = command.params if command else []
    option = next((each for each in parameters if each.name == keyword and isinstance(each, click.Option)), None)
    if option is None:
        return keyword if value is None else f"{keyword}={value}"
    if value == "False" and option.secondary_opts:
        return option.secondary_opts[0]
    if value is None or value == "True":
        return option.opts[0]
    return f"{option.opts[0]} " + value.strip("'")


def keywords_to_flags(message: str) -> str:
    """Rewrites the quoted keywords in a message as flags of the running command.

    `given` becomes --given, `symmetry=False` becomes --no-symmetry, and `verify(repair=True)` becomes verify --repair.
    """
    if (context := Command.running) is None or "`" not in message:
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


def combine(*decorators: Decorator) -> Decorator:
    """Returns one decorator that applies all of these, so that --help lists them in this order."""

    def apply(command: Callable[..., Any]) -> Callable[..., Any]:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return apply


def choice(flag: str, values: Names, help: str, metavar: str | None = None) -> Decorator:
    """Returns a flag that takes one of these values. The first is the default."""
    default = values.names[0]
    return click.option(flag, type=values, default=default, metavar=metavar, help=f"{help}  [default: {default}]")


def output_format(default: str | None, help: str = "How to print the squares.  [default: line]") -> Decorator:
    formats = click.Choice(["line", "grid", "letters", "braces", "commas", "csv", "latex", "markdown"])
    return click.option("--format", "output_format", type=formats, default=default, help=help)


class Command(click.Command):
    """The class of every command. It records which one is running, and ends quietly on a closed pipe."""

    running: ClassVar[click.Context | None] = None  # messages name the flags of this command

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """Treats a leading negative number as an argument, so that `count -3` reports a bad order, not a bad flag."""
        if args and args[0].startswith("-") and args[0][1:].isdigit():
            args = [f" {args[0]}", *args[1:]]
        return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        Command.running = ctx
        try:
            status = super().invoke(ctx)
            sys.stdout.flush()
            return status
        except BrokenPipeError:  # the reader, such as `head`, has closed the pipe
            discard_output(sys.stdout.fileno())

    def format_epilog(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for flag in self.params:
            if isinstance(flag.type, Names) and flag.type.describe:
                with formatter.section(f"Values of {flag.opts[0]}"):
                    formatter.write_dl([(name, flag.type.describe(name) or "") for name in flag.type.names])


def _help_from(table: str) -> Callable[[str], str]:
    """Looks up a name's help in a table of `core`. Importing that is slow, so only --help does."""
    return lambda name: str(resolve_name(f"magicseeds.core.{table}")[name].help)


_INPUT_FORMATS = Names(get_args(choices.InputFormat))
_NORMAL_FORMS = Names(get_args(choices.NormalForm))
_KINDS = Names(get_args(choices.Kind), describe=_help_from("kinds.table:KINDS"))
_MAGIC_KINDS = {
    "associative": "With --magic: any two cells that are opposite through the centre add up alike.",
    "pandiagonal": "With --magic: every broken diagonal has the magic sum.",
    "ultramagic": "With --magic: both associative and pandiagonal.",
}


def _with_magic(seeds: Names, magic: tuple[str, ...], describe: Callable[[str], str]) -> Names:
    """Returns the names for seeds, and then those for magic squares. One that is both has both descriptions."""

    def both(name: str) -> str:
        of_seeds = seeds.describe(name) if seeds.describe and name in seeds.names else None
        return " ".join(filter(None, [of_seeds, describe(name) if name in magic else None]))

    return Names(tuple(dict.fromkeys(seeds.names + magic)), seeds.is_list, both)


_PROPERTIES = _with_magic(
    Names(get_args(choices.Property), is_list=True, describe=_help_from("properties.registry:PROPERTIES")),
    get_args(choices.MagicProperty),
    lambda name: "Of a magic square: " + resolve_name("magicseeds.core.all_magic.properties:MAGIC_PROPERTIES")[name],
)
_BASE: dict[str, Any] = {"metavar": "0|1", "shell_complete": Names(("0", "1")).shell_complete}

as_json = click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
as_list = click.option(
    "--list", "as_list", is_flag=True, help="Print each value of a spectrum with its seed, as a file for the OEIS."
)
base = click.option(
    "--base", type=click.Choice([0, 1]), default=0, **_BASE, help="The lowest symbol of printed seeds.  [default: 0]"
)
reading = combine(
    click.option("--input-base", type=int, **_BASE, help="The file's lowest symbol, if that is ambiguous."),
    choice("--input-format", _INPUT_FORMATS, f"The file's format: one of {', '.join(_INPUT_FORMATS.names)}.", "NAME"),
    click.option("--empty", metavar="SYMBOL", help="The file's symbol for an empty cell."),
    click.option("--column", metavar="NAME[,NAME]", help="The table's columns that hold squares.  [default: square]"),
    click.option("--encoding", metavar="NAME", help="A text file's encoding, such as cp1251.  [default: detected]"),
)
given = combine(
    click.option("--given", type=FILE, help="Only completions of this partial square; . or -1 is an empty cell."),
    reading,
)
kind = click.option("--kind", type=_KINDS, metavar="KIND", help="Only seeds of this kind (see below).")
magic_and_kind = combine(
    click.option("--magic", is_flag=True, help="Magic squares of the numbers 1 to n*n, in place of seeds."),
    click.option(
        "--kind",
        type=_with_magic(_KINDS, get_args(choices.MagicKind), _MAGIC_KINDS.__getitem__),
        metavar="KIND",
        help="Only squares of this kind (see below).",
    ),
)
properties = click.option(
    "--with",
    "properties",
    type=_PROPERTIES,
    multiple=True,
    metavar="PROPERTY,...",
    help="Add a column for each of these properties (see below).",
)
stages = click.option("--stages", is_flag=True, help="With --plot: draw a walk in stages, one panel for each jump.")
limit = click.option("--limit", type=int, metavar="K", help="Stop after the first K results.")
normalize = choice(
    "--normalize", _NORMAL_FORMS, "Which line reads 0 to n-1: the main diagonal, or the first row as in the OEIS."
)
sample_seed = click.option("--seed", type=int, metavar="S", help="The random seed of the sample.  [default: 0]")
out = click.option("--out", type=DIR, help="Store the run in this folder or s3:// URL. The same command resumes it.")
part = click.option("--part", metavar="I/M", help="Do only part I of M (from 0): every M-th block of work.")
cluster = combine(
    click.option("--workers", type=int, metavar="K", help="Threads on this machine.  [default: one per core]"),
    click.option("--scheduler", metavar="ADDRESS", help="Use this running Dask scheduler."),
    click.option("--config", type=FILE, shell_complete=complete_config, help="Start a cluster from this TOML file."),
    click.option("--dashboard", is_flag=True, default=None, help="Serve Dask's dashboard on localhost."),
    as_json,
)
job = combine(out, part, cluster)
