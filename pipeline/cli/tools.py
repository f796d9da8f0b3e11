"""The commands that work on a config or a stored run, those that explain single squares, and `oeis`."""

import json
import logging
import sys
from functools import partial
from typing import TYPE_CHECKING, Any

import click

from magicseeds import pipeline

from .. import formats
from ..display.progress import show_progress
from . import flags
from .completion import DIR, FILE, Names, complete_config, complete_sequence
from .printing import check_list_or_json, print_answer, print_each, print_list, print_result

if TYPE_CHECKING:
    from ..commands.oeis.results import OeisResult


def _print_verdict(result: "OeisResult") -> None:
    """Prints how a sequence compares with the OEIS. With a b-file it uses standard error, to keep the file clean."""
    for line in result._verdict():
        if result.bfile:
            logging.getLogger("magicseeds").warning(line)
        else:
            print(flags.keywords_to_flags(line))


@click.command(cls=flags.Command)
@click.argument("file", metavar="CONFIG", shell_complete=complete_config)
@flags.part
@flags.cluster
def run(file: str, as_json: bool, **options: Any) -> int:
    """Run the jobs of a TOML config.

    CONFIG is a file with a [[job]] table for each job, or the name of a shipped config, such as quickstart.
    """
    from ..commands.config import run_each
    from ..commands.oeis.results import OeisResult

    answers, agrees = [], True
    for result, page in run_each(file, options | {"progress": True}):
        agrees &= not isinstance(result, OeisResult) or result.agrees
        if as_json:
            answers.append(result.to_json())
            continue
        if isinstance(result, OeisResult):
            print_answer(result, as_json)
            if result.bfile:
                _print_verdict(result)
        else:
            print_result(result, as_json, page)
        print()
    if as_json:
        print(json.dumps(answers))
    return 0 if agrees else 1


@click.command(cls=flags.Command)
@click.argument("folder", type=DIR)
@flags.as_json
def status(folder: str, as_json: bool) -> int:
    """Show a stored run's progress and its results so far.

    DIR is the run's folder or s3:// URL. The run may still be in progress. For a dataset over 256 MiB it may check
    only the files' footers, and then says so.
    """
    with show_progress("Reading the run", shown=True):
        result = pipeline.status(folder)
    print_result(result, as_json)
    return 1 if result._flaws() else 0


def _spectrum_in(folder: str) -> "pipeline.SpectrumResult":
    if not isinstance(result := pipeline.status(folder), pipeline.SpectrumResult):
        raise click.UsageError(f"--list is for a run of spectrum, but {folder} holds {result._table.job.describe()}")
    return result


@click.command(cls=flags.Command)
@click.argument("folder", type=DIR)
@flags.as_list
@flags.as_json
def report(folder: str, as_json: bool, as_list: bool) -> None:
    """Write a stored run's report to DIR/report.html.

    It checks every byte of the run. The report is one self-contained page, which opens offline. With --list it prints a
    run of spectrum as text instead.
    """
    check_list_or_json(as_list, as_json)
    if as_list:
        print_list(_spectrum_in(folder))
        return
    path, result = pipeline.report(folder, progress=True)
    print(json.dumps({"path": path}) if as_json else f"{result}\nReport: {path}")


@click.command(cls=flags.Command)
@click.argument("folder", type=DIR)
@click.option(
    "--recompute",
    type=float,
    default=0,
    metavar="FRACTION",
    help="Also recompute this fraction of the work, from 0 to 1.",
)
@click.option("--repair", is_flag=True, help="Move bad files to DIR/damaged, so that resuming the run recomputes them.")
@click.option("--keep", metavar="ID", help="With --repair, if DIR mixes several runs: the one to keep.")
@click.option("--seed", type=int, metavar="S", help="With --recompute: the random seed that picks the work.")
@flags.part
@flags.cluster
def verify(as_json: bool, **arguments: Any) -> int:
    """Check a stored run, and print a digest of its results.

    DIR is the run's folder or s3:// URL. The digest is a hash that is the same for every run of the same job.
    """
    found = pipeline.verify(**arguments, progress=True)
    print_answer(found, as_json)
    return 0 if found.ok else 1


@click.command("job-script", cls=flags.Command)
@click.argument("file", metavar="CONFIG", shell_complete=complete_config)
@flags.as_json
def job_script(file: str, as_json: bool) -> None:
    """Print a cluster's batch script, without submitting it.

    CONFIG is a TOML file with a [cluster] table, or the name of a shipped config, such as slurm.
    """
    script = pipeline.job_script(file)
    print(json.dumps({"script": script}) if as_json else script)


@click.command(cls=flags.Command)
@click.argument("source", type=FILE)
@click.option("--plot", type=FILE, help="Draw the square, if there is only one, as PNG, SVG or PDF.")
@flags.output_format(None, "Print the squares in this format, and nothing else.")
@flags.reading
@flags.base
@flags.as_json
def inspect(as_json: bool, output_format: str | None, base: int, **arguments: Any) -> None:
    """Check whether each square is Latin, a seed or magic.

    It also shows where each check fails. FILE may be - for standard input.
    """
    from ..commands.inspect import each_inspection, each_printed_square, each_text

    with show_progress(f"Reading {arguments['source']}", shown=True, bar=False):
        if as_json:
            print_each(each_inspection(**arguments), as_json, base)
        elif output_format is None:
            for text in each_text(base, **arguments):
                print(text, flush=True)
        else:
            printer = formats.MagicWriter(sys.stdout.buffer, output_format)
            for square in each_printed_square(base, **arguments):
                printer.write_integers(square)


@click.command(cls=flags.Command)
@click.argument("order", type=int)
@click.option("--dx", type=int, help="Columns to the right in a step.  [default: 1]")
@click.option("--dy", type=int, help="Rows up in a step.  [default: 1]")
@click.option("--step", metavar="R,C", help="Any step, as rows down and columns right, instead of --dx and --dy.")
@flags.choice("--jump", Names(("y", "x")), "Jump 2*dy up (y), 2*dx right (x), or R down and C right.", "y|x|R,C")
@flags.choice(
    "--start",
    Names(("centred", "above")),
    "Start at the centre plus half the jump, above the centre, or at a row and column from 0.",
    "centred|above|R,C",
)
@click.option("--plot", type=FILE, help="Draw the square and the path, as PNG, SVG or PDF.")
@flags.stages
@flags.output_format(None, "Print the square in this format, and nothing else.")
@flags.as_json
def loubere(as_json: bool, output_format: str | None, **arguments: Any) -> None:
    """Build a square by a Loubere walk, and explain the result.

    The walk writes 1 to n*n into a square of ORDER n. It moves by the step, wrapping round the edges, and by the jump
    when the next cell is taken.

    By default it starts just above the centre, and jumps 2 up. The walk that most books name after de la Loubere starts
    in the middle of the top row, and jumps 1 down. That is --jump 1,0 here, or magic --method siamese.
    """
    walked = pipeline.loubere(**arguments)
    if output_format is None or as_json:
        print_answer(walked, as_json)
    else:
        formats.MagicWriter(sys.stdout.buffer, output_format).write_integers(walked._held_squares(as_seeds=False))


@click.command(cls=flags.Command)
@click.argument("sequence", required=False, shell_complete=complete_sequence)
@click.option(
    "--to",
    type=int,
    metavar="ORDER",
    help="The last order, which need not be the index n.  [default: the last that takes under about ten seconds]",
)
@click.option("--bfile", is_flag=True, help="Print the terms as an OEIS b-file.")
@click.option("--squares", is_flag=True, help="Show a seed that attains each minimum, maximum or distinct value.")
@click.option("--out", type=DIR, help="Keep resumable runs of terms above the default order in this folder or URL.")
@flags.cluster
def oeis(sequence: str | None, as_json: bool, **arguments: Any) -> int:
    """Compute an OEIS sequence, and check its published terms.

    SEQUENCE is an A-number, such as A274171, or its URL. Without it, this lists the sequences that can be computed. The
    exit status is 1 if a term differs from the published one.
    """
    from ..commands.oeis.command import compute_sequence

    if sequence is None:
        listing = pipeline.oeis(**arguments)
        print(json.dumps(listing.to_json()) if as_json else listing)
        return 0
    # Each term is printed at once, so that an interrupt loses only the one in progress.
    on_line = (lambda line: None) if as_json else partial(print, flush=True)
    result = compute_sequence(sequence, on_line=on_line, **arguments, progress=True)
    if as_json:
        print_answer(result, as_json)
    else:
        _print_verdict(result)
    return 0 if result.agrees else 1


COMMANDS = [run, status, verify, report, job_script, inspect, loubere, oeis]
