"""Stores small runs of the plans that came after the first release: python -m released.record_later NAME ...

Run it in `tests/`, once for each new plan. It leaves the runs that are already stored as they are.
"""

import json
import sys
import tempfile
from pathlib import Path

from released import record
from released.record import HERE, _store

RUNS = {
    "quarters": "count 6 --method quarters",
    "kind-count": "count 7 --kind centrally_symmetric",
    "kind-listing": "enumerate 9 --kind doubly_self_orthogonal --limit 3000",
    "kind-classes": "enumerate 8 --kind self_orthogonal --classes",
    "pairs": "pairs 7 --classes",
    "pairs-limit": "pairs 9 --limit 50",
    "magic": "magic 5 --sample 40 --where pandiagonal",
    "magic-drawn": "magic 13 --sample 10",
    "magic-direct": "magic 12 --sample 40 --where pandiagonal,associative",
    "magic-direct-drawn": "magic 45 --sample 10 --where pandiagonal",
    "folding": "count 9 --kind centrally_symmetric --method folding",
    "count-classes": "count 8 --kind horizontally_symmetric --classes",
    "count-listed-classes": "count 8 --kind self_orthogonal --classes",
    "hunt": "hunt 7 --squares 3100 --seed 1",
    "mates": "mates pair.txt --latin",
    "mates-source": "mates pair.txt",
    "mates-unsearched": "mates thirteen.txt",
    "analyse-columns": "analyse notes.csv --with mates",
    "graph": "graph ten.txt --relatives",
    "brown": "enumerate 8 --kind horizontally_symmetric --classes --limit 200 --with brown",
    "uniform-sample": "enumerate 20 --sample 20 --seed 1",
    "uniform-sample-listed": "enumerate 7 --sample 5000 --limit 4500 --normalize row",
    "uniform-sample-where": "enumerate 12 --sample 1100 --seed 2 --with transversals --where intercalates>45",
    "spectrum": "spectrum 9 transversals --squares 40000 --seed 1",
    "spectrum-from": "spectrum 10 diagonal_transversals --squares 3000 --from ten.txt",
    "spectrum-products": "spectrum 15 intercalates --squares 200000",
    "spectrum-mates": "spectrum 8 mates --squares 20000",
    "spectrum-with-mate": "spectrum 11 transversals --with-mate --squares 2500",
    "spectrum-neighbours": "spectrum 12 transversals --with-mate --squares 2500",
    "magic-count": "count 4 --magic",
    "magic-count-cells": "count 5 --magic --kind pandiagonal --given magic-corner.txt",
    "magic-series": "enumerate 5 --magic --all --limit 900 --with associative --where not(pandiagonal)",
    "magic-series-6": "enumerate 6 --magic --limit 300",
    "magic-cells": "enumerate --magic --kind associative --given magic-corner.txt --limit 300",
    "magic-guided": "enumerate 9 --magic --limit 20",
    "magic-chain": "enumerate 6 --magic --sample 600 --seed 1 --limit 550 --with bimagic --where not(from_seeds)",
    "magic-analyse": "analyse magic-notes.csv --with most_perfect,bimagic --where not(from_seeds)",
    "magic-analyse-run": "analyse magic-sample --with from_seeds",
    "magic-tuned": "enumerate --magic --given magic-six.txt --limit 40",
    "completions": "count --method halves --given corners.txt",
    "named": "count --given top-row.txt",
    "named-halves": "count --given top-row.txt --method halves",
    "named-quarters": "count --given top-row-6.txt --method quarters",
    "named-kind": "count --given top-row.txt --kind centrally_symmetric",
    "named-folding": "count --given top-row.txt --kind centrally_symmetric --method folding",
}

if __name__ == "__main__":
    record.PROGRAM = "magicseeds"
    file = HERE / "later_pins.json"
    pins = json.loads(file.read_text()) if file.exists() else {}
    for name in (name for name in sys.argv[1:] if name not in pins):
        if (HERE / "runs" / f"{name}-finished.zip").exists():
            sys.exit(f"another stored run has the name {name}")
        with tempfile.TemporaryDirectory() as scratch:
            pins[name] = _store(name, RUNS[name], Path(scratch), HERE / "runs")
    file.write_text(json.dumps(pins, indent=1) + "\n")
