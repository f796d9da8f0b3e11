"""The group of all commands, and how each way of ending becomes an exit status and one line."""

import logging
import os
import sys

import click

from ..errors import InputError, RunError, cause_of
from . import jobs, tools
from .flags import Command, in_flags
from .interrupts import Interrupts


@click.group(
    commands=[*jobs.COMMANDS, *tools.COMMANDS],
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(package_name="magicseeds")
def magicseeds() -> None:
    """Count, list and study diagonal Latin squares (seeds) and the magic squares that they make."""


class _Notes(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return in_flags(record.getMessage(), Command.running)


def _show_notes() -> None:
    handler, notes = logging.StreamHandler(), logging.getLogger("magicseeds")
    handler.setFormatter(_Notes())
    notes.addHandler(handler)
    notes.setLevel(logging.INFO)
    notes.propagate = False


def _after_an_interrupt() -> str:
    """Advises only what the interrupted command can do."""
    arguments = Command.running.params if Command.running else {}
    if arguments.get("out"):
        return "interrupted; the same command resumes the run"
    return "interrupted; with --out, a run can be resumed" if "out" in arguments else "interrupted"


def _outcome() -> tuple[int, str]:
    try:
        return magicseeds.main(prog_name="magicseeds", standalone_mode=False) or 0, ""
    except click.exceptions.NoArgsIsHelpError as error:
        print(error.format_message())
        return 0, ""
    except click.ClickException as error:
        return 2, error.format_message()
    except InputError as error:
        return 2, in_flags(str(error), Command.running)
    except RunError as error:
        return 1, in_flags(str(error), Command.running)
    except OSError as error:
        return 1, f"{os.fsdecode(error.filename)}: {cause_of(error)}" if error.filename else cause_of(error)


def run_program(interrupts: Interrupts) -> tuple[int, str]:
    """Runs the command in `sys.argv`. It returns the exit status, and the line that explains it."""
    _show_notes()
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]  # as standard error does
    try:
        return _outcome()
    except BaseException:
        if not interrupts.has_come:  # after one, a library may raise anything
            raise
        sys.stdout.flush()
        return 130, _after_an_interrupt()
