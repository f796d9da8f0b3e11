"""The top-level command, and the mapping from errors to an exit status and a one-line message."""

import logging
import os
import sys

import click

from ..errors import InputError, RunError, cause_of
from . import jobs, tools
from .flags import Command, keywords_to_flags
from .interrupts import Interrupts


@click.group(commands=[*jobs.COMMANDS, *tools.COMMANDS], context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="magicseeds")
def magicseeds() -> None:
    """Count, list and study diagonal Latin squares (seeds) and the magic squares that they make.

    A seed of order n is an n by n square that has each of n symbols once in every row, column and both diagonals. Run
    'magicseeds COMMAND --help' for the flags of a command.
    """


class _FlagFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return keywords_to_flags(record.getMessage())


def _log_to_stderr() -> None:
    handler, logger = logging.StreamHandler(), logging.getLogger("magicseeds")
    handler.setFormatter(_FlagFormatter())
    logger.addHandler(handler)
    logger.setLevel(logging.INFO)
    logger.propagate = False


def _interrupt_message() -> str:
    """Returns the message for an interrupt. It mentions resuming only if the command has --out."""
    arguments = Command.running.params if Command.running else {}
    if arguments.get("out"):
        return "interrupted; the same command resumes the run"
    return "interrupted; with --out, a run can be resumed" if "out" in arguments else "interrupted"


def _run_command() -> tuple[int, str]:
    try:
        return magicseeds.main(prog_name="magicseeds", standalone_mode=False) or 0, ""
    except click.exceptions.NoArgsIsHelpError as error:
        print(error.format_message())
        return 0, ""
    except click.ClickException as error:
        return 2, error.format_message()
    except (InputError, RunError) as error:
        return 2 if isinstance(error, InputError) else 1, keywords_to_flags(str(error))
    except OSError as error:
        return 1, f"{os.fsdecode(error.filename)}: {cause_of(error)}" if error.filename else cause_of(error)


def run_program(interrupts: Interrupts) -> tuple[int, str]:
    """Runs the command in `sys.argv`. Returns the exit status and the error message, which may be empty."""
    _log_to_stderr()
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]  # as standard error does
    try:
        return _run_command()
    except BaseException:
        if not interrupts.received:  # after an interrupt, a library may raise any exception
            raise
        sys.stdout.flush()
        return 130, _interrupt_message()
