"""The commands that take a config or a stored run."""

import json
from typing import Any

import click

from . import flags
from .results import print_result


@click.command()
@click.argument("file", metavar="CONFIG")
@flags.cluster
def run(file: str, as_json: bool, **options: Any) -> None:
    """Run the jobs of a TOML file, or of a shipped config such as quickstart."""
    from ..api.batch import run_each

    results = run_each(file, **options, progress=True)
    if as_json:
        print(json.dumps([result.to_json() for result, _ in results]))
    else:
        for result, folder in results:
            print_result(result, False, folder)


@click.command()
@click.argument("folder", metavar="DIR")
@flags.as_json
def status(folder: str, as_json: bool) -> None:
    """Say how far a run is, while it runs too."""
    from ..api.stored import status

    print_result(status(folder), as_json, folder)


COMMANDS = [run, status]
