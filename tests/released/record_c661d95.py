"""Stores small runs for the plans, job fields and inputs that the others lack: python -m released.record_c661d95

Run it in `tests/`, with commit c661d95 installed. It leaves the runs and inputs that are already stored as they are.
"""

import json
import shutil
import tempfile
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from pathlib import Path

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq

from released.record import HERE
from released.record_options import answer

INPUTS = HERE / "inputs"

# The runs in `inputs/` that the commands read.
SOURCES = {
    "count": "count 5",
    "kind-count": "count 4 --kind self_orthogonal",
    "some-classes": "enumerate 7 --classes --where pandiagonal",
    "finds": "hunt --from kind-classes",
    "pairs": "pairs 5",
    "annotated": "analyse notes.csv --with intercalates",
}

RUNS = {
    "count-classes-backtrack": "count 5 --classes",
    "count-classes-halves-odd": "count 5 --classes --method halves",
    "count-classes-halves-even": "count 6 --classes --method halves",
    "count-classes-quarters": "count 6 --classes --method quarters",
    "count-classes-kind": "count 5 --classes --kind centrally_symmetric --method backtrack",
    "count-classes-doubly": "count 4 --classes --kind doubly_symmetric --method folding",
    "count-classes-from": "count --classes --from count",
    "count-listed-classes-torus": "count 5 --classes --kind pandiagonal",
    "count-listed-classes-doubly": "count 4 --classes --kind doubly_self_orthogonal",
    "count-listed-classes-from": "count --classes --kind self_orthogonal --from kind-count",
    "folding-horizontally": "count 8 --kind horizontally_symmetric --method folding",
    "folding-doubly": "count 8 --kind doubly_symmetric --method folding",
    "folding-centrally-even": "count 8 --kind centrally_symmetric --method folding",
    "folding-none": "count 5 --kind horizontally_symmetric --method folding",
    "kind-count-orthogonal": "count 5 --kind self_orthogonal",
    "listing-loops": "enumerate 5 --with extended_self_orthogonal",
    "hunt-from": "hunt --from cyclic.txt",
    "hunt-from-blocks": "hunt --from fours.txt",
    "hunt-exclude": "hunt 7 --squares 2100 --seed 2 --exclude kind-classes",
    "graph-plain": "graph classes",
    "graph-limit": "graph ten.txt --limit 1",
    "mates-of-run": "mates kind-classes --limit 1 --normalize row",
    "pairs-kind-classes": "pairs 7 --kind pandiagonal --classes --limit 3",
    "magic-method-direct": "magic 5 --method direct --limit 20",
    "magic-method-seeds": "magic 10 --method seeds --sample 5 --seed 3",
    "magic-from-pairs": "magic --from pairs --all --where associative",
    "magic-from-finds": "magic --from finds --sample 5",
    "analysis-whole": "analyse classes --with intercalates",
    "analysis-sample-as-whole": "analyse sample --with transversals",  # its source_is_whole is wrongly true
    "analysis-source-where": "analyse some-classes --with mates",
    "analysis-of-finds": "analyse finds --with mates,intercalates",
    "analysis-of-pairs": "analyse pairs --with intercalates",
    "analysis-of-analysis": "analyse annotated --with transversals",
    "analysis-csv": "analyse people.csv --with mates",
    "analysis-two-columns": "analyse couples.csv --column left,right --with intercalates",
    "analysis-parquet": "analyse types.parquet --with mates",
    "analysis-parquet-folder": "analyse parts --where intercalates>0",
    "analysis-workbook": "analyse sheet.xlsx --with intercalates",
    "analysis-page": "analyse page.html --with intercalates",
}

_FOUR = ["0231310213202013", "0312213030211203"]


def _cyclic(order, shift):
    return "".join(f"{(row + column + shift) % order:x}" for row in range(order) for column in range(order))


# The plan expects the mates of order 12 to be slow, so these fill two blocks. They have no transversal, and are quick.
_TWELVE = [_cyclic(12, shift) for shift in range(5)]


def _typed_columns():
    """Returns a column of each type that Parquet stores, with two values and a null."""
    moment = datetime(2024, 2, 29, 13, 5, 7)
    values = {
        **{pa.type_for_alias(f"int{bits}"): [-(2 ** (bits - 1)), 17] for bits in (8, 16, 32, 64)},
        **{pa.type_for_alias(f"uint{bits}"): [2**bits - 1, 0] for bits in (8, 16, 32, 64)},
        **{pa.timestamp(unit): [moment, datetime(1969, 7, 20)] for unit in ("ms", "us", "ns")},
        pa.bool_(): [True, False],
        pa.float32(): [0.1, float("inf")],
        pa.float64(): [1e-300, float("nan")],
        pa.string(): ["Müller", ""],
        pa.large_string(): ["007", "=1+1"],
        pa.binary(): [b"text", b"\xff\x00"],
        pa.date32(): [moment.date(), date(1900, 1, 1)],
        pa.timestamp("us", "UTC"): [moment.replace(tzinfo=UTC), datetime(2000, 1, 1, tzinfo=UTC)],
        pa.time64("us"): [moment.time(), time(0, 0, 0, 1)],
        pa.duration("ms"): [timedelta(seconds=1.5), timedelta(days=-1)],
        pa.decimal128(20, 2): [Decimal("123456789012345678.90"), Decimal("-0.01")],
        pa.dictionary(pa.int32(), pa.string()): ["red", "blue"],
        pa.list_(pa.int64()): [[1, None], []],
        pa.struct({"x": pa.int64(), "y": pa.string()}): [{"x": 1, "y": "a"}, {"x": None, "y": ""}],
        pa.null(): [None, None],
    }
    return {f"a {type}": pa.array([*two, None, *two], type) for type, two in values.items()}


def _write_parts(folder):
    for site, square in zip(("north", "south"), _FOUR, strict=True):
        (folder / f"site={site}").mkdir(parents=True)
        pq.write_table(pa.table({"id": [len(site)], "square": [square]}), folder / f"site={site}" / "0.parquet")


def _write_sheet(file):
    book = openpyxl.Workbook()
    for row in [["id", "square", "score", "name"], [1, _FOUR[0], 2.5, "Zoë"], [2, _FOUR[1], None, "007"]]:
        book.active.append(row)
    book.save(file)


def _text(*lines):
    return lambda file: file.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")


_PEOPLE = ["007,Müller,1.50", '8,"Smith, J.",', '9,"say ""hi""",-3', "10,=1+1,1e5", "11,,2024-02-29"]
FILES = {
    "fours.txt": _text(*_FOUR * 501),  # a block of a hunt takes 1000 small squares
    "people.csv": _text("square,id,name,position", *map(",".join, zip(_TWELVE, _PEOPLE, strict=True))),
    "couples.csv": _text("id,left,right", f"a,{_FOUR[0]},{_FOUR[1]}", f"b,{_FOUR[1]},{_FOUR[0]}"),
    "types.parquet": lambda file: pq.write_table(pa.table({"square": _TWELVE, **_typed_columns()}), file),
    "parts": _write_parts,
    "sheet.xlsx": _write_sheet,
    "page.html": _text(
        "<!doctype html>\n<table>\n<tr><th>id</th><th>square</th><th>note</th></tr>",
        *(f"<tr><td>0{number}</td><td>{square}</td><td>R&amp;D</td></tr>" for number, square in enumerate(_FOUR)),
        "</table>",
    ),
}


def _store(name, folder):
    """The unfinished run is the finished one without every second block, from the first."""
    record = {"command": RUNS[name]}
    answer(RUNS[name], "--out", folder)
    for state in ("finished", "unfinished"):
        if state == "unfinished":
            for block in sorted(folder.glob("*/*.parquet"))[::2]:
                block.unlink()
        record[state] = {"status": answer("status", folder), "digest": answer("verify", folder)["digest"]}
        shutil.make_archive(HERE / "runs" / f"{name}-{state}", "zip", folder)
    return record


if __name__ == "__main__":
    for name, write in FILES.items():
        if not (INPUTS / name).exists():
            write(INPUTS / name)
    for name, command in SOURCES.items():
        if not (INPUTS / name).exists():
            answer(command, "--out", name)
    file = HERE / "c661d95_pins.json"
    pins = json.loads(file.read_text()) if file.exists() else {}
    for name in (name for name in RUNS if name not in pins):
        if (HERE / "runs" / f"{name}-finished.zip").exists():
            raise SystemExit(f"another stored run has the name {name}")
        with tempfile.TemporaryDirectory() as scratch:
            pins[name] = _store(name, Path(scratch, "run"))
        file.write_text(json.dumps(pins, indent=1) + "\n")
        print(name, flush=True)
