"""The commands that compute: they count or list seeds, find mates, build magic squares and sweep walks."""

import json
import sys
from collections.abc import Callable, Iterable
from typing import Any, get_args

import click

from magicseeds import pipeline

from .. import formats
from ..choices import CountMethod, MagicMethod, SpectrumProperty
from . import flags
from .completion import DIR, FILE, FILE_OR_DIR, Names
from .flags import keywords_to_flags
from .printing import check_list_or_json, print_answer, print_dataset, print_each, print_list, print_result

method = flags.choice("--method", Names(get_args(CountMethod)), "The algorithm; auto takes the fastest for the order.")
_MAGIC_METHODS = {
    "auto": "Seeds where a formula gives them, and otherwise one of the others.",
    "seeds": "From two orthogonal seeds.",
    "direct": "A construction of pandiagonal and associative squares.",
    "loubere": "Odd orders: the walk from above the centre.",
    "siamese": "Odd orders: the walk from the middle of the top row, which most books name after de la Loubere.",
    "knight": "Odd orders: the walk by a knight's move.",
    "lux": "Orders 6, 10, 14, ...: Conway's LUX method.",
    "strachey": "Orders 6, 10, 14, ...: a Siamese square in each quarter.",
    "complement": "Multiples of 4: complements the diagonals of each 4x4 block.",
}
_FAMILIES = {
    "extension": "The Loubere method with other steps. It skips even orders.",
    "general": "All n^6 starts, steps and jumps.",
}


@click.command(cls=flags.Command)
@click.argument("order", type=int, required=False)
@flags.magic_and_kind
@click.option("--classes", is_flag=True, help="Also count the main classes (orbits under symmetry).")
@click.option("--from", "source", type=DIR, help="With --classes: take the number of seeds from this finished count.")
@method
@click.option(
    "--symmetry/--no-symmetry",
    default=True,
    help="Skip cases that are equal by symmetry. Turn it off to cross-check a count.  [default: on]",
)
@flags.given
@click.option(
    "--depth", type=int, metavar="K", help="Fix K empty cells in each subproblem of backtracking.  [default: automatic]"
)
@click.option(
    "--pattern",
    type=int,
    shell_complete=Names(("0", "1", "2")).shell_complete,
    metavar="P",
    help="With --method quarters: compute only this pattern: 0, 1 or, above order 6, 2.",
)
@flags.job
def count(as_json: bool, **arguments: Any) -> None:
    """Count seeds, magic squares or a square's completions.

    It prints the number of normalized seeds, and the total. A seed is normalized if its main diagonal reads 0 to n-1,
    so each stands for n! seeds, one for every way to rename its symbols.

    With --magic, a normalized square is one of its 8 rotations and reflections. Those are counted to order 5.

    ORDER is n, the number of rows: 1 to 10, or more with --kind or --given.
    """
    print_result(pipeline.count(**arguments, progress=True), as_json)


@click.command(cls=flags.Command)
@click.argument("order", type=int, required=False)
@flags.magic_and_kind
@flags.given
@method
@click.option("--seconds", type=float, metavar="S", help="Sample for about S seconds, instead of --samples.")
@click.option(
    "--samples",
    type=int,
    metavar="K",
    help="Take K samples: 64 random draws each, or with --kind a piece of a shard.  "
    "[default: 1000; 10000 with --given; fewer if draws are slow; 150 with --kind]",
)
@flags.sample_seed
@flags.as_json
def estimate(as_json: bool, **arguments: Any) -> None:
    """Estimate the number of seeds, and the cost of counting them.

    It estimates the normalized seeds of ORDER, whose main diagonal reads 0 to n-1, or with --given a square's
    completions, from random draws. If they can be counted exactly, it then times a sample of that on this machine.

    ORDER is n, the number of rows: 1 to 16, 1 to 6 with --magic, or with --kind as in count. With --given it may be
    left out.
    """
    print_answer(pipeline.estimate(**arguments, progress=True), as_json)


dataset_flags = flags.combine(
    flags.properties,
    click.option("--where", metavar="CONDITION", help="Keep only matching rows, as in 'mates>0 and not pandiagonal'."),
    flags.output_format("line"),
    flags.base,
    flags.job,
)


def _needs_summary(result: Any) -> bool:
    return result.rows == 0 or result.seeds is not None or result.draws is not None or hasattr(result, "true_for")


def _make_dataset(make: Callable[..., Any], as_json: bool, output_format: str, base: int, **arguments: Any) -> None:
    printer = formats.TextWriter(sys.stdout.buffer, output_format, base, with_columns=any(arguments["properties"]))
    print_dataset(make, arguments, as_json, printer, _needs_summary)


@click.command("enumerate", cls=flags.Command)
@click.argument("order", type=int, required=False)
@flags.magic_and_kind
@click.option("--all", is_flag=True, help="List all seeds: each normalized one with its symbols renamed in every way.")
@click.option("--classes", is_flag=True, help="List one seed per main class (orbit under symmetry), with class_size.")
@click.option("--sample", type=int, metavar="K", help="Draw K seeds uniformly at random, up to order 36.")
@flags.sample_seed
@flags.given
@flags.limit
@flags.normalize
@dataset_flags
def enumerate_(**arguments: Any) -> None:
    """List seeds or magic squares, as text or, with --out, as Parquet.

    By default it lists the normalized seeds of ORDER. A seed is normalized if its main diagonal reads 0 to n-1, so each
    stands for n! seeds, one for every way to rename its symbols.

    With --magic it lists magic squares, to order 12: one of every 8 rotations and reflections, or with --all each.
    From order 6 that needs --limit, --sample or --given.
    """
    _make_dataset(pipeline.enumerate_seeds, **arguments)


@click.command(cls=flags.Command)
@click.argument("source", type=FILE_OR_DIR)
@flags.reading
@click.option("--skip-bad", is_flag=True, help="Warn of each invalid square and skip it, instead of stopping.")
@dataset_flags
def analyse(**arguments: Any) -> None:
    """Compute properties of the squares in a file or a run.

    FILE_OR_DIR is a file of Latin squares or of magic squares, - for standard input, or the folder of a stored run.
    """
    _make_dataset(pipeline.analyse, **arguments)


def _print_mate_squares(answers: Iterable[Any], stored: Any, output_format: str, base: int) -> None:
    """Prints only the mates on standard output, and each square's summary on standard error."""
    printer = formats.TextWriter(sys.stdout.buffer, output_format, base)
    for answer in answers:
        print(keywords_to_flags(answer._headline()), file=sys.stderr)
        if stored is None:
            printer.write_squares(answer.examples)
    for piece in stored._table.pieces() if stored else ():
        printer.write(piece)


@click.command(cls=flags.Command)
@click.argument("source", type=FILE_OR_DIR)
@click.option("--all", is_flag=True, help="Show every mate, and not only the first three.")
@click.option("--limit", type=int, metavar="K", help="Stop each square's search at K mates.")
@click.option("--latin", is_flag=True, help="Count any Latin square as a mate, and not only seeds.")
@flags.normalize
@flags.output_format(None, "Print every mate in this format, and nothing else.")
@flags.reading
@flags.base
@flags.job
def mates(as_json: bool, base: int, output_format: str | None, all: bool, **arguments: Any) -> None:
    """Count each square's diagonal transversals and mates.

    A mate is a seed that is orthogonal to the square: superimposed, they show every pair of symbols once. A diagonal
    transversal is n cells with different symbols, one in each row, column and diagonal.

    FILE_OR_DIR is a file of Latin squares, - for standard input, or the folder of a stored run.
    """
    from ..commands.mates.command import each_mates

    out = arguments["out"]
    needs_all = output_format is not None and (
        as_json or not out
    )  # with --out, the mates to print come from the stored run
    answers: Any = each_mates(**arguments, all=all or needs_all, progress=True)
    if output_format is not None and not as_json:
        _print_mate_squares(answers, answers.run if out else None, output_format, base)
        return
    print_each(answers, as_json, base)
    if out and not as_json:
        print(f"Stored in {out}")


@click.command(cls=flags.Command)
@click.argument("order", type=int)
@flags.kind
@click.option("--classes", is_flag=True, help="Pair one seed per main class (orbit under symmetry), with class_size.")
@flags.limit
@flags.output_format("line")
@flags.base
@flags.job
def pairs(as_json: bool, output_format: str, base: int, **arguments: Any) -> None:
    """List the orthogonal pairs of seeds of an order.

    Two seeds are orthogonal if, superimposed, they show every pair of symbols once. Both are normalized: their main
    diagonals read 0 to n-1. The output is text or, with --out, Parquet.
    """
    printer = formats.PairWriter(sys.stdout.buffer, output_format, base)
    print_dataset(pipeline.pairs, arguments, as_json, printer)


@click.command(cls=flags.Command)
@click.argument("order", type=int, required=False)
@click.option(
    "--squares",
    type=int,
    metavar="K",
    help="Take K random Latin squares.  [default: 1000 at order 7, 100,000 at 8, a million above]",
)
@click.option("--seed", type=int, metavar="S", help="The random seed of those squares.  [default: 0]")
@click.option("--from", "source", type=FILE_OR_DIR, help="Take these Latin squares instead, up to order 12.")
@click.option("--exclude", type=FILE_OR_DIR, help="Leave out the main classes of these seeds.")
@flags.reading
@flags.output_format("line")
@flags.base
@flags.job
def hunt(as_json: bool, output_format: str, base: int, **arguments: Any) -> None:
    """Hunt for seeds that have an orthogonal mate.

    It tests every relative of some Latin squares: each seed that results from permuting the rows and columns of a
    square or of a parastrophe, in which symbols swap roles with rows or columns. It lists one seed of each main class
    in which it finds a mate, and may list a class again in a later block of work.

    ORDER is from 7 to 10. With --from it is up to 12, and may be left out.
    """
    printer = formats.TextWriter(sys.stdout.buffer, output_format, base, with_columns=True)
    print_dataset(pipeline.hunt, arguments, as_json, printer)


@click.command(cls=flags.Command)
@click.argument("source", type=FILE_OR_DIR)
@click.option("--relatives", is_flag=True, help="Also add each relative that has a mate (see 'hunt --help').")
@click.option("--limit", type=int, metavar="K", help="Stop at K classes.")
@click.option("--graphml", type=FILE, help="Also write the graph to this file, as GraphML.")
@flags.output_format(None, "Print a seed of each class in this format, and the totals on standard error.")
@flags.reading
@flags.base
@flags.out
@flags.cluster
def graph(as_json: bool, output_format: str | None, base: int, **arguments: Any) -> None:
    """Map the main classes that mates link to some seeds.

    A node is a main class (an orbit of seeds under symmetry) that has a mate. An edge joins two classes if a seed of
    one is orthogonal to a seed of the other. It adds the classes of mates until it finds no new one.

    FILE_OR_DIR is a file of seeds of one order up to 12, - for standard input, or the folder of a stored run.
    """
    result = pipeline.graph(**arguments, progress=True)
    if output_format is None or as_json:
        print_result(result, as_json)
        return
    if len(result):
        formats.TextWriter(sys.stdout.buffer, output_format, base).write(result.to_arrow())
    print(result, file=sys.stderr)


@click.command(cls=flags.Command)
@click.argument("order", type=int)
@click.argument("property", type=Names(get_args(SpectrumProperty)), metavar="PROPERTY")
@click.option(
    "--squares", type=int, metavar="K", help="Evaluate about K Latin squares.  [default: 1 to 3 core-minutes]"
)
@click.option("--seed", type=int, metavar="S", help="The random seed of the search.  [default: 0]")
@click.option("--from", "source", type=FILE_OR_DIR, help="Start from these squares too, and keep their values.")
@click.option("--with-mate", is_flag=True, help="Keep only seeds that have an orthogonal mate, up to order 12.")
@flags.as_list
@flags.reading
@flags.out
@flags.cluster
def spectrum(as_json: bool, as_list: bool, **arguments: Any) -> None:
    """Search for the least, the most and all values of a property.

    It keeps one seed for each value that it finds, and compares them with the published records. No search shows that
    it has found them all, so its figures are bounds.

    PROPERTY is intercalates (ORDER from 4 to 36), transversals or diagonal_transversals (to 14), or mates (to 11).
    """
    check_list_or_json(as_list, as_json)
    result = pipeline.spectrum(**arguments, progress=True)
    if as_list:
        print_list(result)
    else:
        print_result(result, as_json)


@click.command(cls=flags.Command)
@click.argument("order", type=int, required=False)
@flags.choice("--method", Names(get_args(MagicMethod), describe=_MAGIC_METHODS.get), "The method (see below).", "NAME")
@click.option("--from", "source", type=FILE_OR_DIR, help="Use this seed, or these pairs of seeds.")
@click.option("--seed", type=int, metavar="S", help="The random seed, which picks the square or the sample.")
@click.option("--all", is_flag=True, help="Make the squares of every pair of seeds, under every renaming of symbols.")
@click.option("--sample", type=int, metavar="K", help="Draw K squares at random.")
@flags.limit
@click.option(
    "--where",
    type=Names(("pandiagonal", "associative", "most_perfect"), is_list=True),
    help="Make only squares with these properties.",
)
@click.option("--plot", type=FILE, help="Draw one square and any seeds that make it, as PNG, SVG or PDF.")
@flags.stages
@flags.output_format(None, "How to print the squares.  [default for many: line]")
@flags.reading
@flags.base
@flags.job
def magic(as_json: bool, output_format: str | None, base: int, **arguments: Any) -> None:
    """Build a magic square, or many.

    Two orthogonal seeds A and B of order n make the magic square n*A + B + 1. It builds one square of ORDER, or many
    with --all, --sample or --limit. Above order 8, or where there is no pair, --all takes only one construction, or the
    pairs of --from. For magic squares that seeds do not make, see enumerate --magic.
    """
    printer = formats.MagicWriter(sys.stdout.buffer, output_format or "line")
    if arguments["all"] or arguments["sample"] is not None or arguments["limit"] is not None:
        print_dataset(pipeline.magic, arguments, as_json, printer)
        return
    built: Any = pipeline.magic(**arguments, progress=True)
    if as_json:
        print(json.dumps(built.to_json()))
    elif output_format is None:
        print_each([built], as_json, base)
    else:
        printer.write_squares(built.rows[None])


def _range(flag: str, help: str) -> flags.Decorator:
    return click.option(flag, metavar="RANGE", help=f"{help}  [default: 0 to n-1]")


@click.command(cls=flags.Command)
@click.option("--orders", required=True, metavar="RANGE", help="The orders to sweep, such as 3,5,7-15.")
@flags.choice("--family", Names(tuple(_FAMILIES), describe=_FAMILIES.get), "The walks to run (see below).")
@click.option(
    "--start",
    type=Names(("centred", "above"), is_list=True),
    help="Extension: start at the centre plus half the jump, or above the centre.  [default: both]",
)
@click.option(
    "--jump", type=Names(("y", "x"), is_list=True), help="Extension: 2*dy up (y), or 2*dx right (x).  [default: both]"
)
@_range("--dx", "Extension: columns to the right in a step.")
@_range("--dy", "Extension: rows up in a step.")
@_range("--start-row", "General: the start's row.")
@_range("--start-col", "General: the start's column.")
@_range("--step-row", "General: rows down in a step.")
@_range("--step-col", "General: columns to the right in a step.")
@_range("--jump-row", "General: rows down in a jump.")
@_range("--jump-col", "General: columns to the right in a jump.")
@flags.job
def sweep(as_json: bool, **arguments: Any) -> None:
    """Run and classify every Loubere walk of a family.

    A walk writes 1 to n*n into a square. It begins at the start, moves by the step, and moves by the jump when the next
    cell is taken. Each result is classified as incomplete, semi-magic, magic and so on.
    """
    print_result(pipeline.sweep(**arguments, progress=True), as_json)


COMMANDS = [count, estimate, enumerate_, analyse, mates, hunt, graph, spectrum, pairs, magic, sweep]
