"""Stores small runs for the job fields and options that the other runs lack: python record_options.py [NAME ...]

Run it with commit b6eb55c installed, whose internals it uses. It leaves the runs that are already stored as they are.
"""

import json
import shutil
import sys
import tempfile
from contextlib import chdir
from pathlib import Path

from click.testing import CliRunner

from magicseeds.pipeline.cli.program import magicseeds
from magicseeds.pipeline.store.opening import open_run, prepare_run, stored_job

HERE = Path(__file__).resolve().parent

# The runs in `inputs/` that `analyse` reads.
SOURCES = {
    "classes": "enumerate 7 --classes",
    "kind-classes": "enumerate 7 --kind self_orthogonal --classes",
    "sample": "enumerate 7 --sample 20 --seed 3",
}

_EVERY_PROPERTY = (
    "transversals,diagonal_transversals,intercalates,mates,class_size,self_orthogonal,doubly_self_orthogonal,"
    "horizontally_symmetric,doubly_symmetric,centrally_symmetric,pandiagonal,canonical"
)
_SLOW_SAMPLE = "enumerate 12 --sample 20 --seed 1 --with mates --where intercalates>39"

RUNS = {
    "backtrack-partly": "count 7",
    "quarters-partly": "count 6 --method quarters",
    "kind-count-no-symmetry": "count 4 --kind doubly_symmetric --no-symmetry",
    "kind-count-given": "count --kind centrally_symmetric --given partial.txt",
    "kind-count-torus": "count 5 --kind pandiagonal",
    "listing-given": f"enumerate --given partial.txt --with {_EVERY_PROPERTY}",
    "classes-any-seed": "enumerate 7 --classes --where pandiagonal --normalize row",
    "classes-earlier": "enumerate 7 --classes --where pandiagonal",
    "classes-limit": "enumerate 7 --classes --where mates>0 --limit 3",
    "sample-fixed-streams": _SLOW_SAMPLE,
    "sample-earlier": _SLOW_SAMPLE,
    "sample-given": "enumerate --given partial.txt --sample 10 --seed 2",
    "sample-limit": "enumerate 7 --sample 30 --limit 20 --normalize row",
    "kind-listing-where": (
        "enumerate 6 --kind horizontally_symmetric --with mates --where intercalates>8 --normalize row"
    ),
    "kind-listing-all": "enumerate 4 --kind doubly_self_orthogonal --all",
    "kind-listing-given": "enumerate --kind centrally_symmetric --given partial.txt",
    "kind-classes-any-seed": "enumerate 7 --kind self_orthogonal --classes --where pandiagonal --with mates",
    "kind-classes-limit": "enumerate 7 --kind pandiagonal --classes --limit 1 --normalize row",
    "analysis-any-seed": "analyse classes --where pandiagonal",
    "analysis-earlier": "analyse classes --where pandiagonal",
    "analysis-kind": "analyse kind-classes --with transversals",
    "analysis-sample": "analyse sample --with intercalates",
    "analysis-mixed": "analyse mixed.txt --skip-bad --where transversals>0",
    "pairs-kind": "pairs 5 --kind self_orthogonal",
    "magic-all": "magic 5 --all --where associative --limit 30",
    "magic-from": "magic --from pair.txt --sample 10 --seed 7",
    "mates-limit": "mates cyclic.txt --latin --limit 2 --normalize row",
    "mates-seeds": "mates cyclic.txt",
    "mates-blocks": "mates nine.txt --latin --limit 2",
    "mates-estimated": "mates nine.txt --latin",
    "sweep-general": "sweep --orders 3-4 --family general --start-row=0 --start-col=1 --step-row=1..2",
    "sweep-named": "sweep --orders 3,5 --start above --jump x --dy=1..2",
}

# The units that these counts have done, where unfinished: a block with a gap, and one that lacks its end.
PARTLY_FILLED = {"backtrack-partly": {0, 1, 2, 4, 5, 8, 10}, "quarters-partly": {0, 2, 3, 4, 5}}


def answer(command, *more):
    with chdir(HERE / "inputs"):
        words = [*command.split(), *map(str, more), "--json"]
        return json.loads(CliRunner().invoke(magicseeds, words, catch_exceptions=False).stdout)


def _begin_as_earlier(command, folder):
    """Writes the manifest that earlier releases made of this command."""
    answer(command, "--out", folder, "--part", "999999/1000000")
    [earlier] = stored_job(str(folder)).earlier_forms()
    shutil.rmtree(folder)
    prepare_run(str(folder), earlier).begin()


def _undo_some(name, folder):
    """Removes every second block, from the first, or all units but those of `PARTLY_FILLED`."""
    if name not in PARTLY_FILLED:
        for file in sorted(folder.glob("*/*.parquet"))[::2]:
            file.unlink()
        return
    store = open_run(str(folder))
    for block in range(store.plan.blocks):
        store.drop_units(block, set(store.plan.units_of(block)) - PARTLY_FILLED[name])
    shutil.rmtree(folder / "damaged")


def _pins(command, folder):
    status = answer("status", folder)
    if "--where pandiagonal" in command:  # b6eb55c counts the whole class, also the seeds that fail the condition
        del status["seeds"]
    return {"status": status, "digest": answer("verify", folder)["digest"]}


def _store(name, folder):
    command = RUNS[name]
    if name.endswith("-earlier"):
        _begin_as_earlier(command, folder)
    answer(command, "--out", folder)
    record = {"command": command, "finished": _pins(command, folder)}
    if name not in PARTLY_FILLED:  # finished, they are like the other counts
        shutil.make_archive(HERE / "runs" / f"{name}-finished", "zip", folder)
    _undo_some(name, folder)
    shutil.make_archive(HERE / "runs" / f"{name}-unfinished", "zip", folder)
    return record | {"unfinished": _pins(command, folder)}


if __name__ == "__main__":
    for name, command in SOURCES.items():
        if not (HERE / "inputs" / name).exists():
            answer(command, "--out", name)
    file = HERE / "option_pins.json"
    pins = json.loads(file.read_text()) if file.exists() else {}
    for name in (name for name in sys.argv[1:] or RUNS if name not in pins):
        with tempfile.TemporaryDirectory() as scratch:
            pins[name] = _store(name, Path(scratch, "run"))
        file.write_text(json.dumps(pins, indent=1) + "\n")
        print(name, flush=True)
