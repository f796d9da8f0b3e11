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
    from ..api.run import run_each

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
    from ..api.status import status

    print_result(status(folder), as_json, folder)


@click.command()
@click.argument("folder", metavar="DIR")
@flags.as_json
def report(folder: str, as_json: bool) -> None:
    """Write DIR/report.html, a page that opens offline."""
    from ..api.status import report

    path, result = report(folder)
    if as_json:
        print(json.dumps({"path": path}))
    else:
        print_result(result, False, None, path)


@click.command()
@click.argument("folder", metavar="DIR")
@click.option("--recompute", type=float, default=0, metavar="FRACTION", help="Compute this share of the work again.")
@click.option("--repair", is_flag=True, help="Set aside what is bad, so that the run's command redoes just that.")
@flags.seed
@flags.workers
@flags.part
@flags.as_json
def verify(as_json: bool, **arguments: Any) -> int:
    """Check what a run has stored, and print a digest of its results."""
    from ..api.verify import verify

    found = verify(**arguments, progress=True)
    if as_json:
        print(json.dumps(found.to_json()))
    elif found.ok:
        state = "complete" if found.complete else "unfinished"
        print(f"No problems, with {found.recomputed:,} computed again. The run is {state}.")
        print(f"Digest: {found.digest or 'none for a part'}")
    else:
        advice = "Set aside; the run's command redoes that work." if found.repaired else "--repair sets these aside."
        print(*found.problems, advice, sep="\n")
    return 0 if found.ok else 1


@click.command("job-script")
@click.argument("file", metavar="CONFIG")
@flags.as_json
def job_script(file: str, as_json: bool) -> None:
    """Print the batch script of a config's cluster, and submit nothing."""
    from ..api.run import job_script

    print(json.dumps({"script": job_script(file)}) if as_json else job_script(file))


COMMANDS = [run, status, verify, report, job_script]
