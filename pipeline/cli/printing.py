"""Prints results as text or as JSON. Each result formats itself."""

import json
import sys
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any

import click

from .. import formats
from .flags import keywords_to_flags

if TYPE_CHECKING:
    from ..commands.spectrum.result import SpectrumResult
    from ..display.answers import Answer
    from ..job.result import Result


def print_answer(answer: "Answer", as_json: bool) -> None:
    text = json.dumps(answer.to_json()) if as_json else str(answer)
    print(keywords_to_flags(text), flush=True)


def print_result(result: "Result", as_json: bool, report: str | None = None) -> None:
    """Prints a job's result, and the paths of its run and its report."""
    print_answer(result, as_json)
    if result._table.folder and not as_json:
        print(f"Stored in {result._table.folder}", flush=True)
    if report:
        print(f"Report: {report}", flush=True)


def check_list_or_json(as_list: bool, as_json: bool) -> None:
    if as_list and as_json:
        raise click.UsageError("give either --list or --json")


def print_list(result: "SpectrumResult") -> None:
    """Prints a spectrum's list, and its figures on standard error."""
    print(result, file=sys.stderr)
    sys.stdout.write(result.to_oeis_list())


def print_dataset(
    make: Callable[..., Any],
    arguments: dict[str, Any],
    as_json: bool,
    printer: "formats.TextWriter",
    needs_summary: Callable[[Any], bool] = lambda result: True,
) -> None:
    """Runs a job that makes a dataset, and prints either its result or its rows.

    After rows as text, the result's findings go to standard error if it `needs_summary`.
    """
    if arguments["out"] is not None:
        print_result(make(**arguments, progress=True), as_json)
    elif as_json:
        writer = formats.JsonWriter(sys.stdout.buffer)
        writer.finish(make(**arguments, on_rows=writer.write, progress=True).to_json())
    else:
        result = make(**arguments, on_rows=printer.write, progress=True)
        if needs_summary(result):
            scope = [] if result.complete else ["This part alone."]
            print(*scope, *map(keywords_to_flags, result._findings()), file=sys.stderr)


def print_each(answers: Iterable[Any], as_json: bool, base: int) -> None:
    """Prints the results of a command that has one for each square."""
    if as_json:  # all at once, so that bad input late in a file leaves no incomplete JSON
        print("[" + ", ".join([json.dumps(answer.to_json()) for answer in answers]) + "]")
        return
    for answer in answers:
        sys.stdout.write(keywords_to_flags("\n".join(answer._lines(base))) + "\n")
        if answer.order > 10:  # the next result may take a while
            sys.stdout.flush()
