"""Improves the spectra in results/spectra, or rewrites the summaries that follow from them.

    python examples/records.py --minutes 10 transversals-11 intercalates-10-with-mate

Each search starts from the stored spectrum of its name, so it loses no value. Without names it rewrites the
summaries: extremes.csv, its copy for the command `oeis`, and the tables for docs/results.md, which it prints.
"""

import argparse
import json
import secrets
import sys
import time
from pathlib import Path

import pandas as pd
import pyarrow.parquet as pq

from magicseeds import spectrum
from magicseeds.core.published.bounds import best_bound
from magicseeds.core.spectra.goal import Goal
from magicseeds.pipeline.commands.spectrum.result import MEASURES
from magicseeds.pipeline.commands.spectrum.schedule import default_squares

ROOT = Path(__file__).parents[1]
FOLDER = ROOT / "results" / "spectra"
MAX_VALUES, KEPT_AT_EACH_END = 150_000, 100  # a larger spectrum would not fit in the repository


def goal_of(name: str) -> Goal:
    property_name, order, *with_mate = name.split("-")
    return Goal(int(order), property_name, bool(with_mate))


def squares_in(file: Path) -> list[str]:
    rows = pq.read_table(file).to_pydict()
    return rows["square"] + rows.get("mate", [])


def improve(name: str, minutes: float, others: list[Path], workers: int | None) -> None:
    goal, file, began = goal_of(name), FOLDER / f"{name}.parquet", time.process_time()
    starts = [square for each in (file, *others) if each.exists() for square in squares_in(each)]
    found = spectrum(
        goal.order,
        goal.property,
        with_mate=goal.with_mate,
        squares=max(int(minutes * default_squares(goal)), 1),
        seed=secrets.randbits(32),
        source=starts or None,
        workers=workers,
        progress=True,
    )
    rows = found.pair_table() if goal.with_mate else found.to_arrow()
    if is_too_large(goal):
        rows = rows.take(sorted({*range(len(rows))[:KEPT_AT_EACH_END], *range(len(rows))[-KEPT_AT_EACH_END:]}))
    pq.write_table(rows, file, compression="zstd", compression_level=19, use_dictionary=False, write_statistics=False)
    print(f"{name}: {found!r}, in {time.process_time() - began:.0f} s of CPU time", file=sys.stderr)


def is_too_large(goal: Goal) -> bool:
    bound = best_bound(goal.property, "values", goal.order, with_a_mate=goal.with_mate)
    return bound is not None and bound.value > MAX_VALUES


def extremes_of(file: Path) -> dict[str, object]:
    goal, rows = goal_of(file.stem), pq.read_table(file).to_pandas()
    record = goal._asdict() | {"values": None if is_too_large(goal) else len(rows)}
    for name, row in (("least", rows.iloc[0]), ("most", rows.iloc[-1])):
        record |= {name: int(row["value"]), f"{name}_square": row["square"], f"{name}_mate": row.get("mate")}
    return record


def cell(record: dict, measure: str) -> str:
    """Returns the published bound and ours, which is bold if it is better and in italics if it is worse."""
    bound = best_bound(record["property"], measure, record["order"], with_a_mate=record["with_mate"])
    if record[measure] is None or not bound:
        return " | "
    mark = "**" if bound.is_beaten_by(record[measure]) else "" if bound.value == record[measure] else "*"
    return f"{bound.value:,} | {mark}{record[measure]:,}{mark}"


def summarise() -> None:
    records = sorted(
        map(extremes_of, FOLDER.glob("*.parquet")), key=lambda r: (r["with_mate"], r["property"], r["order"])
    )
    pd.DataFrame(records).astype({"values": "Int64"}).to_csv(FOLDER / "extremes.csv", index=False)
    lines = ",\n".join(map(json.dumps, records))
    (ROOT / "pipeline" / "commands" / "oeis" / "records.json").write_text(f"[\n{lines}\n]\n")
    for record in records:
        subject = record["property"].replace("_", " ").capitalize() + ", with a mate" * record["with_mate"]
        print(f"| {subject} | {record['order']} | {' | '.join(cell(record, measure) for measure in MEASURES)} |")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("names", nargs="*", metavar="PROPERTY-ORDER[-with-mate]")
    parser.add_argument("--minutes", type=float, default=1, help="the core time of each search")
    parser.add_argument("--from", dest="others", type=Path, action="append", default=[], help="more Parquet squares")
    parser.add_argument("--workers", type=int)
    arguments = parser.parse_args()
    FOLDER.mkdir(exist_ok=True)
    for each in arguments.names:
        improve(each, arguments.minutes, arguments.others, arguments.workers)
    if not arguments.names:
        summarise()
