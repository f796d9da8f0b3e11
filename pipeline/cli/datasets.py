"""The commands that make a dataset of squares: in Parquet with --out, and otherwise as text."""

import sys
from collections.abc import Callable
from typing import Any

import click

from magicseeds import pipeline

from . import flags
from .printing import print_dataset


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


COMMANDS = [enumerate_, analyse]
