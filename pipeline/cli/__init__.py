"""The command line: it parses, calls one function of the Python API, and prints."""

import gc
import logging
import os
import signal
import sys
from typing import Any

import click

from magicseeds.core.errors import InputError

from ..errors import RunError, cause_of
from . import jobs, runs, squares, walks


class _Group(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            status = super().invoke(ctx)
            sys.stdout.flush()
            return status
        except BrokenPipeError:  # the reader has all that it wants
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


@click.group(
    cls=_Group,
    commands=[*jobs.COMMANDS, *runs.COMMANDS, *squares.COMMANDS, *walks.COMMANDS],
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(package_name="magicseeds")
def magicseeds() -> None:
    """Count, list and study diagonal Latin squares (seeds) and the magic squares that they make."""


def _set_up_process() -> None:
    notes = logging.getLogger("magicseeds")
    notes.addHandler(logging.StreamHandler())
    notes.setLevel(logging.INFO)
    notes.propagate = False
    # A script's background job would ignore the first, and batch systems warn with the second.
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, signal.default_int_handler)
    gc.set_threshold(50_000)  # by default, collecting takes a fifth of the time of our imports


def _run() -> tuple[int, str]:
    """The exit status, and the line that explains it."""
    try:
        return magicseeds.main(prog_name="magicseeds", standalone_mode=False) or 0, ""
    except click.exceptions.NoArgsIsHelpError as error:
        print(error.format_message())
        return 0, ""
    except click.ClickException as error:
        return 2, error.format_message()
    except InputError as error:
        return 2, str(error)
    except RunError as error:
        return 1, str(error)
    except (click.Abort, KeyboardInterrupt):
        return 130, "interrupted; a job with --out resumes by the same command"
    except OSError as error:
        return 1, cause_of(error)


def main() -> None:
    _set_up_process()
    status, line = _run()
    if line:
        print("magicseeds:", " ".join(line.split()), file=sys.stderr)
    gc.freeze()  # spares the interpreter a last collection, of a third of a second
    sys.exit(status)
