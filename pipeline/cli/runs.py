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
        print(json.dumps([result.to_json() for result, _, _ in results]))
    else:
        for result, folder, page in results:
            print_result(result, False, folder, page)
            print()


@click.command()
@click.argument("folder", metavar="DIR")
@flags.as_json
def status(folder: str, as_json: bool) -> None:
    """Say how far a run is, while it runs too."""
    from ..api.stored import status

    print_result(status(folder), as_json, folder)


@click.command()
@click.argument("folder", metavar="DIR")
@flags.as_json
def report(folder: str, as_json: bool) -> None:
    """Write DIR/report.html, a page that opens offline."""
    from ..api.stored import report

    path, result = report(folder)
    if as_json:
        print(json.dumps({"path": path}))
    else:
        print_result(result, False, None, path)


COMMANDS = [run, status, report]
