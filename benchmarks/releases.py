"""Whole commands, in turns with the same commands of another installed release."""

import os
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from .tools import HERE, MAGICSEEDS, interleaved_medians, timed

VARIABLE = "MAGICSEEDS_OTHER_PYTHON"  # the interpreter that has the other release

# Each with its number of rounds. OUT is a new folder, SEEDS a file of order 7, HARD a square of order 12 with many
# mates, and LOCAL a config that starts Dask.
COMMANDS = {
    "count 7": 9,
    "count 8": 9,
    "count 8 --config LOCAL": 9,
    "count 9 --part 0/16": 3,
    "count 9 --kind self_orthogonal": 3,
    "enumerate 8 --limit 3000000": 3,
    "enumerate 8 --limit 20000000 --out OUT": 3,
    "analyse SEEDS --with mates": 3,
    "inspect SEEDS": 1,
    "mates HARD": 1,
    "pairs 8 --kind self_orthogonal --out OUT": 3,
    "magic 8 --sample 3000000 --out OUT": 3,
    "sweep --orders 11 --family general --out OUT": 3,
}


def _seconds(program: tuple[str, ...], command: str, files: dict[str, Path]) -> float:
    with tempfile.TemporaryDirectory() as out:
        return timed(*program, *((files | {"OUT": Path(out)}).get(word, word) for word in command.split())).seconds


def other_release() -> Iterator[str]:
    if VARIABLE not in os.environ:
        yield f"skipped: set {VARIABLE} to an interpreter that has another release of magicseeds"
        return
    programs = (MAGICSEEDS, (os.environ[VARIABLE], *MAGICSEEDS[1:]))
    with tempfile.TemporaryDirectory() as folder:
        files = {"SEEDS": Path(folder, "seeds.txt"), "LOCAL": Path(folder, "local.toml")}
        files["HARD"] = HERE.parent / "tests" / "data" / "n12_2199_mates.txt"
        files["SEEDS"].write_text("\n".join(timed(*MAGICSEEDS, "enumerate", 7).output.splitlines()[:50_000]))
        files["LOCAL"].write_text('[cluster]\nkind = "local"\n')
        for command, rounds in COMMANDS.items():
            measures = [partial(_seconds, program, command, files) for program in programs]
            interleaved_medians(*measures, rounds=1)  # compiles
            ours, theirs = interleaved_medians(*measures, rounds=rounds)
            yield f"{command}: {ours:.2f} s, {ours / theirs:.0%} of the other's {theirs:.2f} s"


ALL = [other_release]
