"""Prints the API's answers. Each answer has its own words and its own JSON."""

import json
from typing import TYPE_CHECKING

from .flags import Command
from .wording import in_flags

if TYPE_CHECKING:
    from ..display.answers import Answer
    from ..jobs.result import Result


def print_answer(answer: "Answer", as_json: bool) -> None:
    text = json.dumps(answer.to_json()) if as_json else str(answer)
    print(in_flags(text, Command.running), flush=True)


def print_result(result: "Result", as_json: bool, report: str | None = None) -> None:
    """Prints a job's result, with the places of its run and its report."""
    print_answer(result, as_json)
    if result.table.folder and not as_json:
        print(f"Stored in {result.table.folder}", flush=True)
    if report:
        print(f"Report: {report}", flush=True)
