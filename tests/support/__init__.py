"""Shared test helpers: running the command line, published values, and polling."""

import json
import logging
import os
import re
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import chdir, contextmanager
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import patch

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from click.testing import CliRunner

from magicseeds.core.published import SEEDS, SEQUENCES
from magicseeds.pipeline import enumerate_seeds
from magicseeds.pipeline.cli.program import run_program
from magicseeds.pipeline.store.manifest import job_from_json

ROOT = Path(__file__).parents[2]
DATA = ROOT / "tests" / "data"
MAGICSEEDS = [sys.executable, "-m", "magicseeds"]
ON_DASK = ("--config", DATA / "local_cluster.toml")  # without it, a small job runs on threads
LONG_COUNT = ("count", 8, "--no-symmetry", "--depth", 11)  # minutes of work, but ten stored blocks a second
RUN_PATCHED = """
from unittest.mock import patch
from magicseeds.pipeline.cli import main
for name, value in {constants!r}.items():
    patch(name, value).start()
main()
"""
A_NUMBERS = {
    "normalized": "A274171",
    "all": "A274806",
    "main_classes": "A287764",
    "largest_main_class": "A299784",
    "diagonal_fillings": "A337302",
    "diagonal_filling_classes": "A309283",
    "diagonal_transversals_of_the_board": "A007016",
    "with_a_mate": "A305570",
    "main_classes_with_a_mate": "A330391",
    "sum_of_mates": "A287651",
    "most_mates": "A287695",
    "most_transversals": "A287644",
    "fewest_transversals": "A287645",
    "most_diagonal_transversals": "A287648",
    "fewest_diagonal_transversals": "A287647",
    "most_intercalates": "A307164",
    "fewest_intercalates": "A307163",
}


def slow_case(*values):
    """Returns a case for `parametrize` that `make test` leaves out."""
    return pytest.param(*values, marks=pytest.mark.slow)


def long_case(*values):
    """Returns a case for `parametrize` that CI leaves out too."""
    return pytest.param(*values, marks=pytest.mark.long)


def published(name, order):
    """Returns the OEIS term at an order, for a key of `A_NUMBERS` or for the normalized seeds of a kind."""
    terms = (SEQUENCES[A_NUMBERS[name]] if name in A_NUMBERS else SEEDS[name]).values
    if min(terms) < order < max(terms):
        return terms.get(order, 0)  # a sequence skips the orders at which its kind has no seeds
    return terms[order]


def cli(*words, status=0, **options):
    done = subprocess.run([*MAGICSEEDS, *map(str, words)], capture_output=True, text=True, timeout=120, **options)
    assert done.returncode == status, done.stderr
    return done


def cli_here(*words, status=0, cwd=".", input=""):
    """Runs a command like `cli`, but in this process, which saves a second or two of imports."""
    with (
        chdir(cwd),
        patch("sys.argv", ["magicseeds", *map(str, words)]),
        patch.multiple(logging.getLogger("magicseeds"), handlers=[], level=logging.NOTSET, propagate=True),
        CliRunner().isolation() as (stdout, stderr, _),
        tempfile.NamedTemporaryFile("w+", encoding="utf-8") as stdin,  # click's own has no file descriptor
        patch("sys.stdin", stdin),
    ):
        stdin.write(input)
        stdin.seek(0)
        ended_with, line = run_program(SimpleNamespace(received=False))
        print(line, end="", file=sys.stderr, flush=True)
        sys.stdout.flush()
        done = SimpleNamespace(stdout=stdout.getvalue().decode(), stderr=stderr.getvalue().decode())
    assert ended_with == status, done.stderr
    return done


def cli_json(*words, through=cli_here, **options):
    return json.loads(through(*words, "--json", **options).stdout)


def messages(done):
    """Returns a command's lines on standard error, without those that depend on the cache or the machine's load."""
    incidental = re.compile(r"^Compiling|(time left not yet known|, [\d.,]+ \w+ left)(;|$)")
    return [line for line in done.stderr.splitlines() if not incidental.search(line)]


def refusal(*words, through=cli_here, **options):
    """Runs a command that must exit with status 2, and returns its one error line."""
    done = through(*words, status=2, **options)
    assert done.stdout == ""
    [line] = messages(done)
    return line


def start(*words, constants=None, **options):
    """Starts a command. `constants` gives new values, by dotted name, to constants of the program."""
    launcher = [sys.executable, "-c", RUN_PATCHED.format(constants=constants)] if constants else MAGICSEEDS
    command = [*launcher, *map(str, words)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, **options)


def files_up_to(size):
    """Returns subprocess options that limit the size of files, to simulate a full disk."""
    return {
        "preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size)),
        "env": os.environ | {"PYTHONDONTWRITEBYTECODE": "1"},  # Python 3.11 would keep truncated bytecode
    }


@contextmanager
def without_privileges():
    """Switches root to an unprivileged user, so that file permissions apply."""
    user = os.geteuid()
    os.seteuid(user or 65534)
    try:
        yield
    finally:
        os.seteuid(user)


def wait_until(condition, seconds=120, pause=0.01):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(pause)
    return result


def files_of(table_folder):
    return sorted(Path(table_folder).glob("*.parquet"))


def table_of(table_folder):
    return pa.concat_tables(pq.read_table(file) for file in files_of(table_folder))


def program(name):
    """Returns the path of a system program. Only a test that is marked `slow` can find one."""
    if path := shutil.which(name):
        return path
    (pytest.fail if os.environ.get("MAGICSEEDS_NEED_PROGRAMS") else pytest.skip)(f"{name} is not installed")


def shared(name):
    path = ROOT.parent / "shared" / "data" / name
    if not path.exists():
        pytest.skip(f"{name} is other people's data, which is not part of this repository")
    return path


def random_seeds(order, size, seed=0):
    return enumerate_seeds(order, sample=size, seed=seed).columns["square"]


def units_of(fields):
    """Returns sample units of a manifest's job: a count's shards, or the prefixes of a listing's blocks."""
    job = job_from_json(fields)
    if job.tag.startswith("enumerate"):
        return [[prefix.tolist() for prefix in job._blocks().get(block)] for block in range(6)]
    units = job.plan().units
    return [job.shards_of(unit) for unit in range(0, units, max(units // 40, 1))]
